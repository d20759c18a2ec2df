/** Gets a job ready for the loop, or reports why that failed. */
import type { PublisherOptions } from '../../github/publish/publisher.js';
import type { EventOf } from '../../loop/events.js';
import { continueFrom } from '../../loop/spend/ledger.js';
import { deadlineOf } from '../../loop/spend/limits.js';
import type { State } from '../../loop/state.js';
import { configOf } from '../../wiring/configure.js';
import { recordFailure } from '../../wiring/run-loop.js';
import type { ActionContext } from '../action-context.js';
import type { ClaimedIssue } from '../intake/claim-issue.js';
import { continuationOf, dispatchedLimitOf } from '../intake/dispatch-event.js';
import { isByPerson, type Trigger } from '../intake/trigger.js';
import type { IssueContext } from '../issue-context.js';
import type { JobResult } from '../runner/result.js';
import { openCheckout } from './checkout.js';
import { IssueRun } from './issue-run.js';
import { createPublisher } from './publisher.js';

export interface PreparedRun {
  run: IssueRun;
  /** The state to go on from. */
  stored: State;
  start: EventOf<'started'>;
}

/** Reads the settings from the base branch, and restores the context from the last artifact. */
export async function prepareRun(
  action: ActionContext,
  issue: IssueContext,
  trigger: Trigger,
  claimed: ClaimedIssue,
): Promise<PreparedRun> {
  const { blank, ledger, statusComment, claim, answersOnly } = claimed;
  const dispatchedLimit = dispatchedLimitOf(action.payload);
  // The count of continuations is needed only at the end, but an invalid one must be refused before any paid call.
  continuationOf(action.payload);
  const checkout = await openCheckout(action, issue);
  action.log.setLevel(checkout.config.log_level);
  action.github.waits.deadline = deadlineOf(action.startedAt, checkout.config);

  const run = new IssueRun(action, issue, checkout, {
    claim,
    artifact: ledger?.artifact,
    told: ledger?.told,
    found: statusComment,
  });
  // Only a person can grant a new allowance, by starting afresh or by deleting the artifact.
  const byPerson = isByPerson(trigger) && !answersOnly;
  const stored = (await run.artifact.restore(blank)) ?? (byPerson ? blank : stateFromLedger(claimed));
  const fresh = checkout.config.fresh && byPerson;
  if (fresh) issue.store.startAfresh();
  return { run, stored, start: { ...startOf(action, claimed), fresh, dispatchedLimit } };
}

/** No context was restored, so none is uploaded: the last artifact stays the newest. */
export async function reportSetupFailure(
  action: ActionContext,
  issue: IssueContext,
  claimed: ClaimedIssue,
  error: unknown,
): Promise<JobResult> {
  const config = configOf(action.settings, 'action');
  const host = { config, store: issue.store, sanitiser: action.sanitiser };
  const state = recordFailure(host, stateFromLedger(claimed), startOf(action, claimed), error);
  await publishSetupFailure(action, issue, state, { config, claim: claimed.claim, found: claimed.statusComment });
  return { outcome: state.run.outcome, issue: issue.number, state };
}

function stateFromLedger({ ledger, blank }: ClaimedIssue): State {
  return ledger ? continueFrom(ledger, blank) : blank;
}

function startOf({ startedAt }: ActionContext, { ledger, answersOnly }: ClaimedIssue): EventOf<'started'> {
  return { type: 'started', startedAt, ledger, fresh: false, sameCheckout: false, answersOnly };
}

/** A job that failed before the loop did no work, so the ledger goes on naming the earlier job and its artifact. */
async function publishSetupFailure(
  action: ActionContext,
  issue: IssueContext,
  state: State,
  { config, claim, found }: Pick<PublisherOptions, 'config' | 'claim' | 'found'>,
): Promise<void> {
  const ledger = found?.ledger;
  const publisher = createPublisher(action, issue, {
    config,
    claim: { job: ledger?.holder ?? claim.job, found: claim.found },
    facts: () => ({ runUrl: action.run.url, artifact: ledger?.artifact }),
    told: ledger?.told,
    found,
  });
  publisher.status.release();
  // The job's log and summary show the failure even if the comment cannot be written.
  const publish = () => publisher.publish(state).catch(() => undefined);
  if (!state.run.answersOnly) await publish();
  if (publisher.status.gaveWay) return;
  await publisher.tellPeople(state).catch(() => undefined);
  if (!state.run.answersOnly) await publish();
}
