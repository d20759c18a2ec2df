/** What the result of a push changes. */
import type { EventOf } from '../events.js';
import type { PushOf } from '../ports/workspace.js';
import { withLastIteration, withRun, type State } from '../state.js';
import { withIterationAtHead, withLanded } from './branch.js';
import { halted } from './halted.js';
import { folded, held } from './refused-push.js';

const MAX_REJECTED_PUSHES = 5;

export function pushed(before: State, { pushed, landed, summary }: EventOf<'pushed'>): State {
  const state = summary ? withLastIteration(before, () => ({ summary })) : before;
  if (pushed.kind === 'pushed') return accepted(withLanded(state, landed), pushed);
  if (pushed.kind === 'held') return held(state, pushed);
  // A fold that takes files out is not counted as a rejection: the files run out, so such folds cannot go on for ever.
  if (pushed.kind === 'folded' && pushed.takenOut.length > 0) {
    return withIterationAtHead(state, folded(state, pushed));
  }

  const rejected = withRun(state, { rejectedPushes: state.run.rejectedPushes + 1 });
  if (rejected.run.rejectedPushes >= MAX_REJECTED_PUSHES) {
    const message = `The push to ${state.branch} was rejected ${MAX_REJECTED_PUSHES} times in a row. Run Ralph again once nothing else is pushing to it.`;
    return halted(rejected, { outcome: { status: 'ERROR', message }, cannotSave: true });
  }
  switch (pushed.kind) {
    case 'behind':
      return withRun(rejected, { checkout: 'behind' });
    case 'outdated':
      return withRun(rejected, { checkout: 'behind', mustMerge: true });
    case 'folded':
      return withIterationAtHead(state, { ...rejected, head: pushed.head });
    case 'unmerged':
      return withRun({ ...rejected, head: pushed.head, conflict: undefined }, { unmerged: true, checkout: 'stale' });
    case 'withheld': {
      const replaced = new Set(pushed.withheld.map((each) => each.path));
      const withheld = [...state.withheld.filter((each) => !replaced.has(each.path)), ...pushed.withheld];
      return withIterationAtHead(state, { ...rejected, head: pushed.head, withheld });
    }
  }
}

function accepted(state: State, { head, remoteHead, replaced }: PushOf<'pushed'>): State {
  const history = state.history.map((each) => ({ ...each, commit: replaced?.[each.commit ?? ''] ?? each.commit }));
  const saved = { ...state, head: head ?? state.head, pushed: remoteHead, history };
  return withRun(saved, { rejectedPushes: 0, heldPush: undefined });
}
