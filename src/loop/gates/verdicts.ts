import { digest } from '../digest.js';
import { isEmpty, type Verdict } from '../state.js';
import { needs, PASS, type Gate, type Round, type Ruling } from './gate.js';

export const GATE_NAMES = { reviewer: 'review', security: 'security' };

function keyOf(role: Verdict['role'], { state, head, scope }: Round): string {
  const change = [role, head.tree, head.mergeBase];
  if (role === 'security') return digest(change);
  return digest(change, state.request?.fingerprint, scope.item?.key, scope.remark, state.withheld);
}

export function verdictOn(role: Verdict['role'], round: Round): Verdict | undefined {
  const key = keyOf(role, round);
  return round.state.verdicts.find((each) => each.key === key);
}

function ruleBy(role: Verdict['role'], round: Round): Ruling {
  const verdict = verdictOn(role, round);
  if (!verdict) return needs({ kind: 'judge', role, key: keyOf(role, round), scope: round.scope });
  if (verdict.passed) return PASS;
  const feedback = verdict.feedback || 'Refused, with no reason given.';
  return { kind: 'refuse', gate: GATE_NAMES[role], feedback, saidToRepeat: verdict.repeated };
}

export const review: Gate = (round) => ruleBy('reviewer', round);

export const security: Gate = (round) =>
  round.config.security_gate_enabled && !isEmpty(round.head) ? ruleBy('security', round) : PASS;
