/** A state as a terminal shows it: the live line, the table of iterations and the outcome. */
import type { Iteration, State, Status } from '../../loop/state.js';
import { displayOf } from '../../report/activity.js';
import { cost, partCost, tally, totalsOf } from '../../report/totals.js';
import { counted, duration, short } from '../../text/figures.js';
import { clip } from '../../text/shorten.js';
import { tableLines } from './table.js';
import type { Palette, Terminal } from './terminal.js';

export const EXIT_CODES: Record<Status, number> = {
  SHIPPED: 0,
  NO_CHANGE: 0,
  SKIPPED: 0,
  ERROR: 1,
  MAX_ITERATIONS: 2,
  BUDGET: 2,
  STALLED: 2,
  PAUSED: 2,
  BLOCKED: 3,
  STOPPED: 130,
};

export function liveLine({ iteration, callOpen, run, spend }: State, now: number): string {
  const isAtWork = run.activity === 'working' && callOpen;
  const current = Math.max(1, isAtWork ? iteration + 1 : iteration);
  const seconds = Math.max(0, Math.floor((now - run.startedAt) / 1000));
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
  const phase = run.halt ? 'saving' : displayOf(run.activity).phase;
  return [`iteration ${current}`, phase, clock, `cost ${cost(spend)}`].join(' · ');
}

export function historyTable(state: State, terminal: Terminal): string[] {
  const titles = ['#', 'Commit', 'Files', 'Time', 'Cost', 'Gates', 'Work'];
  const rows = state.history.map((each) => rowOf(each, state));
  return rows.length > 0 ? tableLines(titles, rows, terminal) : [];
}

function rowOf(each: Iteration, { spend }: State): string[] {
  const files = each.fileChangesCount;
  const { ms, costUsd } = totalsOf(each);
  // An imported iteration has no commit, and no record of what it cost.
  const price = each.commit || costUsd ? partCost(costUsd, spend) : '-';
  return [
    String(each.iteration),
    each.commit && files > 0 ? short(each.commit) : '-',
    String(files),
    duration(ms),
    price,
    gatesOf(each),
    [each.subject, each.summary].filter(Boolean).join(': '),
  ];
}

function gatesOf({ gates }: Iteration): string {
  // A gate that ran again in a later run counts as it ended then.
  const latest = [...new Map(gates.map((gate) => [gate.name, gate])).values()];
  const refusal = latest.findLast((gate) => !gate.passed);
  if (refusal) return `${clip(refusal.name, 16)} failed`;
  return latest.length > 0 ? `${latest.length} passed` : '-';
}

function coloured(status: Status, { bold, green, red, yellow }: Palette): string {
  if (EXIT_CODES[status] === 0) return bold(green(status));
  return bold(status === 'ERROR' ? red(status) : yellow(status));
}

/** `unfinished` is what to say while the run has no outcome. */
export function outcomeLines(state: State, { sanitiser, palette }: Terminal, unfinished = ''): string[] {
  const { outcome } = state.run;
  const items = state.agenda === 'plan' ? (state.plan?.items ?? []) : [];
  return [
    outcome ? `${coloured(outcome.status, palette)}: ${sanitiser.logLine(outcome.message)}` : unfinished,
    ...(items.length > 0 ? [`Plan: ${tally(items)}`] : []),
    `${state.branch} · ${counted(state.iteration, 'iteration')} · cost ${cost(state.spend)}`,
  ];
}
