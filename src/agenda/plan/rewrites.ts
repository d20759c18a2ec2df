/** What becomes of a plan when a person rewrites the branch. An item is done only while the branch has its work. */
import type { Lost, Synced } from '../../loop/ports/workspace.js';
import type { Iteration, State } from '../../loop/state.js';
import { newAllowance } from '../../loop/transitions/allowance.js';
import type { TrackedItem } from '../slices.js';
import { withPlan, countOpen, reopen } from './slice.js';

export function commitsOf({ plan }: State): string[] {
  const done = plan?.items.flatMap(({ status, commit, isMerged }) => (status === 'done' && !isMerged && commit) || []);
  return [...(done ?? []), ...(plan?.current?.ranges.map(({ to }) => to) ?? [])];
}

export function withoutDroppedWork(before: State, after: State, { lost }: Synced, planPath: string | undefined): State {
  if (!after.plan || !lost) return after;
  const state = withoutLostRanges(after, lost);
  // A tick that came with the plan may name a commit of some other branch, which proves nothing.
  const wasRewritten = before.pushed !== null && lost.commits.includes(before.pushed);
  const dropped = wasRewritten ? after.plan.items.filter((item) => isDropped(item, after.history, lost, planPath)) : [];
  return dropped.length > 0 ? withReopened(state, dropped) : state;
}

/** A claim about the current item is void once the branch has lost any of the item's commits. */
function withoutLostRanges(state: State, { commits }: Lost): State {
  const current = state.plan?.current;
  if (!current) return state;
  const ranges = current.ranges.filter(({ to }) => !commits.includes(to));
  const isWhole = ranges.length === current.ranges.length;
  return withPlan(isWhole ? state : { ...state, claim: undefined }, { current: { ...current, ranges } });
}

function isDropped(item: TrackedItem, history: Iteration[], lost: Lost, planPath: string | undefined): boolean {
  if (item.status !== 'done' || item.isMerged || !lost.commits.includes(item.commit ?? '')) return false;
  const iterations = history.filter(({ subject }) => subject === item.title);
  const withChanges = iterations.filter(({ fileChangesCount }) => fileChangesCount > 0);
  const wasRebased = withChanges.length > 0 && withChanges.every((each) => isStillOnBranch(each, lost, planPath));
  return iterations.length > 0 && !wasRebased;
}

/** A rebase gives each commit a new id, and keeps its trailer and its files. */
function isStillOnBranch({ iteration, fileChangesCount }: Iteration, { remaining }: Lost, planPath = ''): boolean {
  const paths = remaining.find((each) => each.iteration === iteration)?.paths ?? [];
  // The commit that ticks an item has the same trailer as the work.
  return paths.length === fileChangesCount && paths.some((path) => nameOf(path) !== nameOf(planPath));
}

function withReopened(state: State, dropped: TrackedItem[]): State {
  const items = state.plan?.items.map((item) => (dropped.includes(item) ? reopen(item) : item));
  const notices = dropped.map(
    ({ title }) => `A force push dropped the work on "${title}", so that item is open again.`,
  );
  const reopened = withPlan({ ...state, notices: [...state.notices, ...notices] }, { items });
  return newAllowance(withPlan(reopened, { allowedItems: countOpen(reopened) }));
}

const nameOf = (path: string) => path.split(/[\\/]/).at(-1);
