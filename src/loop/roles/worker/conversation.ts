/** When the worker may continue its conversation. The agent's adapter decides whether that is still cheaper. */
import { digest } from '../../digest.js';
import type { Assignment } from '../../effects.js';
import type { State } from '../../state.js';

/** A new request, plan item, base or model gives another key, and so a new conversation. */
export function conversationKey({ brief, subject }: Assignment, state: State): string {
  return digest(state.request?.fingerprint, brief, subject, state.head?.mergeBase, state.escalated);
}

/** A worker that repeats a failure or has stalled does better without its own earlier reasoning. */
export function mayContinue({ run, feedback, stalls }: State): boolean {
  return run.needsRepair === true && feedback !== undefined && !feedback.repeated && stalls === 0;
}
