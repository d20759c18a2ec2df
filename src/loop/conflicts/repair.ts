/** A conflict with the base must not wait for more work to be asked for, so its resolution is a repair with a cap. */
import { RESOLVE_CONFLICT } from '../../agenda/agenda.js';
import type { Config } from '../../config/config.js';
import { codeList } from '../../text/markdown.js';
import { conclude, type Effect } from '../effects.js';
import { iterationsAllowed, iterationsUsed } from '../spend/limits.js';
import type { State } from '../state.js';

const MAX_REPAIRS = 3;

/** Undefined unless there is a conflict that no other turn of the worker's will deal with. */
export function conflictRepair(state: State, config: Config): Effect | undefined {
  const { conflict, run, claim, question, allowance } = state;
  if (!conflict || run.newRequest || run.askedAboutConflict) return undefined;
  // Markers that an ordinary turn has left are unfinished work like any other, and wait for more iterations.
  if (conflict.merging === undefined && !allowance.conflictRepairs) return undefined;
  const isAtLimit = iterationsUsed(state) >= iterationsAllowed(state, config);
  if (claim !== 'complete' && question === undefined && !isAtLimit) return undefined;

  if ((allowance.conflictRepairs ?? 0) < MAX_REPAIRS) {
    return { kind: 'work', assignment: { ...RESOLVE_CONFLICT.assignment, isConflictRepair: true } };
  }
  // Work that waits for an answer or for more iterations ends the run for that reason, and not for the conflict.
  if (claim !== 'complete' || question !== undefined) return undefined;
  return conclude({
    status: 'BLOCKED',
    message: `The branch conflicts with the base after ${MAX_REPAIRS} repairs, in ${codeList(conflict.files)}. Resolve that and push, or comment to have Ralph try again.`,
    isRefusal: true,
  });
}
