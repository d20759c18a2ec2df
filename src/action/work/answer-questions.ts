/** A job that only answers questions. It uploads no context, and of the status comment changes only the spend. */
import { messageOf } from '../../errors.js';
import type { Ledger } from '../../loop/spend/ledger.js';
import type { State } from '../../loop/state.js';
import type { ActionContext } from '../action-context.js';
import { dispatchRun } from '../dispatch.js';
import { isWorkWaiting } from '../intake/no-work.js';
import type { IssueContext } from '../issue-context.js';
import type { StopSignals } from '../runner/cancellation.js';
import type { JobResult } from '../runner/result.js';
import type { PreparedRun } from './prepare-run.js';

export async function answerQuestions(
  action: ActionContext,
  issue: IssueContext,
  { run, stored, start }: PreparedRun,
  { ledger, signals }: { ledger: Ledger | undefined; signals: StopSignals },
): Promise<JobResult> {
  const state = await run.runLoop(stored, { start, stop: signals.stopping.signal, abandon: signals.abandon });
  await run.artifact.close();
  await run.finish(state, { mayContinue: false });
  if (!run.gaveWay && !signals.abandon.aborted) await dispatchWaitingWork(action, issue, state, ledger);

  const { iteration, spend, pullRequest, branch } = state;
  const outcome = run.gaveWay ?? state.run.outcome ?? state.run.halt;
  return { outcome, issue: issue.number, state: { ...stored, iteration, spend, pullRequest, branch } };
}

/** In a workflow without a concurrency group, a job that came to work meanwhile has given way to this one. */
async function dispatchWaitingWork(
  action: ActionContext,
  issue: IssueContext,
  state: State,
  ledger: Ledger | undefined,
): Promise<void> {
  const { directives } = await issue.source.look(state, 'as last seen');
  if (directives.halt || !isWorkWaiting(ledger, directives) || !action.workflow) return;
  await dispatchRun(action, issue, action.workflow.path).catch((error: unknown) => {
    action.log.warn(`Work was asked for meanwhile, and starts with the next run: ${messageOf(error)}`);
  });
}
