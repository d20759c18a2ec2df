/** Where a run's work is, in its branch and its worktree. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../errors.js';
import { openCheckoutRecord, type CheckoutRecord } from '../../git/checkout-record.js';
import type { Git } from '../../git/git.js';
import { isAncestor, resolveCommit } from '../../git/history.js';
import { readEdits, type Edits } from '../../git/inspect/edits.js';
import type { Inspection } from '../../git/inspect/inspection.js';
import { linkedWorktreeAt, listWorktrees } from '../../git/worktrees.js';
import type { RunLocation } from './run-location.js';
import type { StoredRun } from './stored-run.js';
import { ownsWorktree } from './worktree-location.js';

export interface Work {
  /** The base's commit that the work builds on. */
  start: string;
  /** The branch's commit, unless the branch has been deleted. */
  tip: string | undefined;
  /** The worktree's commit. Git remembers it even if the folder has been deleted. */
  worktreeHead: string | undefined;
}

/** Undefined if the run has neither a branch nor a worktree. */
export async function workOf({ git }: Inspection, run: StoredRun): Promise<Work | undefined> {
  const { location, branch } = run;
  const tip = branch === undefined ? undefined : await resolveCommit(git, `refs/heads/${branch}`);
  const worktrees = ownsWorktree(location.paths) ? await listWorktrees(git) : [];
  const worktreeHead = worktrees.find(({ folder }) => folder === location.paths.worktree)?.commit;
  const latest = tip ?? worktreeHead;
  return latest === undefined ? undefined : { start: await startOf(git, run, latest), tip, worktreeHead };
}

/** Undefined if the worktree is gone, or git no longer knows it. */
export async function editsOf(inspection: Inspection, { location }: StoredRun, { start }: Work) {
  const { worktree: folder } = location.paths;
  const worktree =
    ownsWorktree(location.paths) && existsSync(folder) ? linkedWorktreeAt(inspection, folder) : undefined;
  return worktree && readEdits(inspection, { worktree, record: checkoutRecordOf(location), base: start });
}

/** As `editsOf`, and undefined too while the files in the worktree are those of `setup` or a gate. */
export async function workersEditsOf(inspection: Inspection, run: StoredRun, work: Work): Promise<Edits | undefined> {
  if (!hasWorkersFiles(run.location)) return undefined;
  const edits = await editsOf(inspection, run, work).catch((error: unknown) => {
    // A live run may swap the trees while git reads them.
    if (hasWorkersFiles(run.location)) throw error;
    return undefined;
  });
  return hasWorkersFiles(run.location) ? edits : undefined;
}

function checkoutRecordOf({ paths }: RunLocation): CheckoutRecord {
  try {
    return openCheckoutRecord(paths.checkoutRecord);
  } catch {
    throw new UserError(
      `${paths.checkoutRecord} is damaged. Copy any edits out of ${paths.worktree}, and delete that file.`,
    );
  }
}

/** After a kill, the worker's files may be parked, and its stashes and branches still in its private git directory. */
export function awaitsRecovery(location: RunLocation): boolean {
  const record = checkoutRecordOf(location);
  return isAgentsTreeParked(location, record) || record.lentTo?.user === 'worker' || record.privateStashes.length > 0;
}

/** A gate's tree is then in the worktree. */
export function isAgentsTreeParked(location: RunLocation, record = checkoutRecordOf(location)): boolean {
  return record.away !== undefined || existsSync(join(location.paths.trees, 'agents', 'files'));
}

function hasWorkersFiles(location: RunLocation): boolean {
  const record = checkoutRecordOf(location);
  const isLentToOther = record.lentTo !== undefined && record.lentTo.user !== 'worker';
  return !isLentToOther && !isAgentsTreeParked(location, record);
}

/** The commits of the run's base: the local branch's and origin's, as far as they exist. */
export async function baseCommitsOf(git: Git, { record: { base }, branch }: StoredRun): Promise<string[]> {
  if (base === undefined || base === branch) return [];
  const names = [`refs/heads/${base}`, `refs/remotes/origin/${base}`];
  const commits = (await Promise.all(names.map((name) => resolveCommit(git, name)))).flatMap((commit) => commit ?? []);
  return commits.length > 0 ? commits : [(await resolveCommit(git, base)) ?? []].flat();
}

/** The state knows best, since a base that has gathered the work no longer shows where the two forked. */
async function startOf(git: Git, run: StoredRun, latest: string): Promise<string> {
  const head = run.state?.head;
  if (head && (await hasOnlyGrown(git, head.commit, latest))) return head.mergeBase;
  const bases = await baseCommitsOf(git, run);
  const fork = await git.attempt(['merge-base', latest, ...(bases.length > 0 ? bases : ['HEAD'])]);
  return fork.ok ? fork.stdout.trim() : (head?.mergeBase ?? latest);
}

/** False once a person has rebased the branch, or merged another into it. */
async function hasOnlyGrown(git: Git, from: string, to: string): Promise<boolean> {
  if (!(await isAncestor(git, from, to))) return false;
  return (await git.run(['rev-list', '--merges', '--max-count=1', `${from}..${to}`, '--'])) === '';
}
