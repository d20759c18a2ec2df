/** Reads the issue to decide whether this job works on it: is there anything to do, and is another job at work? */
import { basename } from 'node:path';
import { givingWayTo, livenessOf, type Claim } from '../github/other-job.js';
import { acknowledge, explainOnce } from '../github/publish/comments.js';
import { firstLook } from '../github/read/issue-branch.js';
import type { IssueSnapshot } from '../github/read/issue-reader.js';
import { holderIn, ledgerIn, ledgerOn, statusCommentOn, textIn } from '../github/status-header.js';
import type { Outcome } from '../loop/state.js';
import { isMarkedUnfinished } from '../report/pull-request/text.js';
import { blankStateOf } from '../wiring/restore-context.js';
import type { Directives } from '../github/read/directives.js';
import { isQuestion } from '../github/read/questions.js';
import type { Ledger } from '../loop/spend/ledger.js';
import type { ActionContext } from './action-context.js';
import type { IssueContext } from './issue-context.js';
import { isByPerson, type Trigger } from './trigger.js';
import { markedParentOf, wasLastLabelledByRalph } from '../github/family/marks.js';
import type { Membership } from '../github/family/parent.js';
import type { View } from '../github/read/source.js';
import { isStillWaiting } from './family/sub-issues.js';

const MAX_READS = 10;
const REREAD_AFTER_MS = 3000;

const STALE_CI_FAILURE: Outcome = {
  status: 'SKIPPED',
  message: 'The failure is not on the head of a pull request that has shipped.',
};

const NO_WORK_ASKED: Outcome = { status: 'SKIPPED', message: 'The comment asks for no work.' };

const OWN_LABEL: Outcome = { status: 'SKIPPED', message: 'Ralph has put the label on this sub-issue itself.' };

const NO_NEWS: Outcome = { status: 'SKIPPED', message: 'The sub-issues stand as the last run left them.' };

const ORPHANED: Outcome = {
  status: 'SKIPPED',
  message:
    'This is no longer a sub-issue of work that is under way, so Ralph has not started on it. To have it done alone, with a budget of its own, write `/ralph` and what you want.',
};

/** With `answersOnly`, questions are all that there is to do. `halt` says why not to work, and `blank` is the state of an issue that has no context. */
export async function claimIssue(action: ActionContext, issue: IssueContext, trigger: Trigger) {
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
  // Nobody waits for a sign from a run that Ralph has dispatched.
  if (found.halt?.status !== 'SKIPPED' && trigger.kind !== 'continuation') {
    await acknowledge(github, issue.number, 'comment' in trigger ? trigger.comment : undefined).catch(() => undefined);
  }
  return found;
}

async function readIssue({ github, settings, run }: ActionContext, issue: IssueContext, trigger: Trigger) {
  const seen = await firstLook(issue.reader, settings.branch_prefix);
  const ledger = ledgerOn(seen);
  const initial = blankStateOf(issue.number, seen.branch);
  await issue.parent.find(seen);
  const view = await issue.source.look({ ...initial, ...ledger }, 'as last seen');
  const { snapshot, directives } = view;
  const isOwnLabel =
    'isLabelling' in trigger && wasLastLabelledByRalph(seen.issue, seen.comments, settings.trigger_label);
  const mayBeIdle = trigger.kind === 'continuation' && !isWorkWaiting(ledger, directives);
  const noWork =
    reasonNotToWork(trigger, view, ledger, issue.parent.membership) ??
    (mayBeIdle && (await isStillWaiting(issue.subIssues, ledger)) ? NO_NEWS : undefined);
  const answersOnly = !isOwnLabel && noWork !== undefined && directives.unanswered.some(isQuestion);
  const halt = isOwnLabel ? OWN_LABEL : answersOnly ? undefined : noWork;

  const statusComment = statusCommentOn(seen)?.body ?? '';
  const holder = holderIn(statusComment);
  // The name of the job's folder is random, and tells apart two jobs of one run.
  const job = { id: `${run.id}-${basename(issue.dir).slice(-6)}`, run: run.id, attempt: run.attempt };
  const otherJob = halt ? 'over' : await livenessOf(github, holder, job);
  const replaced = otherJob === 'unknown' ? holder?.id : undefined;
  const claim: Claim = { job: { ...job, replaced }, found: ledgerIn(statusComment) };
  return {
    blank: blankStateOf(issue.number, snapshot.branch),
    ledger,
    statusComment: ledger && { ledger, text: textIn(statusComment) },
    claim,
    answersOnly,
    halt: otherJob === 'live' ? givingWayTo(github, holder) : halt,
    isOtherJobEnding: otherJob !== 'over' && holder?.phase === 'ending',
  };
}

function reasonNotToWork(
  trigger: Trigger,
  view: View,
  ledger: Ledger | undefined,
  family: Membership | undefined,
): Outcome | undefined {
  const { snapshot, directives } = view;
  // A child must end its turn, even if only to say that it is stopped: its parent waits for the share.
  if (family?.turn) return undefined;
  // A run that was dispatched for a share of the parent's budget must not spend a whole one.
  const wasChild = ledger ? ledger.child !== undefined : markedParentOf(snapshot) !== undefined;
  if (!family && wasChild && !isByPerson(trigger)) return ORPHANED;
  if (trigger.kind === 'ci' && !isShippedHead(snapshot, trigger.commit)) return STALE_CI_FAILURE;
  if (directives.halt) return directives.halt;

  // A child can pay for an answer only in a turn, and asks for one as it would for work.
  const needsTurn = family !== undefined && directives.unanswered.some(isQuestion);
  return asksForNoWork(trigger, directives) && !isWorkWaiting(ledger, directives) && !needsTurn
    ? NO_WORK_ASKED
    : undefined;
}

/** Only the live issue shows whether a command applies, as an approval does only to a plan. */
function asksForNoWork(trigger: Trigger, { commands }: Directives): boolean {
  if (!('command' in trigger)) return false;
  const given = commands.find(({ post }) => post.id === trigger.command);
  return trigger.asksForNoWork === true || (trigger.asksForNoWork === false && given?.command.asksFor === 'nothing');
}

/** A concurrency group keeps one waiting job, so this one may have taken the place of a job that was to work. */
export function isWorkWaiting(ledger: Ledger | undefined, { workAskedAt, unanswered }: Directives): boolean {
  if (ledger?.fingerprint === undefined) {
    // No run has worked yet. A label that was there before Ralph first replied has had its own job.
    return (
      unanswered.some(({ command }) => command.isRequest) || workAskedAt > (ledger?.told?.repliedUntil ?? Infinity)
    );
  }
  return workAskedAt > (ledger.watermarks.workAskedAt ?? 0) || ledger.ending?.isContinued === true;
}

/** CI is expected to fail on unfinished work, and repairing that would undo a cancellation or a limit. */
function isShippedHead({ pull, remoteHead }: IssueSnapshot, commit: string): boolean {
  return pull !== undefined && !pull.isDraft && !isMarkedUnfinished(pull) && remoteHead === commit;
}
