/** What all formats share: keys, the size limit, and that a plan without items is a mistake. */
import { createHash } from 'node:crypto';
import { UserError } from '../../errors.js';
import { assertReadable } from '../../text/plain-text.js';
import { clip, oneLine } from '../../text/shorten.js';
import type { Mark, Plan, PlanFormat, PlanItem } from './format.js';

const MAX_PLAN_CHARACTERS = 200_000;
const KEY_LENGTH = 12;

/** An item as a format finds it. */
export interface Entry {
  item: Omit<PlanItem, 'key'>;
  /** The words that the key is made of, where the text holds more than those. */
  identity?: string;
  /** The whole plan, with this item marked. */
  marked(mark: Mark): string;
}

/** What a format finds in a text. */
export interface Found extends Partial<Omit<Plan, 'items'>> {
  entries: Entry[];
}

export function keyOf(identity: string): string {
  return createHash('sha256').update(identity.normalize().replace(/\s+/g, ' ')).digest('hex').slice(0, KEY_LENGTH);
}

export function planOf({ entries, leftOut = [], criteria = [] }: Found): Plan {
  return { items: itemsOf(entries), leftOut, criteria };
}

/** One key for each text. Texts that are the same are numbered from the second on. */
export function keysOf(identities: string[]): string[] {
  const seen = new Map<string, number>();
  return identities.map(keyOf).map((hash) => {
    const count = (seen.get(hash) ?? 0) + 1;
    seen.set(hash, count);
    return count === 1 ? hash : `${hash}-${count}`;
  });
}

export function itemsOf(entries: Entry[]): PlanItem[] {
  const keys = keysOf(entries.map(({ item, identity = item.text }) => identity));
  return entries.map(({ item }, index) => ({ key: keys[index] ?? '', ...item }));
}

/** A format's `read` and `mark`, given how it finds its entries and what to tell someone whose plan has none. */
export function fromEntries(
  find: (text: string, path: string) => Found,
  howToAddOne: string,
  maxCharacters = MAX_PLAN_CHARACTERS,
): Pick<PlanFormat, 'read' | 'mark'> {
  return {
    read(text, path) {
      assertReadable(text, path, maxCharacters);
      const plan = planOf(find(text, path));
      if (plan.items.length > 0) return plan;
      const [first] = plan.leftOut;
      const why = first ? ` "${clip(oneLine(first.title), 100)}" is left out, as ${first.reason}.` : '';
      throw new UserError(`${path}:1: the plan has no items.${why} ${howToAddOne}`);
    },

    mark(text, key, mark) {
      const { entries } = find(text, 'the plan');
      const entry = entries[itemsOf(entries).findIndex((item) => item.key === key)];
      if (!entry) throw new Error(`The plan has no item with the key ${key}.`);
      return entry.marked(mark);
    },
  };
}
