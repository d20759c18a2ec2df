import { withRun, type State } from '../state.js';

/** New words from a person: nothing that was claimed, asked or given up on for the old ones still stands. */
export function newAllowance(state: State): State {
  const reopened: State = {
    ...state,
    allowance: { from: state.iteration, repairs: 0 },
    claim: undefined,
    // An open claim was the worker's answer to the feedback.
    feedback: state.claim === 'complete' ? undefined : state.feedback && { ...state.feedback, repeated: false },
    question: undefined,
    replies: [],
    visited: [],
    stalls: 0,
    escalated: false,
  };
  return withRun(reopened, { newRequest: true });
}
