/** The iterations and their gates as a Mermaid chart, end to end, without the time between runs. */
import type { State } from '../loop/state.js';
import { dollars, duration } from './figures.js';

const DRAWN_ITERATIONS = 15;

export function timeline({ history }: State): string {
  if (history.length === 0) return '';
  let now = 0;
  const bar = (name: string, ms: number, costUsd: number, style: string) => {
    const start = now;
    now += Math.max(1, Math.round(ms));
    const label = [name, duration(ms), ...(costUsd > 0 ? [dollars(costUsd)] : [])].join(' · ');
    return `  ${label} :${style}, bar${start}, ${start}, ${now}`;
  };

  const lines = history
    .slice(-DRAWN_ITERATIONS)
    .flatMap((each) => [
      `  section Iteration ${each.iteration}`,
      bar('worker', each.duration, each.costUsd, 'active'),
      ...each.gates.map(({ name, passed, duration: ms, costUsd }) =>
        bar(`${passed ? '✓' : '✗'} ${asLabel(name)}`, ms, costUsd, passed ? 'done' : 'crit'),
      ),
    ]);
  const axis = now < 3_600_000 ? '%M:%S' : '%H:%M';
  return ['```mermaid', 'gantt', '  dateFormat x', `  axisFormat ${axis}`, '  todayMarker off', ...lines, '```'].join(
    '\n',
  );
}

/** Most punctuation means something to Mermaid. */
function asLabel(name: string): string {
  return name
    .replace(/[^\p{L}\p{N}./_-]+/gu, ' ')
    .slice(0, 40)
    .trim();
}
