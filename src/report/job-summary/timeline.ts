/** The iterations and their gates as a Mermaid chart, end to end, without the time between runs. */
import { ROLES } from '../../loop/roles/index.js';
import type { Iteration, State } from '../../loop/state.js';
import { dollars, duration } from '../../text/figures.js';
import { fence } from '../../text/markdown.js';
import { remarksOn } from '../totals.js';

const DRAWN_ITERATIONS = 15;

interface Bar {
  name: string;
  ms: number;
  costUsd: number;
  style: 'active' | 'done' | 'crit';
}

export function timeline({ history }: State): string {
  if (history.length === 0) return '';
  let now = 0;
  function draw({ name, ms, costUsd, style }: Bar): string {
    const start = now;
    now += Math.max(1, Math.round(ms));
    const label = [name, duration(ms), ...(costUsd > 0 ? [dollars(costUsd)] : [])].join(' · ');
    return `  ${label} :${style}, bar${start}, ${asLocalTime(start)}, ${asLocalTime(now)}`;
  }

  const lines = history
    .slice(-DRAWN_ITERATIONS)
    .flatMap((each) => [`  section Iteration ${each.iteration}`, ...barsOf(each).map(draw)]);
  const axis = now < 3_600_000 ? '%M:%S' : '%H:%M';
  const head = ['gantt', '  dateFormat YYYY-MM-DD HH:mm:ss.SSS', `  axisFormat ${axis}`, '  todayMarker off'];
  return fence([...head, ...lines].join('\n'), 'mermaid');
}

function barsOf({ duration: worked, costUsd, gates, baseMs }: Iteration): Bar[] {
  const bars = gates.map((gate): Bar => ({
    name: `${gate.passed ? '✓' : '✗'} ${asLabel(gate.name)}${remarksOn(gate)}`,
    ms: gate.duration,
    costUsd: gate.costUsd,
    style: gate.passed ? 'done' : 'crit',
  }));
  if (baseMs !== undefined) {
    const review = gates.findIndex(({ name }) => name === ROLES.reviewer.gate);
    bars.splice(review < 0 ? bars.length : review, 0, { name: 'on the base', ms: baseMs, costUsd: 0, style: 'done' });
  }
  return [{ name: 'worker', ms: worked, costUsd, style: 'active' }, ...bars];
}

/** Mermaid draws in the reader's time zone, so only a time without a zone starts the axis at zero for everyone. */
function asLocalTime(ms: number): string {
  return new Date(Date.UTC(2000, 0, 1) + ms).toISOString().replace('T', ' ').replace('Z', '');
}

/** Mermaid reads most punctuation as syntax, so a label keeps none of that. */
function asLabel(name: string): string {
  return name
    .replace(/[^\p{L}\p{N}./_-]+/gu, ' ')
    .slice(0, 40)
    .trim();
}
