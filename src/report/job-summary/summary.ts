/** The job summary. */
import type { Config } from '../../config/config.js';
import { addDollars } from '../../loop/spend/spend.js';
import type { Iteration, State } from '../../loop/state.js';
import { dollars, duration, short } from '../../text/figures.js';
import { code, inline, table } from '../../text/markdown.js';
import { clip } from '../../text/shorten.js';
import { footer, statusSections, type RunFacts } from '../comments/status-comment.js';
import { fitted, gateResults } from '../sections.js';
import { partCost, remarksOn, totalsOf } from '../totals.js';
import { timeline } from './timeline.js';

/** GitHub drops a summary of more than a mebibyte. */
const MAX_JOB_SUMMARY_CHARS = 300_000;
const LISTED_ITERATIONS = 100;

export function jobSummary(state: State, config: Config, facts: RunFacts): string {
  const rows = state.history.slice(-LISTED_ITERATIONS).map((each) => rowOf(each, state));
  const history = rows.length > 0 && table(['Iteration', 'Work', 'Commit', 'Gates', 'Time', 'Cost'], rows);
  const link = state.pullRequest && `[Open the pull request](${state.pullRequest.url})`;
  const sections = [
    ...statusSections(state, config, facts),
    footer(state, facts),
    link,
    ...gateResults(state, config),
    history && '#### Timeline',
    timeline(state),
    history,
    history && unlistedSpend(state),
  ];
  return `${fitted(sections, MAX_JOB_SUMMARY_CHARS)}\n`;
}

function rowOf(each: Iteration, { spend }: State): string[] {
  const { iteration, subject, summary, commit, gates } = each;
  const { ms, costUsd } = totalsOf(each);
  return [
    String(iteration),
    inline(clip([subject, summary].filter(Boolean).join(': '), 200)),
    short(commit ?? ''),
    gates.map((gate) => `${gate.passed ? '✓' : '✗'} ${code(clip(gate.name, 40))}${remarksOn(gate)}`).join(' '),
    duration(ms),
    partCost(costUsd, spend),
  ];
}

function unlistedSpend({ history, spend }: State): string {
  const listed = history.slice(-LISTED_ITERATIONS).map((each) => totalsOf(each).costUsd);
  const rest = addDollars(spend.costUsd, -addDollars(...listed));
  return rest > 0 ? `Another ${dollars(rest)} went on calls that gave no result, or on iterations not listed.` : '';
}
