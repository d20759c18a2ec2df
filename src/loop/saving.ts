/** What it takes to get the work committed and pushed. */
import { agendaOf } from '../agenda/index.js';
import type { Config } from '../config/config.js';
import { record, type Effect } from './effects.js';
import { hasUnpushedWork, type State } from './state.js';

export const UNFINISHED_WORK_MESSAGE = 'chore: save unfinished work';

/** Work is committed and pushed before anything else happens, even when the run is halting. */
export function nextToSave(state: State, config: Config): Effect | undefined {
  const { cannotSave, answersOnly, checkout, heldPush } = state.run;
  if (cannotSave || answersOnly) return undefined;
  if (state.unsaved) {
    const revision = state.conflict ? undefined : agendaOf(state).revision?.(state, config);
    return { kind: 'commit', message: state.unsaved.message, revision };
  }
  if (checkout === 'behind') return { kind: 'sync' };
  if (heldPush === 'message' || heldPush === 'refused') return undefined;
  const checkedOut = checkout === 'current' || checkout === 'stale';
  return checkedOut && hasUnpushedWork(state) && !state.conflict?.merging ? { kind: 'push' } : undefined;
}

/** A run must not end with work unpushed only because of a commit message, so Ralph first tries one of its own. */
export function lastTryToPush({ run }: State): Effect | undefined {
  return run.heldPush === 'message' && !run.cannotSave ? record({ type: 'rewording-due' }) : undefined;
}

/** Whether saving would only fail again after this effect has failed. There is no effect if `next` itself threw. */
export function endsSaving(effect: Effect | undefined, { run }: State): boolean {
  return !effect || ['sync', 'commit', 'chore', 'push'].includes(effect.kind) || run.halt !== undefined;
}
