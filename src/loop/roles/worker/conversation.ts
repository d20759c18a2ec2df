/** When the worker may continue its conversation. Whether that is still the cheaper way is for the agent to say. */
import { digest } from '../../digest.js';
import type { Assignment } from '../../effects.js';
import type { State } from '../../state.js';

/** Changes with all that calls for a fresh start: a new request, plan item or base, or another model. */
export function conversationKey({ brief, subject }: Assignment, state: State): string {
  return digest(state.request?.fingerprint, brief, subject, state.head?.mergeBase, state.escalated);
}

/** A worker that is going round in circles does better without its own earlier reasoning. */
export function mayContinue({ run, feedback, stalls }: State): boolean {
  return run.needsRepair === true && feedback !== undefined && !feedback.repeated && stalls === 0;
}
