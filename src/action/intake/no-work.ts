/** Whether the live issue holds work for this job. */
import { markedParentOf, wasLastLabelledByRalph } from '../../github/family/marks.js';
import type { Directives } from '../../github/read/commands/directives.js';
import { isQuestion } from '../../github/read/commands/questions.js';
import type { IssueSnapshot } from '../../github/read/issue-reader.js';
import type { View } from '../../github/read/request/source.js';
import type { Ledger } from '../../loop/spend/ledger.js';
import type { Outcome } from '../../loop/state.js';
import { isMarkedUnfinished } from '../../report/pull-request/text.js';
import type { ActionContext } from '../action-context.js';
import { isStillWaiting } from '../family/sub-issues.js';
import type { IssueContext } from '../issue-context.js';
import { isByPerson, type Trigger } from './trigger.js';

const STALE_CI_FAILURE: Outcome = {
  status: 'SKIPPED',
  message: 'The failure is not on the head of a pull request that has shipped.',
};

const NO_WORK_ASKED: Outcome = { status: 'SKIPPED', message: 'The comment asks for no work.' };

export const OWN_LABEL: Outcome = { status: 'SKIPPED', message: 'Ralph has put the label on this sub-issue itself.' };

const NO_NEWS: Outcome = { status: 'SKIPPED', message: 'The sub-issues stand as the last run left them.' };

export const ORPHANED: Outcome = {
  status: 'SKIPPED',
  message:
    'This is no longer a sub-issue of work that is under way, so Ralph has not started on it. To have it done alone, with a budget of its own, write `/ralph` and what you want.',
};

export async function reasonNotToWork(
  { settings }: ActionContext,
  { parent: { membership }, subIssues }: IssueContext,
  { trigger, view, ledger }: { trigger: Trigger; view: View; ledger: Ledger | undefined },
): Promise<Outcome | undefined> {
  const { snapshot, directives } = view;
  if ('isLabelling' in trigger && wasLastLabelledByRalph(snapshot.issue, snapshot.comments, settings.trigger_label)) {
    return OWN_LABEL;
  }
  // A child must end its turn, even if only to say that it is stopped: its parent waits for the share.
  if (membership?.turn) return undefined;
  // A run that was dispatched for a share of the parent's budget must not spend a whole one.
  const wasChild = ledger ? ledger.child !== undefined : markedParentOf(snapshot) !== undefined;
  if (!membership && wasChild && !isByPerson(trigger)) return ORPHANED;
  if (trigger.kind === 'ci' && !isShippedHead(snapshot, trigger.commit)) return STALE_CI_FAILURE;
  if (directives.halt) return directives.halt;

  // A child can pay for an answer only in a turn, and asks for one as it would for work.
  const needsTurn = membership !== undefined && directives.unanswered.some(isQuestion);
  if (needsTurn || isWorkWaiting(ledger, directives)) return undefined;
  if (asksForNoWork(trigger, directives)) return NO_WORK_ASKED;
  return trigger.kind === 'continuation' && (await isStillWaiting(subIssues, ledger)) ? NO_NEWS : undefined;
}

function asksForNoWork(trigger: Trigger, { commands }: Directives): boolean {
  if (!('asksFor' in trigger)) return false;
  if (trigger.asksFor === 'answer' || trigger.asksFor === 'nothing') return true;
  // Only the live issue shows that a command does not apply, such as an approval where there is no plan.
  return commands.some(({ post, command }) => post.id === trigger.command && command.asksFor === 'nothing');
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
