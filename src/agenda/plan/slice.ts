/** Small reads and changes of the plan's slice of the state. */
import type { State } from '../../loop/state.js';
import type { PlanSlice, TrackedItem } from '../slices.js';

export function withPlan(state: State, changes: Partial<PlanSlice>): State {
  return state.plan ? { ...state, plan: { ...state.plan, ...changes } } : state;
}

export function countOpen(state: State): number {
  return state.plan?.items.filter((item) => item.status === 'open').length ?? 0;
}

export function reopen(item: TrackedItem): TrackedItem {
  return { ...item, status: 'open', commit: undefined, isMerged: undefined, reason: undefined };
}
