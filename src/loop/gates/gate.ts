import type { Config } from '../../config/config.js';
import type { Effect, Scope } from '../effects.js';
import type { Head, State } from '../state.js';

export interface Round {
  state: State;
  config: Config;
  head: Head;
  scope: Scope;
}

/** All that a check's result depends on. */
export type Subject = Omit<Round, 'scope'>;

export type Ruling =
  | { kind: 'pass' }
  | { kind: 'needs'; effect: Effect }
  | { kind: 'refuse'; gate: string; feedback: string; saidToRepeat?: boolean }
  /** No iteration can help, so a person must act. */
  | { kind: 'block'; reason: string };

/**
 * Rules on one commit from what the state remembers. Each result's key covers all that it depends on,
 * so a result for another tree or request is simply never found.
 */
export type Gate = (round: Round) => Ruling;

export const PASS: Ruling = { kind: 'pass' };
export const needs = (effect: Effect): Ruling => ({ kind: 'needs', effect });

/** The first ruling that is not a pass. */
export function firstObjection<T>(subjects: readonly T[], rule: (subject: T) => Ruling): Ruling {
  for (const subject of subjects) {
    const ruling = rule(subject);
    if (ruling.kind !== 'pass') return ruling;
  }
  return PASS;
}

export function wholeBranch(head: Head): Scope {
  return { ranges: [{ from: head.mergeBase, to: head.commit }] };
}
