import type { EventOf } from '../events.js';
import { spendIfCutOff } from '../spend/spend.js';
import { withRun, type State } from '../state.js';

/** Ends the run with this outcome as soon as the work is saved, or at once if it `cannotSave`. */
export function halted(state: State, { outcome, cannotSave = false }: Omit<EventOf<'halted'>, 'type'>): State {
  // An error while the run ends matters more than the reason for ending, but of two errors the first is the cause.
  const { halt } = state.run;
  const keepsFirst = halt !== undefined && (halt.status === 'ERROR' || outcome.status !== 'ERROR');
  return withRun(
    { ...state, spend: spendIfCutOff(state), callOpen: false },
    { halt: keepsFirst ? halt : outcome, cannotSave: state.run.cannotSave || cannotSave, outcome: undefined },
  );
}
