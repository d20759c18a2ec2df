/** The steps of a job, from top to bottom: `runJob` for `main`, and `saveUnfinishedWork` for `post`. */
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf } from '../errors.js';
import { withRun } from '../loop/state.js';
import type { ActionContext } from './action-context.js';
import { wakeParent } from './family/child.js';
import { claimIssue } from './intake/claim-issue.js';
import { dispatchTime } from './intake/dispatch-event.js';
import { findIssue } from './intake/find-issue.js';
import type { Trigger } from './intake/trigger.js';
import { createIssueContext, type IssueContext } from './issue-context.js';
import { CANCELLED, type StopSignals } from './runner/cancellation.js';
import { markFinished, saveHandover, type Handover } from './runner/handover.js';
import type { JobResult } from './runner/result.js';
import { answerQuestions } from './work/answer-questions.js';
import { openCheckout } from './work/checkout.js';
import { IssueRun } from './work/issue-run.js';
import { prepareRun, reportSetupFailure, type PreparedRun } from './work/prepare-run.js';
import { watchForStop } from './work/watch.js';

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
  const claimed = await claimIssue(action, issue, trigger);
  const { halt, blank, ledger } = claimed;
  const lastKnown = { ...blank, ...ledger };
  await issue.replies.replyToCommands(lastKnown).catch((error: unknown) => {
    action.log.warn(`Could not reply to a command: ${messageOf(error)}`);
  });
  if (halt?.status === 'STOPPED') return { outcome: halt, issue: issue.number, state: lastKnown };
  if (halt) return { outcome: halt };

  // Read the settings from the base branch, and restore the context from the last artifact.
  let prepared: PreparedRun;
  try {
    prepared = await prepareRun(action, issue, trigger, claimed);
  } catch (error) {
    return reportSetupFailure(action, issue, claimed, error);
  }

  return claimed.answersOnly
    ? answerQuestions(action, issue, prepared, { ledger, signals })
    : runToOutcome(action, issue, prepared, signals);
}

async function runToOutcome(
  action: ActionContext,
  issue: IssueContext,
  { run, stored, start }: PreparedRun,
  { stopping, abandon }: StopSignals,
): Promise<JobResult> {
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

/** `post` dispatches no further run, since the job may have been cancelled, or `main` may have dispatched one. */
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
