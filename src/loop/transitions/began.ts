/** What is recorded before a slow effect, so that a kill during it loses neither its cost nor its edits. */
import type { Config } from '../../config/config.js';
import { isPreparation, roleCalledBy, type SlowEffect } from '../effects.js';
import type { EventOf } from '../events.js';
import { ROLE_ACTIVITIES } from '../roles/names.js';
import { UNFINISHED_WORK_MESSAGE } from '../saving.js';
import { withRun, type Run, type State } from '../state.js';
import { visit } from './stalls.js';

export function began(before: State, { effect }: EventOf<'began'>, config: Config): State {
  const callOpen = before.callOpen || roleCalledBy(effect) !== undefined;
  const reading = isPreparation(effect) ? before.run.reading : 'stale';
  const state = withRun({ ...before, callOpen, metered: undefined }, { activity: activityOf(effect), reading });
  if (effect.kind !== 'work') return state;

  const unsaved = { message: UNFINISHED_WORK_MESSAGE, counted: false };
  const needsAutofix = config.autofix.length > 0 || undefined;
  return visit(withRun({ ...state, unsaved, needsAutofix }, { newRequest: false }));
}

function activityOf(effect: SlowEffect): Run['activity'] {
  const role = roleCalledBy(effect);
  if (role) return ROLE_ACTIVITIES[role];
  if (isPreparation(effect)) return 'preparing';
  return effect.kind === 'wait' ? 'waiting' : 'checking';
}
