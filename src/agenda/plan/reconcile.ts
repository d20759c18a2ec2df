/** Merges a plan as it is now written with what the state knows of its items. */
import { digest } from '../../loop/digest.js';
import type { State } from '../../loop/state.js';
import type { Plan, PlanItem } from '../formats/format.js';
import type { PlanSlice, TrackedItem } from '../slices.js';
import { reopen } from './slice.js';

const NO_PLAN: PlanSlice = { items: [], allowedItems: 0, discussion: '', doubtTicks: false };

export function discussionOf({ request }: State): string {
  const said = request?.pieces.filter((each) => each.kind !== 'body' && each.kind !== 'title') ?? [];
  return said.length > 0 ? digest(said.map((each) => each.digest)) : '';
}

/** Takes in the plan as people have left it. An item keeps its status unless its own words or tick changed. */
export function reconcile(state: State, { items: all, leftOut, criteria }: Plan, adopt = withPartsNoted): State {
  const plan = state.plan ?? { ...NO_PLAN, discussion: discussionOf(state) };
  const known = new Map(plan.items.map((item) => [item.key, item]));
  // In an issue, the steps of an item that Ralph has done stay unticked, and must not become items.
  const found = all.filter(({ key, partOf = '' }) => known.has(key) || known.get(partOf)?.commit === undefined);
  const keys = new Set(found.flatMap(({ key, parts = [] }) => [key, ...parts]));
  const gone = plan.items.filter(({ key }) => !keys.has(key));

  const items = found.map((item): TrackedItem => {
    const { key, title, text, context, doneSteps, needs, status, commit, reason } = item;
    const words = { key, title, text, context, doneSteps, needs };
    const old = known.get(key);
    if (old?.written === status) return { ...old, ...words };
    if (old?.status === status) return { ...old, ...words, written: status };
    const seen = { ...words, status, commit, reason, written: status };
    if (status === 'open') return old ? seen : adopt(seen, item.parts?.map((part) => known.get(part)) ?? []);
    if (plan.doubtTicks) return old ? { ...old, written: status } : reopen(seen);
    return !old && gone.some((each) => carriesNoteOf(each, item)) ? reopen(seen) : seen;
  });

  // The commits made for a step belong to the task that now holds it.
  const successor =
    plan.current && found.find(({ key, parts }) => !known.has(key) && parts?.includes(plan.current?.key ?? ''));
  const current = plan.current && { ...plan.current, key: successor?.key ?? plan.current.key };
  const stillOpen = items.some((item) => item.key === current?.key && item.status === 'open');
  const claimStands = current ? stillOpen && !successor : !items.some((item) => item.status === 'open');
  return {
    ...state,
    claim: claimStands ? state.claim : undefined,
    plan: { ...plan, items, leftOut, criteria, current: stillOpen ? current : undefined, doubtTicks: false },
  };
}

/** A stored state may know each step of a task as an item, and have done some that the plan has no tick for. */
function withPartsNoted(item: TrackedItem, parts: (TrackedItem | undefined)[]): TrackedItem {
  const unticked = parts.flatMap((part) => (part?.status === 'done' && part.written !== 'done' ? part.title : []));
  return unticked.length > 0 ? { ...item, formerItems: unticked } : item;
}

/** Ralph writes no ticks into an issue, so a task there is done if the state has all its steps as done. */
export function withProgressOfParts(item: TrackedItem, parts: (TrackedItem | undefined)[]): TrackedItem {
  const last = parts.findLast((part) => part?.written !== 'done');
  const isDone = last && parts.every((part) => part?.status === 'done');
  return isDone
    ? { ...item, status: 'done', commit: last.commit, isMerged: last.isMerged }
    : withPartsNoted(item, parts);
}

/** Whether `item` is `old` reworded: it still has the tick and the note that Ralph wrote for the old wording. */
function carriesNoteOf(old: TrackedItem, item: PlanItem): boolean {
  if (old.status !== item.status) return false;
  return item.commit === undefined ? old.status === 'skipped' : (old.commit?.startsWith(item.commit) ?? false);
}
