/** What the `task` and `memory` commands share. */
import { randomBytes } from 'node:crypto';
import { InvalidArgumentError, Option } from 'commander';
import type { HatNotes } from '../../agenda/hats/notes.js';

/** One call of `ralph tools`. A command changes `notes` in place. */
export interface ToolCall {
  notes: HatNotes;
  now: Date;
  print: (text: string) => void;
}

export interface Formatted {
  format: 'table' | 'json' | 'quiet' | 'markdown';
}

export function formatOption(usual: Formatted['format'] = 'table'): Option {
  return new Option('--format <format>').choices(['table', 'json', 'quiet', 'markdown']).default(usual);
}

export function formatted<Item extends { id: string }>(
  items: Item | Item[],
  { format }: Formatted,
  asText: string,
): string {
  if (format === 'json') return JSON.stringify(items);
  const list: Item[] = Array.isArray(items) ? items : [items];
  return format === 'quiet' ? list.map(({ id }) => id).join('\n') : asText;
}

export function newId(prefix: string, now: Date, taken: { id: string }[]): string {
  const id = `${prefix}-${Math.floor(now.getTime() / 1000)}-${randomBytes(2).toString('hex')}`;
  return taken.some((each) => each.id === id) ? newId(prefix, now, taken) : id;
}

export function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

export function commaList(text: string): string[] {
  return text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);
}

export function isWithinDays(date: string | undefined, days: number | undefined, now: Date): boolean {
  return days === undefined || (date !== undefined && now.getTime() - Date.parse(date) <= days * 86_400_000);
}
