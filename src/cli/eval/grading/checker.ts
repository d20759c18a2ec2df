/** Runs the project's setup and checks on any tree, as the gates would: clean, in the sandbox, with no agent. */
import { asAuthor } from '../../../git/git.js';
import { baseOf, checksOf, redOnBase } from '../../../loop/check-results.js';
import { failureReport, withoutLogPath } from '../../../loop/messages/check-failure.js';
import { newRun, newState, type Base } from '../../../loop/state.js';
import { provideTree } from '../../../loop/steps/setup.js';
import { runCommand } from '../../../loop/steps/step.js';
import { clock } from '../../../wiring/clock.js';
import { openCommandRunner } from '../../../wiring/command-runner.js';
import type { CommandHost } from '../../../wiring/host.js';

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
  const { config, stop, files } = host;
  const git = asAuthor(host.repository.git, config);
  const blank = newState({ changeId: 'eval', branch: 'parent', contextFile: '' });
  // Each command has its own time limit, and `max_runtime_minutes` is for the agents' run.
  const runner = await openCommandRunner(host, { ...blank, base: known, run: newRun(clock.now(), Infinity) });
  let trials = 0;

  async function failuresOn(tree: string, commands: string[], which?: 'all'): Promise<Failure[]> {
    const branch = `trial-${++trials}`;
    const commit = (await git.run(['commit-tree', tree, '-p', files.commit, '-m', 'Trial'])).trim();
    await git.run(['update-ref', `refs/heads/${branch}`, commit]);
    stop.throwIfAborted();
    await runner.checkOut(branch);

    const provided = await provideTree({ for: 'checks', on: 'head', overlay: [], fresh: true }, runner.step());
    const failed = provided.setup.failure ? [provided.setup.failure] : [];
    const isSetup = failed.length > 0;
    for (const command of isSetup ? [] : commands) {
      const result = await runCommand(command, provided.tree, runner.step());
      if (result.ending !== 'passed') failed.push(result);
      if (stop.aborted || (failed.length > 0 && which !== 'all')) break;
    }
    stop.throwIfAborted();
    return failed.map((each) => ({ command: each.command, isSetup, report: withoutLogPath(failureReport(each)) }));
  }

  try {
    const parent = await runner.preflight();
    stop.throwIfAborted();
    if (!parent) throw new Error('The preflight was stopped.');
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
    await runner.close();
  }
}
