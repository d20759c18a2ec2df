/** What a sync or a commit changes. Git decides what the head is, and the state follows it. */
import { agendaOf, withSlicesCleared } from '../../agenda/index.js';
import type { EventOf } from '../events.js';
import type { Committed } from '../ports/workspace.js';
import { hasCommits, isEmpty, withLastIteration, withRun, type State } from '../state.js';
import { withRefusalAnswered } from './refused-push.js';
import { countStall } from './stalls.js';

export function synced(before: State, { synced, landed }: EventOf<'synced'>): State {
  const { head, remoteHead, found, conflict } = synced;
  const counted = agendaOf(before).ignoresIterationTrailers ? before : withIterationAtLeast(before, synced.iteration);
  const hasMergedBase = conflict?.merging !== undefined || head.commit !== found;
  const conflictsWithBase = before.run.conflictsWithBase && !hasMergedBase;
  const state = withRun(
    { ...withLanded(counted, landed), head, pushed: remoteHead, conflict },
    { checkout: 'current', prepared: false, mustMerge: undefined, conflictsWithBase },
  );

  if (found === null && hasCommits(before.head) && !hasCommits(head)) return withoutProgress(state);

  const known = found === null || found === before.pushed || found === before.head?.commit;
  if (known) return state;
  // Someone else's commit may be the fix, the answer or the withheld patch, so the gates get to see it.
  const moved = { ...state, question: undefined, stalls: 0 };
  const toGates = agendaOf(state).judgesOthersCommits && !state.run.newRequest && !isEmpty(head);
  return toGates ? { ...moved, claim: 'complete' } : moved;
}

/** The branch's trailers may show iterations that the state has lost. A new request is not charged for those. */
function withIterationAtLeast(state: State, onBranch: number): State {
  const iteration = Math.max(state.iteration, onBranch);
  const allowance = state.run.newRequest ? { ...state.allowance, from: iteration } : state.allowance;
  return { ...state, iteration, allowance };
}

/** Stops listing the withheld and uncommitted paths that have reached the branch. */
export function withLanded(state: State, paths: string[]): State {
  const isMissing = ({ path }: { path: string }) => !paths.includes(path);
  return { ...state, withheld: state.withheld.filter(isMissing), uncommitted: state.uncommitted?.filter(isMissing) };
}

/** The branch is gone, so what was claimed and said about it is dropped. The next read starts the agenda again. */
function withoutProgress(state: State): State {
  const blank: State = {
    ...withSlicesCleared(state),
    claim: undefined,
    feedback: undefined,
    withheld: [],
    uncommitted: undefined,
    replies: [],
    visited: [],
    stalls: 0,
  };
  return withRun(blank, { reading: 'none' });
}

export function committed(before: State, { committed, byAutofix }: EventOf<'committed'>): State {
  const { head, conflict, notices, submoduleEdits } = committed;
  const saved: State = {
    ...before,
    head,
    conflict,
    unsaved: undefined,
    notices: [...new Set([...before.notices, ...notices])],
    claim: committed.secretRemoved ? undefined : before.claim,
    withheld: [...before.withheld.filter((each) => each.kind !== 'submodule'), ...submoduleEdits],
    uncommitted: byAutofix ? before.uncommitted : stillUncommitted(before, committed),
  };
  // A merge that the worker finished, or abandoned, moves the merge base and may leave more to merge.
  const conflictEnded = before.conflict?.merging ? !conflict?.merging : before.conflict && !conflict;
  const state = conflictEnded ? withRun(saved, { checkout: 'stale' }) : saved;
  if (byAutofix) return withIterationAtHead(before, { ...state, needsAutofix: undefined });
  if (!before.unsaved?.counted) return state;
  // A turn that resolves a conflict is not given the refused files, so it does not answer a refusal.
  const worked = before.conflict ? state : withRefusalAnswered(state, before.unsaved.message);
  return countStall(withLastIteration(worked, () => ({ commit: head.commit, fileChangesCount: committed.fileCount })));
}

/** A file that an earlier job left out is no longer on disk, and stays listed until a commit adds it. */
function stillUncommitted(state: State, { uncommitted, settled }: Committed): State['uncommitted'] {
  const seen = new Set([...settled, ...uncommitted.map(({ path }) => path)]);
  const files = [...(state.uncommitted ?? []).filter(({ path }) => !seen.has(path)), ...uncommitted];
  return files.length > 0 ? files : undefined;
}

/** The last iteration's commit has been replaced or added to, and the new head stands for that iteration. */
export function withIterationAtHead(before: State, state: State): State {
  return withLastIteration(state, ({ commit }) => ({
    commit: commit === before.head?.commit ? state.head?.commit : commit,
  }));
}

export function choreDone(state: State, { head, chore }: EventOf<'chore-done'>): State {
  return withRun({ ...state, head }, { prepared: state.run.prepared && chore !== 'revert', heldPush: undefined });
}
