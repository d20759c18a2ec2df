import type { Config } from '../../config/config.js';
import type { Event } from '../events.js';
import type { Subject } from '../gates/gate.js';
import type { CommandResult, Tree } from '../ports/checks.js';
import type { Ports } from '../ports/index.js';
import { MINUTE } from '../spend/limits.js';
import type { Head, State } from '../state.js';

/** All that carrying out an effect may use. */
export interface Step extends Ports {
  state: State;
  config: Config;
  /** For what an effect finds out on its way. `state` stays as it was when the effect began. */
  record(event: Event): void;
}

/** The part of a step that running the project's commands needs. */
export type CommandStep = Omit<Step, 'source' | 'record' | 'narrate' | 'publisher' | 'store' | 'agent'> & {
  agent: Pick<Step['agent'], 'prepare'>;
};

export function headOf({ state }: CommandStep): Head {
  if (!state.head) throw new Error('The branch has not been checked out.');
  return state.head;
}

export function subjectOf(step: CommandStep): Subject {
  return { state: step.state, config: step.config, head: headOf(step) };
}

export interface TimeLimit {
  ms: number;
  /** The run ends before the child's own limit, so running out of time says nothing about the child. */
  isDeadline: boolean;
}

export function timeLimit(ownMs: number, { state, clock }: CommandStep): TimeLimit {
  const left = Math.max(1, Math.ceil(state.run.deadline - clock.now()));
  return { ms: Math.min(ownMs, left), isDeadline: left < ownMs };
}

/** Runs one of the project's commands. One that the run's deadline ended has not failed: it was stopped. */
export async function runCommand(
  command: string,
  tree: Tree,
  step: CommandStep,
  known?: string[],
): Promise<CommandResult> {
  const limit = timeLimit(step.config.check_timeout_minutes * MINUTE, step);
  const result = await step.checks.run(command, tree, limit.ms, step.stop, known);
  // The command is redacted now, since a secret is not recognised once a report shortens it.
  const shown = { ...result, command: step.sanitiser.redact(command) };
  return result.ending === 'timed-out' && limit.isDeadline ? { ...shown, ending: 'stopped' } : shown;
}
