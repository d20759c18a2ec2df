/** What upkeep does for one issue. It merges here, and leaves all that needs a checkout or a model to a run. */
import { livenessOf } from '../../github/other-job.js';
import { rewriteComment } from '../../github/publish/comments.js';
import { squashMerge } from '../../github/publish/pull-request.js';
import { readCi } from '../../github/read/ci.js';
import { firstLook } from '../../github/read/issue-branch.js';
import type { View } from '../../github/read/request/source.js';
import { holderIn, ledgerOn, statusCommentOn, isUntampered } from '../../github/status-header.js';
import { fingerprintOfWritten } from '../../loop/request.js';
import type { Ledger } from '../../loop/spend/ledger.js';
import { withMergeNoted } from '../../report/comments/status-comment.js';
import { short } from '../../text/figures.js';
import type { ActionContext } from '../action-context.js';
import { haveChildrenMoved } from '../family/sub-issues.js';
import type { IssueContext } from '../issue-context.js';

export interface Finding {
  /** What was found or done, in a sentence. */
  text: string;
  /** Set if the issue needs a run: when Ralph last reported on it, and in which workflow run. */
  needsRun?: { lastAt: number; lastRun: string | undefined };
}

/** GitHub works out whether a pull request conflicts only once it is asked, and says nothing until it knows. */
const MERGEABILITY_WAITS_MS = [1000, 3000, 8000];

const MAX_ERRORS_IN_A_ROW = 3;

/** Undefined if there is nothing to say. */
export async function tendIssue(action: ActionContext, issue: IssueContext): Promise<Finding | undefined> {
  const { github, settings, run } = action;
  const seen = await firstLook(issue.reader, settings.branch_prefix);
  const comment = statusCommentOn(seen);
  const ledger = ledgerOn(seen);
  if (!comment || !ledger) {
    return seen.pull?.state === 'OPEN' ? { text: 'Left alone: it has no status comment by this token.' } : undefined;
  }

  // Only a sub-issue's parent starts its runs.
  if (ledger.child) return undefined;

  const view = await issue.source.look({ branch: seen.branch, watermarks: ledger.watermarks }, 'as last seen');
  const { ending } = ledger;
  const holder = holderIn(comment.body);
  if (view.directives.halt ?? ending?.status === 'STOPPED') return undefined;
  if ((await livenessOf(github, holder, { id: run.id, run: run.id, attempt: run.attempt })) !== 'over') {
    return undefined;
  }

  const mayRun = isWorthAnotherRun(ledger);
  const runFor = (text: string) =>
    mayRun ? { text, needsRun: { lastAt: comment.writtenAt, lastRun: holder?.run } } : undefined;
  if (ending?.resetsAt !== undefined) return ending.resetsAt <= Date.now() ? runFor('Its limit has reset.') : undefined;

  const isParent = mayRun && ledger.family?.branch === view.snapshot.branch;
  if (isParent && (await haveChildrenMoved(issue.subIssues, ledger))) {
    return runFor('Its sub-issues have moved on since its last run.');
  }

  const { pull, remoteHead } = view.snapshot;
  if (pull?.state !== 'OPEN' || ending?.conflictLeftAt === remoteHead) return undefined;
  const live = await readPullWithMergeability(action, pull.number);
  if (live.mergeable === false) return runFor(`#${pull.number} conflicts with ${live.base.ref}.`);

  if (!ending?.merge || pull.isDraft || !isUntampered(comment)) return undefined;
  const hold = await reasonNotToMerge(action, issue, view, ledger);
  if (hold) return { text: `#${pull.number} is not merged: ${hold}` };
  const { mergeCommit, mergeRefusal = '' } = await squashMerge(github, pull, {
    ...ending.merge,
    issue: issue.number,
    isMergeabilityKnown: true,
  });
  if (mergeCommit) {
    await rewriteComment(github, comment.restId, withMergeNoted(comment.body, mergeCommit));
    return { text: `Merged #${pull.number} as ${short(mergeCommit)}.` };
  }
  const isBehind = live.mergeable_state === 'behind';
  return isBehind
    ? runFor(`#${pull.number} must be up to date with ${live.base.ref}.`)
    : { text: `#${pull.number} still waits: ${mergeRefusal}` };
}

function isWorthAnotherRun({ ending, told }: Ledger): boolean {
  const keepsFailing = (told?.errors ?? 0) >= MAX_ERRORS_IN_A_ROW;
  return ending?.status !== 'BUDGET' && !ending?.isOutOfBudget && !keepsFailing;
}

async function readPullWithMergeability({ github }: ActionContext, pull: number) {
  const read = async () => (await github.api.pulls.get({ ...github.repo, pull_number: pull })).data;
  let live = await read();
  for (const ms of MERGEABILITY_WAITS_MS) {
    if (live.mergeable !== null || !(await github.waits.pause(ms))) break;
    live = await read();
  }
  return live;
}

/** The gates passed one commit for one request, so a later change to either holds up the merge. */
async function reasonNotToMerge(
  action: ActionContext,
  { baseBranch, source }: IssueContext,
  { snapshot, directives }: View,
  { ending, watermarks }: Ledger,
): Promise<string | undefined> {
  const { github, sanitiser, workflow, inputs } = action;
  const commit = ending?.merge?.commit;
  if (inputs.some(({ values }) => values.merge_strategy === 'pr')) return 'this step has `merge_strategy: pr`.';
  if (snapshot.remoteHead !== commit) return 'its head is not the commit that passed the gates.';
  if (directives.workAskedAt > (watermarks.workAskedAt ?? 0)) return 'more work has been asked for since it shipped.';
  const { pieces } = await source.requestIn({ snapshot, directives }, []);
  if (fingerprintOfWritten(pieces) !== ending?.merge?.request) return 'the request has changed since it shipped.';
  const ci = await readCi({ github, baseBranch, ownWorkflow: workflow?.path, sanitiser }, commit);
  return ci?.failures.length ? 'CI fails on it.' : undefined;
}
