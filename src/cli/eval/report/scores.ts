/** The rates and costs that follow from the results. */
import { digest } from '../../../loop/digest.js';
import { sumOf } from '../../../loop/spend/ledger.js';
import { addDollars, NO_SPEND, type Spend } from '../../../loop/spend/spend.js';
import { isCostUnknown } from '../../../report/totals.js';
import { GATE_NAMES } from '../attempts/gate-uses.js';
import type { Result } from '../instance.js';

/** The normal quantile for a two-sided 95% interval. */
const Z = 1.959964;

type Graded = Extract<Result, { status: 'graded' }>;

export interface Rate {
  count: number;
  of: number;
  /** Null, like the interval, where there is nothing to divide by. */
  value: number | null;
  interval: [low: number, high: number] | null;
}

export interface Score {
  solveRate: Rate;
  falseShipRate: Rate;
  /** Resolved, and not shipped. */
  refusedRate: Rate;
  spend: Spend;
  costPerSolve: number | null;
}

export interface GateScore {
  gate: string;
  runs: number;
  /** Refusals of changes that fail the hidden tests, and of changes that pass them. */
  caught: number;
  refusedRight: number;
  costUsd: number;
  ms: number;
}

export interface Scores {
  loop: Score;
  firstAttempt: Score;
  gates: GateScore[];
}

/** With Wilson's interval, which unlike the normal one holds for few instances and at 0% or 100%. */
export function rate(count: number, of: number): Rate {
  if (of === 0) return { count, of, value: null, interval: null };
  const centre = (count + Z ** 2 / 2) / (of + Z ** 2);
  const margin = (Z * Math.sqrt((count * (of - count)) / of + Z ** 2 / 4)) / (of + Z ** 2);
  const rounded = (bound: number) => Math.abs(Number(bound.toFixed(4)));
  return { count, of, value: count / of, interval: [rounded(centre - margin), rounded(centre + margin)] };
}

export const isResolved = ({ resolvedPatches }: Graded, patch: string) => resolvedPatches.includes(digest(patch));
export const spendOf = (result: Result) => ('attempt' in result ? result.attempt.spend : result.spend);

/** What went wrong around the agent, if anything did. */
export function errorOf(result: Result | undefined): string | undefined {
  if (result?.status === 'ungraded') return result.error;
  return result?.status === 'error' ? result.message : undefined;
}

/** Only graded results count. An error or a stop says nothing about the agent. */
export function scoresOf(results: Result[]): Scores {
  const graded = results.filter((result) => result.status === 'graded');
  const last = graded.map((result) => ({
    isShipped: result.attempt.outcome === 'SHIPPED',
    isResolved: isResolved(result, result.attempt.patch),
  }));
  // A plain agent call has no gates, so whatever it changes is shipped.
  const first = graded.map((result) => ({
    isShipped: result.attempt.first.patch !== '',
    isResolved: isResolved(result, result.attempt.first.patch),
  }));
  const total = (spends: Spend[]) => spends.reduce(sumOf, NO_SPEND);
  return {
    loop: scoreOf(last, total(graded.map(spendOf))),
    firstAttempt: scoreOf(first, total(graded.map(({ attempt }) => attempt.first.spend))),
    gates: GATE_NAMES.map((gate) => gateScoreOf(gate, graded)).filter(({ runs }) => runs > 0),
  };
}

function scoreOf(changes: { isShipped: boolean; isResolved: boolean }[], spend: Spend): Score {
  const shipped = changes.filter((each) => each.isShipped).length;
  const resolved = changes.filter((each) => each.isResolved).length;
  const solves = changes.filter((each) => each.isShipped && each.isResolved).length;
  return {
    solveRate: rate(solves, changes.length),
    falseShipRate: rate(shipped - solves, shipped),
    refusedRate: rate(resolved - solves, resolved),
    spend,
    costPerSolve: solves === 0 || isCostUnknown(spend) ? null : addDollars(spend.costUsd / solves),
  };
}

function gateScoreOf(gate: string, graded: Graded[]): GateScore {
  const uses = graded.flatMap((result) =>
    result.attempt.gates.filter((use) => use.gate === gate).map((use) => ({ use, result })),
  );
  const refusals = uses.flatMap(({ use: { refusedPatch }, result }) =>
    refusedPatch === undefined ? [] : isResolved(result, refusedPatch),
  );
  const refusedRight = refusals.filter(Boolean).length;
  return {
    gate,
    runs: uses.length,
    caught: refusals.length - refusedRight,
    refusedRight,
    costUsd: addDollars(...uses.map(({ use }) => use.costUsd)),
    ms: uses.reduce((total, { use }) => total + use.ms, 0),
  };
}
