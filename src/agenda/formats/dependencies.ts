/** Puts each item of a plan after the items that it depends on. */
import { UserError } from '../../errors.js';
import { itemsOf, type Entry } from './entries.js';

type LinkedEntry = Entry & { id?: string; dependsOn?: string[] };
type Needs = Map<LinkedEntry, LinkedEntry[]>;

/** Keeps the given order, but moves what an item depends on ahead of it. An id that names no entry is ignored. */
export function inDependencyOrder(entries: LinkedEntry[], path: string): Entry[] {
  const needs = needsOf(entries);
  let sorted = sortByNeeds(needs);
  while (sorted.cycle) {
    breakCycle(sorted.cycle, needs, path);
    sorted = sortByNeeds(needs);
  }

  // The keys of identical items depend on their order, so keys are made last.
  const { order } = sorted;
  const items = itemsOf(order);
  const keys = new Map(order.map((entry, index) => [entry, items[index]?.key]));
  return order.map((entry) => {
    const needed = (needs.get(entry) ?? []).flatMap((other) => keys.get(other) ?? []);
    return needed.length > 0 ? { ...entry, item: { ...entry.item, needs: needed } } : entry;
  });
}

function needsOf(entries: LinkedEntry[]): Needs {
  const byId = new Map<string | undefined, LinkedEntry[]>();
  for (const entry of entries) byId.set(entry.id, [...(byId.get(entry.id) ?? []), entry]);

  const places = new Map(entries.map((entry, index) => [entry, index]));
  const byPlace = (a: LinkedEntry, b: LinkedEntry) => (places.get(a) ?? 0) - (places.get(b) ?? 0);
  const neededBy = ({ dependsOn }: LinkedEntry) => [...new Set(dependsOn)].flatMap((id) => byId.get(id) ?? []);
  return new Map(entries.map((entry) => [entry, neededBy(entry).sort(byPlace)]));
}

/** Stops at the first cycle, in which each entry depends on the next and the last on the first. */
export function sortByNeeds<Item>(needs: Map<Item, Item[]>): { order: Item[]; cycle?: Item[] } {
  const placed = new Set<Item>();
  const waiting: Item[] = [];

  function place(entries: Iterable<Item>): Item[] | undefined {
    for (const entry of entries) {
      if (placed.has(entry)) continue;
      if (waiting.includes(entry)) return waiting.slice(waiting.indexOf(entry));
      waiting.push(entry);
      const cycle = place(needs.get(entry) ?? []);
      if (cycle) return cycle;
      waiting.pop();
      placed.add(entry);
    }
    return undefined;
  }

  const cycle = place(needs.keys());
  return { order: [...placed], cycle };
}

/** A finished item waits for nothing, so a cycle through one is harmless. */
function breakCycle(cycle: LinkedEntry[], needs: Needs, path: string): void {
  const finished = cycle.find(({ item }) => item.status === 'done');
  if (!finished) {
    const names = cycle.map(({ id, item }) => id ?? item.title);
    throw new UserError(
      `${path}: the dependencies form a cycle: ${[...names, names[0]].join(' → ')}. Remove one of them.`,
    );
  }
  const next = cycle[cycle.indexOf(finished) + 1] ?? cycle[0];
  const others = (needs.get(finished) ?? []).filter((entry) => entry !== next);
  needs.set(finished, others);
}
