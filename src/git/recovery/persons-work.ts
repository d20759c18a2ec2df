/** Between two runs at a terminal, a person may edit or commit in the run's worktree. A checkout would destroy that. */
import type { WantedBranch } from '../../loop/ports/workspace.js';
import { listedPaths } from '../../process/files/names.js';
import { short } from '../../text/figures.js';
import { hasUnfinishedOperation, removeStaleLocks, switchTo, type Checkout } from '../checkout.js';
import { writeTree } from '../commit/index-changes.js';
import { selectChanges, stageSelection } from '../commit/staging.js';
import { openMerge, stampOfMerge, unmergedIn } from '../conflicts.js';
import { locate, statsOf } from '../files/access.js';
import { revealEdits } from '../files/hidden-edits.js';
import { leftOutOf, reportLeftOut, withCause } from '../files/left-out.js';
import { redactFiles } from '../files/redact-files.js';
import { isAncestor, resolveCommit, treeOf } from '../history.js';
import { readStatus, type GitStatus } from '../status.js';

const MESSAGE = 'chore: keep the edits made in the worktree';

/** Puts the work on the branch if it fits there, and else on a branch of its own. */
export async function keepPersonsWork(checkout: Checkout, { branch, known, conflict }: WantedBranch): Promise<void> {
  const { git, record, log } = checkout;
  await revealEdits(checkout);
  const status = await readStatus(git);
  const merging = openMerge(checkout);
  if (merging && stampOfMerge(checkout, status) === record.asMerged) return;

  // A merge or rebase of the person's own that stopped half way may hold markers that no worker would be told of.
  const isHalfDone =
    hasUnfinishedOperation(checkout) || (unmergedIn(status).length > 0 && (!merging || merging !== conflict?.merging));
  const isElsewhere = status.branch !== '(detached)' && status.branch !== branch;
  const work = await commitEdits(checkout, status);
  if (work === status.commit && (work === known || (await isOnABranch(checkout, work)))) return;

  const kept = await setAside(checkout, branch, work);
  const tip = await resolveCommit(git, `refs/heads/${branch}`);
  // A branch that was reset or deleted must not get its old commits back.
  const fits = tip && known && (await isAncestor(git, known, work)) && (await isAncestor(git, known, tip));
  if (!fits || isHalfDone || isElsewhere || !(await mergeInto(checkout, branch, tip, work))) {
    log.warn(`The work done in the worktree does not fit ${branch}. It is kept on the branch ${kept}.`);
    return;
  }
  await git.run(['update-ref', '-d', `refs/heads/${kept}`]);
  log.say('git', `Kept the work done in the worktree, on ${branch}`);
}

export function wasKilledInSetupOrGate({ record }: Checkout): boolean {
  const isGateTreeInPlace = record.away !== undefined;
  const lastUser = record.lentTo?.user;
  return isGateTreeInPlace || (lastUser !== undefined && lastUser !== 'worker');
}

/** After a kill during `setup` or a gate, changes may be theirs or a person's, so they are saved on a side branch. */
export async function keepChangesAfterKill(checkout: Checkout, branch: string): Promise<void> {
  const { git, log } = checkout;
  removeStaleLocks(checkout);
  const status = await readStatus(git);
  // A kill in the middle of swapping trees leaves files missing, which does not count as an edit.
  const { wanted } = await selectChanges(checkout, status);
  const isEdited = wanted.some((path) => statsOf(locate(checkout.root, path)));
  const work = isEdited ? await commitEdits(checkout, status) : status.commit;
  if (await isOnABranch(checkout, work)) return;
  const kept = await setAside(checkout, branch, work);
  log.warn(`The last run was killed, and its worktree has changes. If they are yours, they are on the branch ${kept}.`);
}

/** Gives a commit on top of HEAD, or HEAD itself if nothing is edited. It moves no ref. */
async function commitEdits(checkout: Checkout, status: GitStatus): Promise<string> {
  const { git, untracked, log } = checkout;
  // What cannot be committed, such as another repository, then stays where it is.
  untracked.noteWork(status);
  const merging = openMerge(checkout);
  const selection = await selectChanges(checkout, status);
  const redacted = await redactFiles(checkout, selection.wanted, merging ? [status.commit, merging] : [status.commit]);
  if (redacted.length > 0) log.warn(`A secret was masked or removed in ${listedPaths(redacted)}.`);
  const invalid = await stageSelection(checkout, selection, merging);
  reportLeftOut(checkout, [...leftOutOf(selection), ...withCause('invalid', invalid)]);

  const tree = await writeTree(git);
  if (!merging && tree === (await treeOf(git, 'HEAD'))) return status.commit;
  const parents = ['-p', status.commit, ...(merging ? ['-p', merging] : [])];
  return (await git.run(['commit-tree', '-m', MESSAGE, ...parents, tree])).trim();
}

async function isOnABranch({ git }: Checkout, commit: string): Promise<boolean> {
  return (await git.run(['rev-list', '--max-count=1', commit, '--not', '--branches', '--remotes', '--tags'])) === '';
}

async function setAside({ git }: Checkout, branch: string, work: string): Promise<string> {
  const name = `${branch}-kept-${short(work)}`;
  await git.run(['update-ref', `refs/heads/${name}`, work]);
  return name;
}

/** False on a conflict, which the checkout that follows clears away. */
async function mergeInto(checkout: Checkout, branch: string, tip: string, work: string): Promise<boolean> {
  const isAhead = await isAncestor(checkout.git, tip, work);
  await switchTo(checkout, branch, isAhead ? work : tip);
  const flags = ['--quiet', '--ff', '--commit', '--no-squash', '--no-edit', '--no-verify', '-m', MESSAGE];
  return isAhead || (await checkout.git.attempt(['merge', ...flags, work])).ok;
}
