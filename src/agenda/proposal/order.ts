import { sortByNeeds } from '../formats/dependencies.js';
import { MAX_PROPOSED_ITEMS, type ProposedItem } from './schema.js';

/** The items, each after those that it needs. A string says what is wrong with them. */
export function inOrder(items: ProposedItem[]): ProposedItem[] | string {
  if (items.length === 0) return 'It has no items.';
  if (items.length > MAX_PROPOSED_ITEMS) return `It has ${items.length} items, and the limit is ${MAX_PROPOSED_ITEMS}.`;

  const byId = new Map(items.map((item) => [item.id, item]));
  const twin = items.find((item) => byId.get(item.id) !== item);
  if (twin) return `Two items have the id "${twin.id}".`;
  for (const { id, after } of items) {
    const unknown = after.find((other) => !byId.has(other));
    if (unknown !== undefined) return `Item "${id}" comes after "${unknown}", which is an unknown id.`;
  }

  const needs = new Map(items.map((item) => [item, item.after.flatMap((id) => byId.get(id) ?? [])]));
  const { order, cycle } = sortByNeeds(needs);
  return cycle ? `Its order is a cycle: ${[...cycle, ...cycle.slice(0, 1)].map(({ id }) => id).join(' → ')}.` : order;
}
