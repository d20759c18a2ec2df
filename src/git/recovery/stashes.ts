/** Recovers the edits that a worker stashed and never restored, because it forgot or was cut off. */
import { REBASE_FOLDERS, type Checkout } from '../checkout.js';
import { restorePaths } from '../commit/index-changes.js';
import { locate, readInside, statsOf } from '../files/access.js';
import { entriesOf } from '../git.js';
import { changedPaths, reflogOf, type ReflogEntry } from '../history.js';
import { readStatus } from '../status.js';

async function unseenStashes({ git, record }: Checkout): Promise<ReflogEntry[]> {
  const stashes = await reflogOf(git, 'refs/stash');
  return stashes.filter(({ commit }) => !record.stashes.includes(commit));
}

/** Before a worker starts: no stash that is there now is the worker's. */
export async function markStashesSeen(checkout: Checkout): Promise<void> {
  const unseen = (await unseenStashes(checkout)).map((each) => each.commit);
  if (unseen.length > 0) checkout.record.set({ stashes: [...checkout.record.stashes, ...unseen] });
}

export async function workersStashes(checkout: Checkout, branch: string): Promise<string[]> {
  const { gitDir, commonDir, record } = checkout;
  const unseen = await unseenStashes(checkout);
  // A linked worktree shares its stashes with the user's own checkout.
  const own = unseen.filter(({ message }) => gitDir === commonDir || message.includes(` ${branch}: `));
  // No git command lists the stash that an unfinished rebase holds.
  const ofRebase = REBASE_FOLDERS.flatMap((name) => readInside(gitDir, `${name}/autostash`) ?? []);
  const ids = [...ofRebase.map((text) => text.trim()), ...own.map((each) => each.commit), ...record.privateStashes];
  return ids.filter((id) => /^\w+$/.test(id));
}

/** Puts back the stashed files that the worker has not changed since, and gives their paths. */
export async function unstash(checkout: Checkout, stashes: string[]): Promise<string[]> {
  const { git, root, record } = checkout;
  const restored = [];
  for (const stash of stashes) {
    const { changes, untracked } = await readStatus(git);
    const committed = await changedPaths(git, `${stash}^`, 'HEAD');
    const newer = new Set([...committed, ...changes.map((each) => each.path), ...untracked]);
    const edited = (await changedPaths(git, `${stash}^`, stash)).filter((path) => !newer.has(path));
    await restorePaths(git, stash, edited, ['--worktree']);

    // Only a stash that took untracked files has a third parent.
    const { stdout } = await git.attempt(['ls-tree', '-r', '-z', '--name-only', `${stash}^3`]);
    const created = entriesOf(stdout).filter((path) => !statsOf(locate(root, path)));
    await restorePaths(git, `${stash}^3`, created, ['--worktree']);
    restored.push(...edited, ...created);
  }
  if (stashes.length > 0) record.set({ stashes: [...record.stashes, ...stashes], privateStashes: [] });
  return restored.filter((path) => !checkout.untracked.isForeign(path));
}
