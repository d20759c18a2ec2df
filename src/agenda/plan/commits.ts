/** Which commits belong to the current item, and what becomes of the plan when they are lost. */
import type { Reading } from '../../loop/ports/source.js';
import type { State } from '../../loop/state.js';
import { withPlan } from './slice.js';

/** `rewritten`: the push replaced the item's latest commit, and did not add to it. */
export function followHead(before: State, state: State, rewritten: boolean): State {
  const current = state.plan?.current;
  const [from, to] = [before.head?.commit, state.head?.commit];
  if (!current || !from || !to || from === to) return state;

  const last = current.ranges.at(-1);
  if (last?.to === from) {
    return withPlan(state, { current: { ...current, ranges: current.ranges.with(-1, { ...last, to }) } });
  }
  return rewritten ? state : withPlan(state, { current: { ...current, ranges: [...current.ranges, { from, to }] } });
}

/** The unpushed commits were folded into one, which replaces them in the current item's ranges. */
export function followFold(state: State, [parent, ...merged]: string[]): State {
  const { plan, head } = state;
  if (!plan?.current || !head || !parent) return state;
  const pushed = plan.fallback ? plan.fallback.current : plan.current;
  const earlier = pushed?.key === plan.current.key ? pushed.ranges : [];
  // With no fallback, the folded commits are a merge of other people's commits, or work recovered from an earlier run.
  const holdsWork = parent !== head.commit && (plan.fallback !== undefined || merged.length === 0);
  const ranges = holdsWork ? [...earlier, { from: parent, to: head.commit }] : earlier;
  return withPlan(state, { current: { ...plan.current, ranges } });
}

/** GitHub has made the pushed commits anew, under other ids. */
export function followSigning(state: State, replaced: Record<string, string> | undefined): State {
  const current = state.plan?.current;
  if (!current || !replaced) return state;
  const ranges = current.ranges.map(({ from, to }) => ({ from: replaced[from] ?? from, to: replaced[to] ?? to }));
  return withPlan(state, { current: { ...current, ranges } });
}

/** What a new commit does to the plan holds only once that commit is pushed. */
export function withFallback(before: State, state: State): State {
  if (!before.plan || before.head?.commit === state.head?.commit) return state;
  const { items, current, fallback } = before.plan;
  return withPlan(state, { fallback: fallback ?? { items, current } });
}

export function withoutFallback(state: State): State {
  return withPlan(state, { fallback: undefined });
}

/** Undoes the plan's progress where it depends on commits that this run will not find. */
export function withoutLostCommits(before: State, state: State, { remoteHead }: Reading): State {
  if (state.branch !== before.branch) {
    const items = state.plan?.items.map((item) => (item.status === 'done' ? { ...item, isMerged: true } : item));
    return withPlan(state, { items, current: undefined, fallback: undefined });
  }

  const fallback = state.plan?.fallback;
  if (!fallback || before.run.checkout !== 'none') return state;
  const arrived = remoteHead === before.head?.commit;
  return withoutFallback(arrived ? state : withPlan(state, { items: fallback.items, current: fallback.current }));
}
