import { UserError } from '../../config/user-error.js';
import { failureReport } from '../../report/check-failure.js';
import type { EffectOf } from '../effects.js';
import type { Event } from '../events.js';
import { MINUTE } from '../limits.js';
import type { CommandResult, Tree } from '../ports/checks.js';
import { isEmpty, type CheckRecord } from '../state.js';
import { headOf, timeLimit, type Step } from './step.js';

type Finding = Pick<CheckRecord, 'result' | 'durationMs' | 'report'>;

export async function prepare(step: Step): Promise<Event> {
  await step.agent.prepare();
  // Setup cannot be expected to work on conflict markers, and tidying after it would undo the merge.
  if (step.state.conflict) return { type: 'prepared' };

  const setup = await setUp(step.workspace.tree, step);
  if (setup?.ending === 'stopped') return { type: 'interrupted' };
  // On the branch the worker may have broken it, and hears of that from the checks. On the base nobody can.
  if (setup && setup.ending !== 'passed' && isEmpty(headOf(step))) {
    throw new UserError(
      `Setup fails before any change is made. Correct \`setup\`, or set it to \`none\`.\n\n${failureReport(setup)}`,
    );
  }
  return { type: 'prepared' };
}

export async function check({ key, command, on, overlay }: EffectOf<'check'>, step: Step): Promise<Event> {
  const head = headOf(step);
  const commit = on === 'head' ? head.commit : head.mergeBase;
  const finding = await step.workspace.lend({ commit, overlay }, (tree) => examine(command, tree, on === 'head', step));
  if (!finding) return { type: 'interrupted' };
  // Reports shorten the command, and half a secret is no longer recognised.
  const shown = step.sanitiser.redact(command);
  return { type: 'checked', on, check: { key, tree: head.tree, command: shown, ...finding } };
}

async function examine(command: string, tree: Tree, retry: boolean, step: Step): Promise<Finding | undefined> {
  const setup = await setUp(tree, step);
  if (setup && setup.ending !== 'passed') return findingOf(setup, 'setup-failed');

  const run = async () => {
    const result = await withinDeadline(step, (ms) => step.checks.run(command, tree, ms, step.stop));
    if (tree === step.workspace.tree) await step.workspace.tidy('check');
    return result;
  };
  const first = await run();
  if (first.ending !== 'failed' || !retry) return findingOf(first, 'failed');

  // The second run must not pass on what the first left behind.
  await step.workspace.clearOutputs('latest');
  const second = await run();
  const durationMs = first.durationMs + second.durationMs;
  if (second.ending === 'passed') return { result: 'flaky', durationMs, report: failureReport(first) };
  return second.ending === 'stopped' ? undefined : { result: 'failed', durationMs, report: failureReport(second) };
}

async function setUp(tree: Tree, step: Step): Promise<CommandResult | undefined> {
  const result = await withinDeadline(step, (ms) => step.checks.setUp(tree, ms, step.stop));
  if (result && tree === step.workspace.tree) await step.workspace.tidy('setup');
  return result;
}

/** A command that the run's deadline ended has not failed: it was stopped. */
async function withinDeadline<Result extends CommandResult | undefined>(
  step: Step,
  run: (timeoutMs: number) => Promise<Result>,
): Promise<Result> {
  const limit = timeLimit(step.config.check_timeout_minutes * MINUTE, step);
  const result = await run(limit.ms);
  return result?.ending === 'timed-out' && limit.isDeadline ? { ...result, ending: 'stopped' } : result;
}

function findingOf(result: CommandResult, failure: 'failed' | 'setup-failed'): Finding | undefined {
  const { ending, durationMs } = result;
  if (ending === 'stopped') return undefined;
  if (ending === 'passed') return { result: 'passed', durationMs, report: '' };
  return { result: failure, durationMs, report: failureReport(result) };
}
