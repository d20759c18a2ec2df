/** An item is skipped while an item that it depends on is skipped. */
import type { State } from '../../loop/state.js';
import { clip } from '../../text/shorten.js';
import type { TrackedItem } from '../slices.js';
import { withPlan } from './slice.js';

const WAITS = 'It depends on an item that was skipped';

export function withDependentsSettled(state: State): State {
  const { plan } = state;
  if (!plan?.items.some(({ needs }) => needs)) return state;

  // What an item needs comes before it, so one pass reaches the end of every chain.
  const skipped = new Map<string, TrackedItem>();
  const items = plan.items.map((item) => {
    const cause = item.needs?.map((key) => skipped.get(key)).find(Boolean);
    const settled = item.key === plan.current?.key ? item : following(item, cause);
    if (settled.status === 'skipped') skipped.set(item.key, item);
    return settled;
  });
  return withPlan(state, { items });
}

function following(item: TrackedItem, cause: TrackedItem | undefined): TrackedItem {
  if (cause && item.status === 'open') {
    return { ...item, status: 'skipped', reason: `${WAITS}: ${clip(cause.title, 200)}` };
  }
  const waitedForIt = !cause && item.status === 'skipped' && item.reason?.startsWith(WAITS);
  return waitedForIt ? { ...item, status: 'open', reason: undefined } : item;
}
