/** The entry points of the action's two steps. They set up the log, call run.ts, and tell the runner how it went. */
import * as core from '@actions/core';
import { context } from '@actions/github';
import { TRIGGER_DEFAULTS } from '../config/trigger-defaults.js';
import { messageOf } from '../errors.js';
import { outcomeOfError } from '../loop/driver/recorder.js';
import type { HostEnvironment } from '../process/launcher.js';
import { createActionContext } from './action-context.js';
import { reasonToSkipUpkeep, triggerOf, type Payload, type Trigger } from './intake/trigger.js';
import { runJob, saveUnfinishedWork } from './run.js';
import { CANCELLED, watchForCancellation } from './runner/cancellation.js';
import { Handover } from './runner/handover.js';
import { createJobLog } from './runner/job-log.js';
import { reportResult, reportSkip, type JobResult } from './runner/result.js';
import { runUpkeep } from './upkeep/upkeep.js';

/** Enough for a secondary rate limit. The runner gives a cancelled job five minutes in all. */
const POST_WAITS_MS = 90_000;

export async function main(env: HostEnvironment): Promise<void> {
  const trigger = readTrigger();
  if (typeof trigger === 'string') {
    exit(reportSkip(trigger));
    return;
  }

  const jobLog = createJobLog(env);
  const finish = (result: JobResult) => exit(reportResult(result, jobLog, env));
  const signals = watchForCancellation(() => finish({ outcome: { status: 'STOPPED', message: CANCELLED } }));
  try {
    const action = await createActionContext(env, jobLog, signals.stopping.signal);
    finish(await (trigger.kind === 'upkeep' ? runUpkeep(action) : runJob(action, trigger, signals)));
  } catch (error) {
    finish({ outcome: outcomeOfError(error) });
  }
}

/** `post` never fails the job: `main` has already said how the run ended. */
export async function post(env: HostEnvironment, savedState: string): Promise<void> {
  const jobLog = createJobLog(env);
  try {
    const handover = Handover.parse(JSON.parse(savedState));
    const action = await createActionContext(env, jobLog);
    action.github.waits.deadline = action.startedAt + POST_WAITS_MS;
    await saveUnfinishedWork(action, handover);
  } catch (error) {
    jobLog.log.warn(`Could not save the unfinished work: ${messageOf(error)}`);
  }
  exit(0);
}

/** A string says why the event is not for Ralph. */
function readTrigger(): Trigger | { kind: 'upkeep' } | string {
  const [event, payload] = [context.eventName || 'unnamed', context.payload as Payload];
  if (core.getInput('mode') === 'upkeep') {
    return reasonToSkipUpkeep(event, payload, core.getInput('base_branch')) ?? { kind: 'upkeep' };
  }
  const input = (name: keyof typeof TRIGGER_DEFAULTS) => core.getInput(name) || TRIGGER_DEFAULTS[name];
  return triggerOf(event, payload, {
    label: input('trigger_label'),
    reviewCommand: input('ralph_review_command'),
    branchPrefix: input('branch_prefix'),
  });
}

/** Exits once the log is flushed. An upload that cannot be aborted, or a signal handler, must not keep the step alive. */
function exit(code: number): void {
  process.stdout.write('', () => process.exit(code));
}
