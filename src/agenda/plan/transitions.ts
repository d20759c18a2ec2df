/** How events move a plan along. The state decides what is done; the plan's own ticks only show it. */
import { CHECKS_GATE } from '../../loop/gates/checks.js';
import type { State } from '../../loop/state.js';
import type { Transition } from '../agenda.js';
import type { TrackedItem } from '../slices.js';
import { followFold, followHead, followSigning, withFallback, withoutFallback, withoutLostCommits } from './commits.js';
import { currentItem, itemsBeingJudged, keepsFailingTest, reasonToGiveUp, TEST_IS_KEPT } from './current-item.js';
import { withDependentsSettled } from './dependents.js';
import { planFileOf, withFileEdits, withRequestEdits } from './edits.js';
import { withoutDroppedWork } from './rewrites.js';
import { withPlan } from './slice.js';
import { itemAfterRedChecks, itemBeforeGates } from './test-first.js';

export function applyToPlan(transition: Transition): State {
  return withDependentsSettled(advanced(transition));
}

function advanced({ before, after, event, config }: Transition): State {
  const file = planFileOf(after, config);
  switch (event.type) {
    case 'read': {
      const state = withoutLostCommits(before, after, event.reading);
      return state.run.halt ? state : withRequestEdits(before, state, file === undefined);
    }
    case 'synced': {
      const state = withoutDroppedWork(before, after, event.synced, file);
      return file === undefined || state.conflict ? state : withFileEdits(state, file, event.agendaFile);
    }
    case 'began':
      if (event.effect.kind !== 'work') return after;
      return after.conflict ? withPlan(after, { doubtTicks: file !== undefined }) : pickItem(after);
    case 'worked':
      return event.assignment.aside ? after : withGatesDeferred(countAttempt(after), itemBeforeGates, after.claim);
    case 'refused':
      return event.gate === CHECKS_GATE ? withGatesDeferred(after, itemAfterRedChecks, before.claim) : after;
    case 'committed':
      return before.conflict ? after : withFallback(before, followHead(before, after, false));
    case 'pushed':
      if (event.pushed.kind === 'folded') return followFold(after, event.pushed.parents);
      return event.pushed.kind === 'pushed'
        ? withoutFallback(followSigning(after, event.pushed.replaced))
        : followHead(before, after, true);
    case 'passed':
      return before.claim === 'complete' ? close(after, { status: 'done', commit: after.head?.commit }) : after;
    case 'chore-done':
      return withFallback(before, event.chore === 'revert' ? skip(after) : markWritten(after));
    default:
      return after;
  }
}

function pickItem(state: State): State {
  const item = state.plan?.items.find((each) => each.status === 'open');
  if (state.plan?.current || !item) return state;
  return withPlan(state, { current: { key: item.key, attempts: 0, ranges: [] } });
}

/** A question about one item skips that item, and does not hold up the rest. */
function countAttempt(state: State): State {
  const current = state.plan?.current;
  if (!current) return state;
  const attempt = { ...current, attempts: current.attempts + 1, question: state.question };
  return withPlan({ ...state, question: undefined }, { current: attempt });
}

/** Moves on to the next item without the gates, since the checks cannot pass while a test is meant to fail. */
function withGatesDeferred(state: State, nextAfter: typeof itemBeforeGates, claim: State['claim']): State {
  const { plan } = state;
  const item = currentItem(state);
  const next = plan && item && nextAfter(item, plan);
  if (!plan?.current || !next) return state;
  const { key, held = [], ranges } = plan.current;
  const current = claim === 'complete' ? { key: next.key, attempts: 0, ranges, held: [...held, key] } : plan.current;
  return withPlan(
    { ...state, claim: undefined, feedback: claim === 'complete' ? undefined : state.feedback },
    { current },
  );
}

function skip(state: State): State {
  return close(state, { status: 'skipped', reason: keepsFailingTest(state) ? TEST_IS_KEPT : reasonToGiveUp(state) });
}

function markWritten(state: State): State {
  return withPlan(state, { items: state.plan?.items.map((item) => ({ ...item, written: item.status })) });
}

function close(state: State, result: Pick<TrackedItem, 'status' | 'commit' | 'reason'>): State {
  const closing = itemsBeingJudged(state);
  const items = state.plan?.items.map((item) => (closing.includes(item) ? { ...item, ...result } : item));
  return withPlan({ ...state, feedback: undefined, escalated: false }, { items, current: undefined });
}
