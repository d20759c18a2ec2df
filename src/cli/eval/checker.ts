/** Runs the project's setup and checks on any tree, as the gates would: clean, in the sandbox, with no agent. */
import { asAuthor } from '../../git/git.js';
import { apply } from '../../loop/apply.js';
import { baseOf, checksOf, redOnBase } from '../../loop/check-results.js';
import type { Event } from '../../loop/events.js';
import type { Subject } from '../../loop/gates/gate.js';
import { failureReport, withoutLogPath } from '../../loop/messages/check-failure.js';
import { preflight } from '../../loop/preflight.js';
import { newRun, newState, type Base, type State } from '../../loop/state.js';
import { check } from '../../loop/steps/checks.js';
import { provideTree, setUpBase } from '../../loop/steps/setup.js';
import { runCommand, type CommandStep } from '../../loop/steps/step.js';
import { promptLock } from '../../store/prompt-lock.js';
import { clock } from '../../wiring/clock.js';
import type { CommandHost } from '../../wiring/host.js';
import { openRuntime } from '../../wiring/runtime.js';

export interface Failure {
  command: string;
  isSetup: boolean;
  report: string;
}

export interface Checker {
  base: Base;
  /** The checks that count on this parent, the final ones included. */
  commands: string[];
  /** How the first check that failed in the preflight did so. */
  parentFailure: string | undefined;
  /** Empty if all pass. It ends at the first failure unless it is asked for `all`. */
  failuresOn(tree: string, which?: 'all'): Promise<Failure[]>;
}

/** `known` is the result of an earlier preflight, which is then not repeated. A stop is thrown. */
export async function withChecker<Value>(
  host: CommandHost,
  known: Base | undefined,
  use: (checker: Checker) => Promise<Value>,
): Promise<Value> {
  const { log, sanitiser, stop, files } = host;
  const config = { ...host.config, preflight: true };
  const git = asAuthor(host.repository.git, config);
  const blank = newState({ changeId: 'eval', branch: 'parent', contextFile: '' });
  // Each command has its own time limit, and `max_runtime_minutes` is for the agents' run.
  let state: State = { ...blank, base: known, run: newRun(clock.now(), Infinity) };
  let trials = 0;

  function record(event: Event): void {
    state = apply(state, { ...event, at: clock.now() }, config);
  }

  const runtime = await openRuntime({ ...host, config }, promptLock([], log), () => state, record);
  const { workspace, checks } = runtime;
  const agent = { prepare: () => Promise.resolve() };
  const step = (): CommandStep => ({ state, config, workspace, checks, agent, log, sanitiser, clock, stop });

  async function checkOut(branch: string): Promise<Subject> {
    stop.throwIfAborted();
    const { head } = await workspace.sync({ branch, mergeBase: false, conflict: undefined });
    state = { ...state, head };
    return { state, config, head };
  }

  async function runPreflight(): Promise<Subject> {
    const { head } = await checkOut(state.branch);
    for (;;) {
      const effect = preflight({ state, config, head });
      if (effect?.kind !== 'set-up-base' && effect?.kind !== 'check') return { state, config, head };
      record(await (effect.kind === 'check' ? check(effect, step()) : setUpBase(effect, step())));
      stop.throwIfAborted();
    }
  }

  async function failuresOn(tree: string, commands: string[], which?: 'all'): Promise<Failure[]> {
    const branch = `trial-${++trials}`;
    const commit = (await git.run(['commit-tree', tree, '-p', files.commit, '-m', 'Trial'])).trim();
    await git.run(['update-ref', `refs/heads/${branch}`, commit]);
    await checkOut(branch);

    const provided = await provideTree({ for: 'checks', on: 'head', overlay: [], fresh: true }, step());
    const failed = provided.setup.failure ? [provided.setup.failure] : [];
    const isSetup = failed.length > 0;
    for (const command of isSetup ? [] : commands) {
      const result = await runCommand(command, provided.tree, step());
      if (result.ending !== 'passed') failed.push(result);
      if (stop.aborted || (failed.length > 0 && which !== 'all')) break;
    }
    stop.throwIfAborted();
    return failed.map((each) => ({ command: each.command, isSetup, report: withoutLogPath(failureReport(each)) }));
  }

  try {
    const parent = await runPreflight();
    const base = baseOf(parent);
    if (!base || base.obstacle !== undefined) throw new Error(withoutLogPath(base?.obstacle ?? 'No preflight ran.'));
    const commands = [...checksOf(parent), ...config.final_checks];
    const [red] = redOnBase(parent);
    return await use({
      base,
      commands,
      parentFailure: red && withoutLogPath(red.report),
      failuresOn: (tree, which) => failuresOn(tree, commands, which),
    });
  } finally {
    await runtime.close();
  }
}
