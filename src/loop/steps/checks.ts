import { allChecks } from '../../config/config.js';
import { clipTail } from '../../text/shorten.js';
import { baseOf, checksOf, isOptional, lookUp } from '../check-results.js';
import { isOfPlainBase, type EffectOf } from '../effects.js';
import type { Event } from '../events.js';
import { checkFailure, setupFailure } from '../messages/base-failure.js';
import { failureReport } from '../messages/check-failure.js';
import type { CommandResult } from '../ports/checks.js';
import type { CheckRecord } from '../state.js';
import { learningHosts } from './learn-hosts.js';
import { provideTree } from './setup.js';
import { headOf, runCommand, subjectOf, type CommandStep } from './step.js';

const LAST_LINES = 8;
const MAX_LAST_CHARS = 400;

type Check = EffectOf<'check'>;

interface Attempt {
  /** The check's own result, or that of the setup command which kept it from running. */
  ended: CommandResult;
  result: CheckRecord['result'];
  /** A check that comes before it had not run in that tree, as when a run resumes between the two. */
  wasAlone: boolean;
}

export async function check(effect: Check, step: CommandStep): Promise<Event> {
  const learning = isOfPlainBase(effect) ? learningHosts(step) : undefined;
  const { ended, result } = await attemptWithRetries(effect, learning?.step ?? step);
  if (ended.ending === 'stopped') return { type: 'interrupted' };

  const record: CheckRecord = {
    key: effect.key,
    tree: headOf(step).tree,
    command: step.sanitiser.redact(effect.command),
    result,
    durationMs: ended.durationMs,
    report: result === 'passed' ? '' : failureReport(ended),
    lastLines: result === 'passed' && effect.on === 'head' ? lastLinesOf(ended.excerpt) : undefined,
    symptoms: result === 'failed' ? ended.symptoms : undefined,
    isolated: true,
  };
  if (!isOfPlainBase(effect)) return { type: 'checked', on: effect.on, check: record };
  const obstacle = obstacleIn(ended, result, effect.command, step);
  return { type: 'base-checked', check: record, obstacle, hosts: learning?.hosts() };
}

function lastLinesOf(output: string): string | undefined {
  const lines = output.split('\n').filter((line) => line.trim());
  return clipTail(lines.slice(-LAST_LINES).join('\n'), MAX_LAST_CHARS) || undefined;
}

/** A failure that ends the run: no worker can fix the base's setup, or install a program on the runner. */
function obstacleIn(
  ended: CommandResult,
  result: Attempt['result'],
  command: string,
  step: CommandStep,
): string | undefined {
  const { config } = step;
  const base = baseOf(subjectOf(step));
  if (!base) return undefined;
  if (result === 'setup-failed') return setupFailure(ended, base, config);
  const isNeeded = config.preflight && !isOptional(command, config);
  return isNeeded && ended.missing ? checkFailure(ended, ended.missing, base, config) : undefined;
}

/** A failure that would cost an iteration, or drop a check, is tried again in case it is flaky. */
async function attemptWithRetries(effect: Check, step: CommandStep): Promise<Attempt> {
  const first = await attempt(effect, step);
  const matters = effect.on === 'head' || (isOfPlainBase(effect) && isOptional(effect.command, step.config));
  if (first.result !== 'failed' || first.ended.ending !== 'failed' || !(matters || first.wasAlone)) return first;
  if (first.wasAlone) return attempt(effect, step, 'fresh');

  let last = await attempt(effect, step);
  let durationMs = first.ended.durationMs + last.ended.durationMs;
  // The second run may have passed on what the first left behind. A fresh tree is slow, so only this case gets one.
  if (last.result === 'passed') {
    last = await attempt(effect, step, 'fresh');
    durationMs += last.ended.durationMs;
  }
  const reported = last.result === 'passed' ? { ...first, result: 'flaky' as const } : last;
  return { ...reported, ended: { ...reported.ended, durationMs } };
}

async function attempt({ command, on, overlay }: Check, step: CommandStep, how?: 'fresh'): Promise<Attempt> {
  const subject = subjectOf(step);
  const { tree, setup, checksRun } = await provideTree({ for: 'checks', on, overlay, fresh: how === 'fresh' }, step);
  if (setup.failure) return { ended: setup.failure, result: 'setup-failed', wasAlone: false };

  const run = (each: string) => {
    checksRun.add(each);
    return runCommand(each, tree, step, lookUp(subject, each, 'base').record?.symptoms);
  };
  const inOrder = allChecks({ ...step.config, checks: checksOf(subject) });
  const earlier = inOrder.slice(0, inOrder.indexOf(command));
  // A check may use what an earlier one built.
  if (how === 'fresh') for (const each of earlier) await run(each);

  const ended = await run(command);
  const wasAlone = earlier.some((each) => !checksRun.has(each));
  return { ended, result: ended.ending === 'passed' ? 'passed' : 'failed', wasAlone };
}
