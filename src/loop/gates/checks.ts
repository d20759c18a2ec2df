import { code } from '../../report/markdown.js';
import { digest } from '../digest.js';
import type { EffectOf } from '../effects.js';
import type { CheckRecord } from '../state.js';
import { firstObjection, needs, PASS, type Gate, type Round, type Ruling } from './gate.js';

export const CHECKS_GATE = 'checks';

export type Subject = Omit<Round, 'scope'>;

/** A check on one tree: its result if that is remembered, and otherwise how to get it. */
export interface Lookup {
  record: CheckRecord | undefined;
  effect: EffectOf<'check'>;
}

export function lookUp(
  { state, config, head }: Subject,
  command: string,
  on: 'head' | 'base',
  overlay?: { tests: string[]; testsDigest: string },
): Lookup {
  const tree = on === 'head' ? head.tree : head.baseTree;
  const key = digest(command, tree, overlay?.testsDigest, config.setup, config.working_directory);
  const record = state.checks.find((each) => each.key === key);
  return { record, effect: { kind: 'check', key, command, on, overlay: overlay?.tests ?? [] } };
}

export function hasPassed(record: CheckRecord | undefined): boolean {
  return record?.result === 'passed' || record?.result === 'flaky';
}

/** Detected checks that fail with and without the change. Nobody asked for them, so they may just be wrong. */
export function brokenOnBase(subject: Subject): string[] {
  if (!subject.config.checksDetected) return [];
  const fails = (command: string, on: 'head' | 'base') => lookUp(subject, command, on).record?.result === 'failed';
  return subject.config.checks.filter((command) => fails(command, 'head') && fails(command, 'base'));
}

function mustPass(round: Round, command: string, excusable: boolean): Ruling {
  const { record, effect } = lookUp(round, command, 'head');
  if (!record) return needs(effect);
  if (hasPassed(record)) return PASS;

  if (excusable && record.result === 'failed') {
    const base = lookUp(round, command, 'base');
    if (!base.record) return needs(base.effect);
    if (base.record.result === 'failed') return PASS;
  }
  return { kind: 'refuse', gate: CHECKS_GATE, feedback: record.report };
}

export const checks: Gate = (round) =>
  firstObjection(round.config.checks, (command) => mustPass(round, command, round.config.checksDetected));

export const finalChecks: Gate = (round) =>
  firstObjection(round.config.final_checks, (command) => mustPass(round, command, false));

/** A check that was excused so that the review could go ahead still keeps the work from shipping. */
export const noExcusedChecks: Gate = (round) => {
  const broken = brokenOnBase(round).map(code).join(', ');
  if (!broken) return PASS;
  return {
    kind: 'block',
    reason: `Everything else passed, but the detected check ${broken} fails, and fails on the base too. Fix it there, or set \`checks\` to the commands that should pass.`,
  };
};
