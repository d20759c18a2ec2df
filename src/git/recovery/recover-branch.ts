/** Repairs the branch after a worker has used git itself. Earlier commits stay, and so do the worker's edits. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Position } from '../../loop/ports/workspace.js';
import { listedPaths } from '../../process/files/names.js';
import { clearUnfinishedOperations, hasUnfinishedOperation, switchTo, type Checkout } from '../checkout.js';
import { resolveFrom, restorePaths, writeTree } from '../commit/index-changes.js';
import { selectChanges, stageSelection } from '../commit/staging.js';
import { openMerge, unmergedIn, withMarkers } from '../conflicts.js';
import { readInside } from '../files/access.js';
import { changedPaths, isAncestor, reflogOf } from '../history.js';
import { isUnborn, readStatus, type GitStatus } from '../status.js';
import { squashOwnCommits, reasonToSquash } from './own-commits.js';
import { replay, snapshot } from './replay.js';
import { unstash, workersStashes } from './stashes.js';

const PUT_BACK = 'The branch was reset, rebased or left. Ralph put the earlier commits back and kept the edits on top.';

/** Whether the worker has only edited files, and has not moved HEAD, stashed, or begun a merge or rebase. */
export async function isBranchIntact(
  checkout: Checkout,
  status: GitStatus,
  { branch, head, conflict }: Position,
): Promise<boolean> {
  const isInPlace = status.commit === head.commit && status.branch === branch;
  const isMerging = openMerge(checkout) !== undefined || unmergedIn(status).length > 0;
  const isRalphsMerge = conflict?.merging !== undefined && openMerge(checkout) === conflict.merging;
  const hasStashed = (await workersStashes(checkout, branch)).length > 0;
  return isInPlace && (!isMerging || isRalphsMerge) && !hasUnfinishedOperation(checkout) && !hasStashed;
}

/** Ends on the branch, at the known head or at the worker's commits on top of it. Gives what the worker is told. */
export async function recoverBranch(checkout: Checkout, status: GitStatus, position: Position): Promise<string[]> {
  const { git } = checkout;
  const { branch } = position;
  const known = position.head.commit;
  const beforeRebase = startOfRebase(checkout);
  const stashes = await workersStashes(checkout, branch);
  const notices = [];

  clearUnfinishedOperations(checkout);
  if (!position.conflict?.merging || openMerge(checkout) !== position.conflict.merging) {
    notices.push(...(await dropOwnConflicts(checkout, status)));
  }

  if (beforeRebase) {
    await abandonRebase(checkout, branch, beforeRebase);
    notices.push('A rebase was left half done. Ralph abandoned it and kept the edits.');
  }
  const tip = beforeRebase ?? status.commit;
  if (await isAncestor(git, known, tip)) {
    await git.run(['update-ref', `refs/heads/${branch}`, tip]);
    await git.run(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
  } else {
    await moveEditsOnto(checkout, branch, known);
    notices.push(PUT_BACK);
  }

  const unstashed = await unstash(checkout, stashes);
  if (unstashed.length > 0) {
    notices.push(`Edits were left in a stash, so Ralph committed them: ${listedPaths(unstashed)}`);
  }

  const reason = await reasonToSquash(checkout, position);
  if (reason) {
    await squashOwnCommits(checkout, position);
    notices.push(`The worker's own commits held ${reason}, so Ralph folded them into one commit without it.`);
  }
  return notices;
}

/** Nothing would ask the worker to resolve a conflict of its own making, so its markers must not be committed. */
async function dropOwnConflicts(checkout: Checkout, status: GitStatus): Promise<string[]> {
  rmSync(join(checkout.gitDir, 'MERGE_HEAD'), { force: true });
  const marked = withMarkers(checkout, unmergedIn(status));
  await resolveFrom(checkout, 'HEAD', marked);
  return marked.length > 0
    ? [`Left as last committed, because a conflict was not resolved: ${listedPaths(marked)}`]
    : [];
}

function startOfRebase({ gitDir }: Checkout): string | undefined {
  const text = readInside(gitDir, 'rebase-merge/orig-head') ?? readInside(gitDir, 'rebase-apply/orig-head');
  return text && /^[0-9a-f]{40,}/.exec(text)?.[0];
}

/** Like `git rebase --abort`, but what was edited since the rebase stopped is kept. */
async function abandonRebase(checkout: Checkout, branch: string, start: string): Promise<void> {
  const { git } = checkout;
  const { commit: stoppedAt, changes } = await readStatus(git);
  // What the rebase itself has staged is an older version of what the later commits hold.
  const pending = new Set(await changedPaths(git, stoppedAt, start));
  const picked = changes.filter((each) => pending.has(each.path) && !each.unstaged).map((each) => each.path);
  await restorePaths(git, stoppedAt, picked);

  const edited = await treeOfEdits(checkout, start);
  await switchTo(checkout, branch, start);
  await replay(git, { from: stoppedAt, to: edited, winsConflicts: true });
}

/** Leaves the difference between where the worker forked and what it has now as uncommitted edits on `known`. */
async function moveEditsOnto(checkout: Checkout, branch: string, known: string): Promise<void> {
  const { git } = checkout;
  const status = await readStatus(git);
  const parent = (await wasAmended(checkout, known)) ? known : status.commit;
  const edits = await snapshot(git, await treeOfEdits(checkout, known), isUnborn(status) ? undefined : parent);

  await switchTo(checkout, branch, known);
  const flags = ['--squash', '--ff', '--strategy-option=theirs', '--allow-unrelated-histories'];
  const { ok } = await git.attempt(['merge', ...flags, edits]);
  const neverBegan = !ok && unmergedIn(await readStatus(git)).length === 0;
  if (neverBegan) await git.run(['read-tree', '--reset', '-u', edits]);
}

/** Whether HEAD has moved from `known` only by amending and committing. What is then missing was removed on purpose. */
async function wasAmended({ git }: Checkout, known: string): Promise<boolean> {
  const moves = await reflogOf(git, 'HEAD');
  const movesSince = moves.findIndex(({ commit }) => commit === known);
  return movesSince > 0 && moves.slice(0, movesSince).every(({ message }) => /^commit\b/.test(message));
}

async function treeOfEdits(checkout: Checkout, commit: string): Promise<string> {
  const status = await readStatus(checkout.git);
  await stageSelection(checkout, await selectChanges(checkout, { ...status, commit }));
  return writeTree(checkout.git);
}
