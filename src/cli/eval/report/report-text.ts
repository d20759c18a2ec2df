/** The report as a terminal shows it. */
import { ROLES } from '../../../loop/roles/index.js';
import { Judge } from '../../../loop/roles/names.js';
import { cost, isCostUnknown, partCost } from '../../../report/totals.js';
import { counted, dollars, duration } from '../../../text/figures.js';
import type { Sanitiser } from '../../../text/sanitiser.js';
import { clip, oneLine } from '../../../text/shorten.js';
import type { Entry, InstanceRequest } from '../instance.js';
import { skipLines } from '../instances/skip-reasons.js';
import type { Report } from './report.js';
import { errorOf, isResolved, spendOf, type Rate, type Score } from './scores.js';

const MAX_CELL_CHARS = 60;
const NOTHING = '-';

export function reportAsText(report: Report, sanitiser: Sanitiser): string {
  const { entries, skipped, notes } = report;
  const table = (rows: string[][]) =>
    aligned(rows.map((row) => row.map((cell) => clip(oneLine(sanitiser.logLine(cell)), MAX_CELL_CHARS))));
  const sections = [
    entries.length > 0 ? table(report.isDryRun ? validRows(entries) : instanceRows(entries)) : [],
    report.isDryRun ? [] : table(scoreRows(report)),
    report.gates.length > 0 ? table(gateRows(report)) : [],
    errorLines(entries),
    skipped.length > 0 ? ['Skipped:', ...skipLines(skipped)] : [],
    [totalsLine(report), ...notes],
  ];
  return sanitiser.logLine(sections.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n'));
}

function aligned(rows: string[][]): string[] {
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join('  ')
      .trimEnd(),
  );
}

function sourceOf({ source, issue }: InstanceRequest): string {
  return issue === undefined ? source.replace('_', ' ') : `issue #${issue}`;
}

function validRows(entries: Entry[]): string[][] {
  const rows = entries.map(({ instance }) => [instance.id, sourceOf(instance.request), instance.title]);
  return [['Instance', 'Request', 'Title'], ...rows];
}

function instanceRows(entries: Entry[]): string[][] {
  const rows = entries.map(({ instance, result }) => {
    const spend = result && spendOf(result);
    const price = spend ? partCost(spend.costUsd, spend) : NOTHING;
    const named = [instance.id, sourceOf(instance.request)];
    if (result?.status !== 'graded') {
      return [...named, errorOf(result) === undefined ? 'unfinished' : 'error', NOTHING, NOTHING, NOTHING, price];
    }
    const { outcome, patch, first, iterations, ms } = result.attempt;
    const verdicts = [patch, first.patch].map((each) => (isResolved(result, each) ? 'yes' : 'no'));
    return [...named, outcome, ...verdicts, String(iterations), price, duration(ms)];
  });
  return [['Instance', 'Request', 'Outcome', 'Resolved', 'At first', 'Iterations', 'Cost', 'Time'], ...rows];
}

function scoreRows({ loop, firstAttempt }: Report): string[][] {
  const row = (title: string, cell: (score: Score) => string) => [title, cell(loop), cell(firstAttempt)];
  return [
    ['', 'Ralph (95% interval)', 'First attempt alone'],
    row('Solve rate', ({ solveRate }) => rateText(solveRate)),
    row('False-ship rate', ({ falseShipRate }) => rateText(falseShipRate)),
    row('Right changes refused', ({ refusedRate }) => rateText(refusedRate)),
    row('Cost per solve', ({ costPerSolve, spend }) => {
      if (isCostUnknown(spend)) return 'unknown';
      return costPerSolve === null ? NOTHING : dollars(costPerSolve);
    }),
  ];
}

function rateText({ count, of, value, interval }: Rate): string {
  if (value === null || interval === null) return NOTHING;
  const percent = (share: number) => `${Math.round(share * 100)}%`;
  return `${percent(value)} (${interval.map(percent).join(' to ')}), ${count} of ${of}`;
}

function gateRows({ gates, loop }: Report): string[][] {
  const callsModel = (gate: string) => Judge.options.some((role) => ROLES[role].gate === gate);
  const rows = gates.map(({ gate, runs, caught, refusedRight, costUsd, ms }) => [
    gate,
    ...[runs, caught, refusedRight].map(String),
    callsModel(gate) ? partCost(costUsd, loop.spend) : dollars(costUsd),
    duration(ms),
  ]);
  return [['Gate', 'Runs', 'Wrong changes caught', 'Right changes refused', 'Cost', 'Time'], ...rows];
}

function errorLines(entries: Entry[]): string[] {
  const lines = entries.flatMap(({ instance, result }) => {
    const error = errorOf(result);
    return error === undefined ? [] : `${oneLine(instance.id)}: ${error.trim()}`.split('\n');
  });
  return lines.length > 0 ? ['Infrastructure errors:', ...lines.map((line) => `  ${line}`)] : [];
}

function totalsLine({ counts, model, spend, isDryRun }: Report): string {
  const valid = counted(counts.valid, 'valid instance');
  if (isDryRun) return `${valid}. No model was called.`;
  const parts = [
    `${counts.graded} graded`,
    counted(counts.errors, 'infrastructure error'),
    `${counts.unfinished} unfinished`,
  ];
  return `${model} · ${valid}: ${parts.join(', ')} · cost ${cost(spend)}`;
}
