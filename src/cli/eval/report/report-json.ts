/** The report as `--json` prints it. */
import type { Spend } from '../../../loop/spend/spend.js';
import { isCostUnknown } from '../../../report/totals.js';
import type { Sanitiser } from '../../../text/sanitiser.js';
import type { Entry } from '../instance.js';
import type { Report } from './report.js';
import { errorOf, isResolved, spendOf } from './scores.js';

const dollarsOf = (spend: Spend) => (isCostUnknown(spend) ? null : spend.costUsd);
const secondsOf = (ms: number) => Math.round(ms / 100) / 10;

export function reportAsJson(report: Report, sanitiser: Sanitiser): string {
  const { loop, firstAttempt, counts } = report;
  const json = {
    model: report.model,
    dry_run: report.isDryRun,
    solve_rate: loop.solveRate.value,
    solve_rate_interval: loop.solveRate.interval,
    false_ship_rate: loop.falseShipRate.value,
    false_ship_rate_interval: loop.falseShipRate.interval,
    right_changes_refused: loop.refusedRate.count,
    cost_per_solve: loop.costPerSolve,
    first_attempt_solve_rate: firstAttempt.solveRate.value,
    first_attempt_solve_rate_interval: firstAttempt.solveRate.interval,
    first_attempt_false_ship_rate: firstAttempt.falseShipRate.value,
    first_attempt_false_ship_rate_interval: firstAttempt.falseShipRate.interval,
    first_attempt_cost_per_solve: firstAttempt.costPerSolve,
    total_cost_usd: dollarsOf(report.spend),
    valid_instances: counts.valid,
    graded_instances: counts.graded,
    infrastructure_errors: counts.errors,
    unfinished_instances: counts.unfinished,
    gates: report.gates.map(({ gate, runs, caught, refusedRight, costUsd, ms }) => ({
      gate,
      runs,
      caught,
      right_changes_refused: refusedRight,
      cost_usd: costUsd,
      seconds: secondsOf(ms),
    })),
    instances: report.entries.map(instanceAsJson),
    skipped: report.skipped.map(({ id, reason, detail }) => ({ instance_id: id, reason, detail })),
    notes: report.notes,
  };
  const redact = (_key: string, value: unknown) => (typeof value === 'string' ? sanitiser.redact(value) : value);
  return JSON.stringify(json, (key, value: unknown) => redact(key, value) ?? null, 2);
}

function instanceAsJson({ instance, result }: Entry) {
  const { change, request } = instance;
  const graded = result?.status === 'graded' ? result : undefined;
  const attempt = result && 'attempt' in result ? result.attempt : undefined;
  const ending = result && 'attempt' in result ? result.attempt : result;
  const error = errorOf(result);
  return {
    instance_id: instance.id,
    title: instance.title,
    commit: change.kind === 'commit' ? change.commit : null,
    base_commit: instance.parent,
    request_source: request.source,
    issue: request.issue,
    has_canary: instance.validation.canaryChecks.length > 0,
    status: graded?.status ?? (error === undefined ? 'unfinished' : 'error'),
    outcome: ending?.outcome,
    message: error ?? ending?.message,
    shipped: attempt && attempt.outcome === 'SHIPPED',
    resolved: graded && isResolved(graded, graded.attempt.patch),
    cost_usd: result && dollarsOf(spendOf(result)),
    tokens: result && spendOf(result).tokens,
    iterations: attempt?.iterations,
    seconds: attempt && secondsOf(attempt.ms),
    first_attempt: graded && {
      resolved: isResolved(graded, graded.attempt.first.patch),
      cost_usd: dollarsOf(graded.attempt.first.spend),
      tokens: graded.attempt.first.spend.tokens,
      seconds: secondsOf(graded.attempt.first.ms),
    },
  };
}
