/** The steps of a job, from top to bottom: `runJob` for `main`, and `saveUnfinishedWork` for `post`. */
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { EventOf } from '../loop/events.js';
import { continueFrom } from '../loop/spend/ledger.js';
import { deadlineOf } from '../loop/spend/limits.js';
import { withRun, type State } from '../loop/state.js';
import { configOf } from '../wiring/configure.js';
import { recordFailure } from '../wiring/run-loop.js';
import { messageOf } from '../errors.js';
import type { ActionContext } from './action-context.js';
import { openCheckout } from './work/checkout.js';
import { claimIssue } from './intake/claim-issue.js';
import { continuationOf, dispatchedLimitOf, dispatchTime } from './intake/dispatch-event.js';
import { findIssue } from './intake/find-issue.js';
import { markFinished, saveHandover, type Handover } from './runner/handover.js';
import { createIssueContext, type IssueContext } from './issue-context.js';
import { IssueRun } from './work/issue-run.js';
import { publishSetupFailure } from './work/publisher.js';
import type { JobResult } from './runner/result.js';
import { isByPerson, type Trigger } from './intake/trigger.js';
import { watchForStop } from './work/watch.js';
import { answerQuestions } from './work/answer-questions.js';
import { wakeParent } from './family/child.js';
import { CANCELLED, type StopSignals } from './runner/cancellation.js';

export async function runJob(action: ActionContext, trigger: Trigger, signals: StopSignals): Promise<JobResult> {
  // Check the actor's permission, and find the issue that the event is about.
  const { github, people, settings, payload } = action;
  const number = await findIssue({ github, people, settings, trigger, actor: payload.sender?.login });
  if (typeof number === 'string') return { outcome: { status: 'SKIPPED', message: number } };
  if (settings.mode === 'route') return { outcome: undefined, issue: number };

  const dispatch =
    trigger.kind === 'dispatch' ? { at: await dispatchTime(action), by: payload.sender?.login } : undefined;
  const dir = mkdtempSync(join(action.tempDir, 'ralph-'));
  const issue = await createIssueContext(action, { number, dir, dispatch });

  const result = await workOnIssue(action, issue, trigger, signals);
  const hasReported = result.state?.run.outcome !== undefined && result.outcome?.status !== 'SKIPPED';
  if (hasReported && !signals.abandon.aborted) await wakeParent(action, issue);
  if (!result.unsaved) {
    markFinished();
    removeJobFolder(dir);
  }
  return result;
}

async function workOnIssue(
  action: ActionContext,
  issue: IssueContext,
  trigger: Trigger,
  signals: StopSignals,
): Promise<JobResult> {
  // Read the issue and its ledger. A job that is told to stop, or gives way to another, only replies to commands.
  const { halt, blank, ledger, statusComment, claim, answersOnly } = await claimIssue(action, issue, trigger);
  await issue.replies.replyToCommands({ ...blank, ...ledger }).catch((error: unknown) => {
    action.log.warn(`Could not reply to a command: ${messageOf(error)}`);
  });
  if (halt?.status === 'STOPPED') return { outcome: halt, issue: issue.number, state: { ...blank, ...ledger } };
  if (halt) return { outcome: halt };

  // Read the settings from the base branch, and restore the context from the last artifact.
  const fromLedger = ledger ? continueFrom(ledger, blank) : blank;
  const { startedAt } = action;
  let start: EventOf<'started'> = {
    type: 'started',
    startedAt,
    ledger,
    fresh: false,
    sameCheckout: false,
    answersOnly,
  };
  let run: IssueRun;
  let stored: State;
  try {
    const dispatchedLimit = dispatchedLimitOf(action.payload);
    // The count is needed only at the end, but an invalid one must be refused before anything is paid for.
    continuationOf(action.payload);
    const checkout = await openCheckout(action, issue);
    action.log.setLevel(checkout.config.log_level);
    action.github.waits.deadline = deadlineOf(startedAt, checkout.config);

    run = new IssueRun(action, issue, checkout, {
      claim,
      artifact: ledger?.artifact,
      told: ledger?.told,
      found: statusComment,
    });
    // Only a person can grant a new allowance, by starting afresh or by deleting the artifact.
    const byPerson = isByPerson(trigger) && !answersOnly;
    stored = (await run.artifact.restore(blank)) ?? (byPerson ? blank : fromLedger);
    const fresh = checkout.config.fresh && byPerson;
    if (fresh) issue.store.startAfresh();
    start = { ...start, fresh, dispatchedLimit };
  } catch (error) {
    // No context was restored, so none is uploaded: the last artifact stays the newest.
    const config = configOf(action.settings, 'action');
    const state = recordFailure({ config, store: issue.store, sanitiser: action.sanitiser }, fromLedger, start, error);
    await publishSetupFailure(action, issue, state, { config, claim, found: statusComment });
    return { outcome: state.run.outcome, issue: issue.number, state };
  }

  if (answersOnly) return answerQuestions(action, issue, { run, stored, start, ledger, signals });

  const { stopping, abandon } = signals;
  const handOver = () => saveHandover(run.handover);
  const stopWatching = await watchForStop(action, issue, run, stopping);
  try {
    // Run the loop. Once its start is on disk, `post` can finish whatever this step does not.
    const ended = await run.runLoop(stored, { start, stop: stopping.signal, abandon, onStarted: handOver });
    const state = run.gaveWay ? withRun(ended, { outcome: run.gaveWay }) : ended;
    if (abandon.aborted) return run.resultOf(state, { unsaved: true });

    // Upload first, since the ledger names the artifact.
    const isSaved = await run.uploadContext(state);
    handOver();
    await run.finish(state, { mayContinue: !stopping.signal.aborted });
    handOver();
    return run.resultOf(state, { unsaved: !isSaved });
  } finally {
    await stopWatching();
  }
}

/** It dispatches no further run, since the job may have been cancelled, or `main` may have dispatched one. */
export async function saveUnfinishedWork(action: ActionContext, handover: Handover): Promise<void> {
  // Load the state that `main` left on disk.
  const issue = await createIssueContext(action, { number: handover.issue, dir: handover.dir });
  issue.parent.membership = handover.membership;
  const stored = issue.store.load();
  if (!stored) throw new Error('The state that the job saved is gone.');

  // `main` may have been killed while it swapped two trees, with the working directory moved away.
  mkdirSync(resolve(action.workspace, action.settings.working_directory), { recursive: true });
  const checkout = await openCheckout(action, issue, handover.base);

  // A loop that is stopped from the start only commits and pushes what is unsaved, and concludes.
  const run = new IssueRun(action, issue, checkout, handover);
  const state = await run.runLoop(stored, { stop: AbortSignal.abort(new Error(CANCELLED)) });
  const isSaved = await run.uploadContext(state);
  await run.finish(state, { mayContinue: false });

  const { outcome } = state.run;
  if (outcome?.status === 'ERROR') action.log.warn(outcome.message);
  else if (isSaved) action.log.say('ralph', 'Saved the unfinished work');
  removeJobFolder(issue.dir);
}

function removeJobFolder(dir: string): void {
  try {
    rmSync(dir, { recursive: true, force: true });
  } catch {
    // A package cache can be read-only. The runner empties its temporary folder after the job.
  }
}
