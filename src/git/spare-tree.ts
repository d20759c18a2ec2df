/** A second worktree, for running checks on the base. It is kept from one check to the next, so that they share its setup. */
import { cpSync, mkdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Tree } from '../loop/ports/checks.js';
import type { Checkout } from './checkout.js';
import { locate } from './files.js';
import { pinnedTo, type Repository } from './repository.js';
import { restorePaths } from './status.js';

export class SpareTree {
  private spare: Repository | undefined;
  private holds: string | undefined;

  constructor(private readonly checkout: Checkout) {}

  /** `commit`, with the `overlay` files as `head` has them. */
  async prepare(commit: string, overlay: string[], head: string): Promise<Tree> {
    // What setup and checks left for other files could not be told from what belongs to these.
    const wanted = overlay.length > 0 ? `${commit} ${head}` : commit;
    if (wanted !== this.holds) this.remove();
    this.holds = wanted;
    const spare = (this.spare ??= await this.create(commit));

    await spare.git.run(['checkout', '--quiet', '--force', '--detach', commit]);
    await restorePaths(spare.git, head, overlay);
    mkdirSync(spare.cwd, { recursive: true });
    return spare;
  }

  remove(): void {
    for (const folder of this.spare ? [this.spare.root, this.spare.gitDir] : [])
      rmSync(folder, { recursive: true, force: true });
    this.spare = undefined;
  }

  private async create(commit: string): Promise<Repository> {
    const { checkout } = this;
    const root = join(realpathSync.native(checkout.scratchDir), 'base', basename(checkout.root));
    rmSync(root, { recursive: true, force: true });
    await checkout.git.run([
      'worktree',
      'add',
      '--quiet',
      '--force',
      '--force',
      '--detach',
      '--no-checkout',
      root,
      commit,
    ]);
    const gitDir = resolve(root, readFileSync(join(root, '.git'), 'utf8').replace('gitdir:', '').trim());

    for (const { path } of checkout.memory.submodules) {
      const from = locate(checkout.root, path);
      const filter = (file: string) => basename(file) !== '.git';
      if (from) cpSync(from, join(root, path), { recursive: true, verbatimSymlinks: true, filter });
    }
    return {
      ...checkout,
      root,
      cwd: resolve(root, checkout.prefix),
      gitDir,
      git: pinnedTo(checkout.git, root, gitDir),
    };
  }
}
