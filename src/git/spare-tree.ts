/** A second worktree, for checks that cannot run in the checkout. Checks of the same files share it, and its setup. */
import { mkdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import type { Tree } from '../loop/ports/checks.js';
import type { Checkout } from './checkout.js';
import { pinnedTo, type Repository } from './repository.js';
import { restorePaths } from './status.js';
import { copySubmodules } from './submodules.js';

export class SpareTree {
  private spare: Repository | undefined;
  private holds: string | undefined;

  constructor(private readonly checkout: Checkout) {}

  /** `commit`, with the `overlay` files as `head` has them. */
  async prepare(commit: string, overlay: string[], head: string): Promise<Tree> {
    // What setup and checks left for other files could not be told from what belongs to these.
    const wanted = overlay.length > 0 ? JSON.stringify([commit, head, overlay]) : commit;
    if (wanted !== this.holds) this.remove();
    this.holds = wanted;
    const spare = (this.spare ??= await this.create(commit));

    await spare.git.run(['checkout', '--quiet', '--force', '--detach', commit]);
    await restorePaths(spare.git, head, overlay);
    mkdirSync(spare.cwd, { recursive: true });
    return spare;
  }

  remove(): void {
    if (!this.spare) return;
    for (const folder of [this.spare.root, this.spare.gitDir]) rmSync(folder, { recursive: true, force: true });
    this.spare = undefined;
  }

  private async create(commit: string): Promise<Repository> {
    const { checkout } = this;
    const root = join(realpathSync.native(checkout.scratchDir), 'base', basename(checkout.root));
    rmSync(root, { recursive: true, force: true });
    // Forced twice, in case a killed run has left this path registered and locked.
    const flags = ['--quiet', '--force', '--force', '--detach', '--no-checkout'];
    await checkout.git.run(['worktree', 'add', ...flags, root, commit]);
    const gitDir = resolve(root, readFileSync(join(root, '.git'), 'utf8').replace('gitdir:', '').trim());

    await copySubmodules(checkout, root);
    return {
      ...checkout,
      root,
      cwd: resolve(root, checkout.prefix),
      gitDir,
      git: pinnedTo(checkout.git, root, gitDir),
    };
  }
}
