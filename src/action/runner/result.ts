/** Tells the runner how the step ended: its outputs, last log line, summary and exit code. */
import { appendFileSync } from 'node:fs';
import * as core from '@actions/core';
import { messageOf } from '../../errors.js';
import { totalSpend } from '../../loop/spend/budget.js';
import { NO_SPEND } from '../../loop/spend/spend.js';
import type { Outcome, State } from '../../loop/state.js';
import type { HostEnvironment } from '../../process/launcher.js';
import { totals } from '../../report/sections.js';
import { isCostUnknown } from '../../report/totals.js';
import { prose } from '../../text/markdown.js';
import type { JobLog } from './job-log.js';
import type { Outputs } from './outputs.js';

export interface JobResult {
  /** Undefined when `mode: route` has found an issue, and after `mode: upkeep`. */
  outcome: Outcome | undefined;
  issue?: number;
  state?: State;
  artifact?: number;
  summary?: string;
  /** Some saving is left for `post`. */
  unsaved?: boolean;
}

/** Gives the exit code. It does not throw if the runner's files cannot be written, as on a full disk. */
export function reportResult(result: JobResult, jobLog: JobLog, env: HostEnvironment): number {
  const { outcome, state, issue } = result;
  const { log, sanitiser } = jobLog;
  jobLog.endSection();
  const exitCode = setOutputs(result);
  if (outcome) log.say('ralph', `${outcome.status}${state ? ` (${totals(state)})` : ''}: ${outcome.message}`);
  else if (issue !== undefined) log.say('ralph', `The event is for issue ${issue}`);

  const summary =
    result.summary ?? (outcome && `### Ralph: ${outcome.status}\n\n${prose(sanitiser.redact(outcome.message))}\n`);
  try {
    // Not `core.summary`, which is asynchronous: this also runs with a second left before a kill.
    if (summary && env.GITHUB_STEP_SUMMARY) appendFileSync(env.GITHUB_STEP_SUMMARY, sanitiser.redact(summary));
  } catch (error) {
    log.warn(`Could not write the job's summary: ${messageOf(error)}`);
  }
  if (outcome?.status !== 'ERROR') return exitCode;
  core.error(sanitiser.logLine(outcome.message));
  return 1;
}

/** For an event that is not for Ralph. Most events are not, so it leaves no summary. Gives the exit code. */
export function reportSkip(reason: string): number {
  const exitCode = setOutputs({ outcome: { status: 'SKIPPED', message: reason } });
  core.info(`[ralph] SKIPPED: ${reason}`);
  return exitCode;
}

/** Gives the exit code: a step without its outputs fails, since later steps would act on empty ones. */
function setOutputs(result: JobResult): number {
  try {
    for (const [name, value] of Object.entries(outputsOf(result))) core.setOutput(name, String(value));
    return 0;
  } catch (error) {
    core.error(`Could not set the step's outputs: ${messageOf(error)}`);
    return 1;
  }
}

function outputsOf({ outcome, issue, state, artifact }: JobResult): Outputs {
  const pullRequest = state?.pullRequest;
  const spend = state ? totalSpend(state) : NO_SPEND;
  return {
    final_status: outcome?.status ?? '',
    iterations: state?.iteration ?? 0,
    cost_usd: isCostUnknown(spend) ? 'unknown' : spend.costUsd,
    pr_url: pullRequest?.mergeCommit ?? pullRequest?.url ?? '',
    pr_number: pullRequest?.number ?? '',
    issue_number: issue ?? '',
    branch: state?.branch ?? '',
    artifact_id: artifact ?? '',
  };
}
