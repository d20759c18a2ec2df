import { clip, oneLine } from '../../text/shorten.js';
import type { Terminal } from './terminal.js';

const MIN_LAST_COLUMN_WIDTH = 20;
const WIDTH_WHEN_PIPED = 120;

/** Aligned columns, of which the last is shortened to fit the screen. */
export function tableLines(titles: string[], cells: string[][], { sanitiser, palette }: Terminal): string[] {
  const rows = [titles, ...cells.map((row) => row.map((cell) => oneLine(sanitiser.logLine(cell))))];
  const widths = titles.slice(0, -1).map((_title, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));

  return rows.map((row, index) => {
    const figures = widths.map((width, column) => `${(row[column] ?? '').padEnd(width)}  `).join('');
    const room = Math.max(MIN_LAST_COLUMN_WIDTH, (process.stdout.columns || WIDTH_WHEN_PIPED) - figures.length - 1);
    const line = (figures + clip(row.at(-1) ?? '', room)).trimEnd();
    return index === 0 ? palette.dim(line) : line;
  });
}
