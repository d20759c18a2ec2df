/** An edit inside a submodule belongs to another repository. It cannot be pushed, and must not be lost. */
import { join, resolve } from 'node:path';
import type { Withheld } from '../loop/state.js';
import { isInside, realPath } from '../process/paths.js';
import type { Checkout } from './checkout.js';
import { patchBetween } from './diff.js';
import { locate, readInside, statsOf } from './files.js';
import { entriesOf } from './git.js';
import { pinnedTo, resolveCommit } from './repository.js';
import { readStatus, stage } from './status.js';

/** Finds the submodules that are checked out, and moves each to the commit that the branch records. */
export async function alignSubmodules(checkout: Checkout): Promise<void> {
  if (readInside(checkout.root, '.gitmodules') === undefined) return;
  const submodules = [];
  for (const entry of entriesOf(await checkout.git.run(['ls-files', '--stage', '-z']))) {
    const [, recorded, path] = /^160000 (\w+) 0\t(.*)$/s.exec(entry) ?? [];
    const gitDir = path && gitDirOf(checkout, path);
    if (!recorded || !path || !gitDir) continue;

    const git = pinnedTo(checkout.git, join(checkout.root, path), gitDir);
    if (!(await resolveCommit(git, recorded))) await checkout.remote.fetchSubmodule(git, recorded);
    await git.attempt(['checkout', '--quiet', '--detach', recorded]);
    const commit = await resolveCommit(git, 'HEAD');
    if (commit !== recorded)
      checkout.log.warn(`Could not move the submodule ${path} to ${recorded}; it stays as it is.`);
    if (commit) submodules.push({ path, gitDir, commit });
  }
  checkout.memory.set({ submodules });
}

/** Only a git directory inside the repository's own is believed: a worker could have written any other. */
function gitDirOf({ root, commonDir }: Checkout, path: string): string | undefined {
  const named = /^gitdir: (.+)/.exec(readInside(root, `${path}/.git`) ?? '')?.[1];
  const gitDir = named && realPath(resolve(root, path, named));
  return gitDir && isInside(gitDir, commonDir) ? gitDir : undefined;
}

export async function submoduleEdits(checkout: Checkout): Promise<Withheld[]> {
  const edits: Withheld[] = [];
  for (const { path, gitDir, commit } of checkout.memory.submodules) {
    const folder = locate(checkout.root, path);
    if (!folder || !statsOf(folder)?.isDirectory()) continue;
    const git = pinnedTo(checkout.git, folder, gitDir);
    const { commit: head, changes, untracked } = await readStatus(git);
    const paths = [...changes.map((each) => each.path), ...untracked.filter((each) => !each.endsWith('/'))];
    if (head === commit && paths.length === 0) continue;

    const scratch = git.with({ env: { GIT_INDEX_FILE: join(checkout.scratchDir, 'submodule-index') } });
    await scratch.run(['read-tree', head]);
    await stage(scratch, paths);
    const patch = await patchBetween(git, commit, (await scratch.run(['write-tree'])).trim());
    if (patch) edits.push({ path, kind: 'submodule', patch: checkout.sanitiser.redactKnown(patch) });
  }
  return edits;
}
