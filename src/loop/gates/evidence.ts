import { digest } from '../digest.js';
import type { Inspection } from '../state.js';
import { hasPassed, lookUp } from './checks.js';
import { firstObjection, needs, PASS, type Gate, type Round } from './gate.js';

export interface Evidence extends Inspection {
  /** How the checks end on the base with only the changed tests applied. Undefined if they were not run. */
  onBase: 'fail' | 'pass' | 'inconclusive' | undefined;
}

const keyOf = ({ head, scope }: Round) => digest(head.tree, head.mergeBase, scope.item?.key);

function inspectionOf(round: Round): Inspection | undefined {
  return round.state.inspection?.key === keyOf(round) ? round.state.inspection : undefined;
}

function trialsOf(round: Round, inspection: Inspection) {
  if (round.scope.item || inspection.tests.length === 0) return [];
  return round.config.checks.map((command) => lookUp(round, command, 'base', inspection));
}

/** Never refuses: it gathers what the reviewer and the maintainer need in order to believe the tests. */
export const evidence: Gate = (round) => {
  const inspection = inspectionOf(round);
  if (!inspection) return needs({ kind: 'inspect', key: keyOf(round), scope: round.scope });
  return firstObjection(trialsOf(round, inspection), ({ record, effect }) => (record ? PASS : needs(effect)));
};

export function evidenceOf(round: Round): Evidence | undefined {
  const inspection = inspectionOf(round);
  if (!inspection) return undefined;

  const records = trialsOf(round, inspection).map((trial) => trial.record);
  if (records.length === 0 || records.includes(undefined)) return { ...inspection, onBase: undefined };
  if (records.every(hasPassed)) return { ...inspection, onBase: 'pass' };

  const shows = (command: string) =>
    lookUp(round, command, 'base', inspection).record?.result === 'failed' &&
    hasPassed(lookUp(round, command, 'head').record);
  return { ...inspection, onBase: round.config.checks.some(shows) ? 'fail' : 'inconclusive' };
}
