import type { Config } from '../../config/config.js';
import type { Ports } from '../ports/index.js';
import type { Head, State } from '../state.js';

/** All that carrying out an effect may use. */
export interface Step extends Ports {
  state: State;
  config: Config;
}

export function headOf({ state }: Step): Head {
  if (!state.head) throw new Error('The branch has not been checked out.');
  return state.head;
}

export interface TimeLimit {
  ms: number;
  /** The run ends before the child's own limit, so running out of time says nothing about the child. */
  isDeadline: boolean;
}

export function timeLimit(ownMs: number, { state, clock }: Step): TimeLimit {
  const left = Math.max(1, Math.ceil(state.run.deadline - clock.now()));
  return { ms: Math.min(ownMs, left), isDeadline: left < ownMs };
}
