/** What the gates' results change. */
import type { Config } from '../../config/config.js';
import { checksOf, hasPassed, lookUp } from '../check-results.js';
import { withCiRepair } from '../ci/transitions.js';
import type { EventOf } from '../events.js';
import { CHECKS_GATE } from '../gates/checks.js';
import { ROLES } from '../roles/index.js';
import { readsTheSame } from '../roles/worker/escalation.js';
import { withLastIteration, withRun, type GateRun, type State } from '../state.js';
import { costBetween, settle } from './calls.js';

/** Results for trees other than the head's are kept only in case the work comes back to one. */
const REMEMBERED_RESULTS = 30;
const MAX_GATE_RUNS = 30;

function withGateRun(state: State, gate: GateRun): State {
  return withLastIteration(state, (last) => {
    const commit = last.commit === state.head?.commit ? undefined : state.head?.commit;
    return { gates: [...last.gates, { ...gate, commit }].slice(-MAX_GATE_RUNS) };
  });
}

export function baseChecked(state: State, { check, obstacle, hosts: reached }: EventOf<'base-checked'>): State {
  const { base } = state;
  if (!base) return state;
  const hosts = reached && [...new Set([...(base.hosts ?? []), ...reached])];
  return { ...state, base: { ...base, checks: [...base.checks, check], obstacle, hosts } };
}

export function checked(before: State, { check, on }: EventOf<'checked'>, config: Config): State {
  const firstRecent = before.checks.length - REMEMBERED_RESULTS;
  const kept = before.checks.filter((each, index) => each.tree === check.tree || index >= firstRecent);
  const state = { ...before, checks: [...kept, check] };
  if (on === 'base') return withLastIteration(state, ({ baseMs = 0 }) => ({ baseMs: baseMs + check.durationMs }));

  const gate = { name: check.command, passed: hasPassed(check), duration: check.durationMs, costUsd: 0 };
  return withChecksNoted(withGateRun(state, check.result === 'flaky' ? { ...gate, flaky: true } : gate), config);
}

/** Notes in the history how the checks stand on the head. A new commit may have a tree whose results are known. */
export function withChecksNoted(state: State, config: Config): State {
  const { head } = state;
  if (!head) return state;
  const recordOf = (command: string) => lookUp({ state, config, head }, command, 'head').record;
  // Most commits never get as far as the final checks, which therefore count only once they have run.
  const records = [
    ...checksOf({ state, config, head }).map(recordOf),
    ...config.final_checks.flatMap((each) => recordOf(each) ?? []),
  ];
  const isSettled = !records.includes(undefined) || records.some((each) => each && !hasPassed(each));
  const checksPassed = records.every(hasPassed);
  return withLastIteration(state, (last) => (isSettled && last.commit === head.commit ? { checksPassed } : {}));
}

export function judged(before: State, { verdict, title, usage, durationMs }: EventOf<'judged'>): State {
  const state = withRun(settle(before, usage), { failures: 0, unanswered: 0 });
  const verdicts = [...state.verdicts.slice(-REMEMBERED_RESULTS), verdict];
  return withGateRun(
    { ...state, verdicts, title: title || state.title },
    {
      name: ROLES[verdict.role].gate,
      passed: verdict.passed,
      duration: durationMs,
      costUsd: costBetween(before, state),
    },
  );
}

export function passed(state: State): State {
  // Green checks answer feedback from the checks, but say nothing about a review's.
  const answered = state.claim === 'complete' || state.feedback?.gate === CHECKS_GATE;
  return { ...state, claim: undefined, feedback: answered ? undefined : state.feedback };
}

export function refused(before: State, { gate, feedback: text, saidToRepeat }: EventOf<'refused'>): State {
  const last = before.feedback;
  const repeated = last?.gate === gate && (saidToRepeat === true || readsTheSame(last.text, text));
  const state = {
    ...withCiRepair(before, gate),
    claim: undefined,
    shipped: undefined,
    feedback: { gate, text, repeated },
  };
  return withRun(state, { needsRepair: true });
}
