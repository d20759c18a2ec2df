/** Reads the issue to decide whether this job works on it: is there anything to do, and is another job at work? */
import { basename } from 'node:path';
import { givingWayTo, livenessOf, type Claim } from '../../github/other-job.js';
import { acknowledge, explainOnce } from '../../github/publish/comments.js';
import type { StatusContent } from '../../github/publish/status-content.js';
import { isQuestion } from '../../github/read/commands/questions.js';
import { firstLook } from '../../github/read/issue-branch.js';
import { holderIn, ledgerIn, ledgerOn, statusCommentOn, textIn } from '../../github/status-header.js';
import type { Ledger } from '../../loop/spend/ledger.js';
import type { Outcome, State } from '../../loop/state.js';
import { blankStateOf } from '../../wiring/restore-context.js';
import type { ActionContext } from '../action-context.js';
import type { IssueContext } from '../issue-context.js';
import { ORPHANED, OWN_LABEL, reasonNotToWork } from './no-work.js';
import type { Trigger } from './trigger.js';

const MAX_READS = 10;
const REREAD_AFTER_MS = 3000;

export interface ClaimedIssue {
  /** Why this job must not work on the issue. */
  halt: Outcome | undefined;
  /** Questions are all that there is to do. */
  answersOnly: boolean;
  claim: Claim;
  ledger: Ledger | undefined;
  statusComment: StatusContent | undefined;
  /** The state of an issue that has no context. */
  blank: State;
}

export async function claimIssue(action: ActionContext, issue: IssueContext, trigger: Trigger): Promise<ClaimedIssue> {
  const { github } = action;
  let found = await readIssue(action, issue, trigger);
  // A job that is only saving its context will not read what this event brought, so it is worth waiting for.
  for (let reads = 1; found.isOtherJobEnding && reads < MAX_READS; reads += 1) {
    if (!(await github.waits.pause(REREAD_AFTER_MS))) break;
    issue.reader.forget();
    found = await readIssue(action, issue, trigger);
  }

  if (found.halt === ORPHANED) {
    await explainOnce(github, issue.number, '<!-- ralph-comment-orphan -->', ORPHANED.message);
  }
  // The reaction shows a person that the event was seen, so a run that Ralph has dispatched leaves none.
  if (found.halt?.status !== 'SKIPPED' && trigger.kind !== 'continuation') {
    await acknowledge(github, issue.number, 'comment' in trigger ? trigger.comment : undefined).catch(() => undefined);
  }
  return found;
}

async function readIssue(
  action: ActionContext,
  issue: IssueContext,
  trigger: Trigger,
): Promise<ClaimedIssue & { isOtherJobEnding: boolean }> {
  const { github, settings, run } = action;
  const seen = await firstLook(issue.reader, settings.branch_prefix);
  const ledger = ledgerOn(seen);
  const watermarks = ledger?.watermarks ?? blankStateOf(issue.number, seen.branch).watermarks;
  await issue.parent.find(seen);
  const view = await issue.source.look({ branch: seen.branch, watermarks }, 'as last seen');
  const noWork = await reasonNotToWork(action, issue, { trigger, view, ledger });
  const answersOnly = noWork !== undefined && noWork !== OWN_LABEL && view.directives.unanswered.some(isQuestion);
  const halt = answersOnly ? undefined : noWork;

  const statusComment = statusCommentOn(seen)?.body ?? '';
  const holder = holderIn(statusComment);
  // The name of the job's folder is random, and tells apart two jobs of one run.
  const job = { id: `${run.id}-${basename(issue.dir).slice(-6)}`, run: run.id, attempt: run.attempt };
  const otherJob = halt ? 'over' : await livenessOf(github, holder, job);
  const replaced = otherJob === 'unknown' ? holder?.id : undefined;
  const claim: Claim = { job: { ...job, replaced }, found: ledgerIn(statusComment) };
  return {
    blank: blankStateOf(issue.number, view.snapshot.branch),
    ledger,
    statusComment: ledger && { ledger, text: textIn(statusComment) },
    claim,
    answersOnly,
    halt: otherJob === 'live' ? givingWayTo(github, holder) : halt,
    isOtherJobEnding: otherJob !== 'over' && holder?.phase === 'ending',
  };
}
