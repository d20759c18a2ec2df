/** What GitHub's refusal of a push changes. It is feedback, like a gate's. */
import { paragraphs } from '../../prompts/blocks.js';
import { listed } from '../../text/figures.js';
import { fence } from '../../text/markdown.js';
import { PUSH_GATE } from '../gates/withheld.js';
import type { PushOf } from '../ports/workspace.js';
import { withRun, type State } from '../state.js';

const HOW_TO_FIX = {
  content: 'GitHub refused the push, so the work is not on the branch yet. Change what it objects to.',
  message:
    'GitHub refused the push for a commit message. Answer with a `commit_message` that meets the rule: Ralph folds the unpushed commits into one with exactly that message. That rule needs no change to any file.',
};

export function folded(state: State, { head, takenOut, reason }: PushOf<'folded'>): State {
  const others = state.uncommitted?.filter(({ path }) => !takenOut.includes(path)) ?? [];
  const uncommitted = [...others, ...takenOut.map((path) => ({ path, cause: 'refused' as const }))];
  const text = paragraphs(
    `GitHub refused the push, so Ralph took the changes to ${listed(takenOut, 50)} out of the commit. They are still on disk, unless this is a later job. Mend or redo them so that GitHub accepts them, or remove them if the work is whole without. Never disguise a real secret to get it through.`,
    fence(reason),
    // GitHub reports a few faults at a time, so one commit may be refused more than once.
    state.feedback?.gate === PUSH_GATE && state.feedback.text,
  );
  return withFeedback({ ...state, head, uncommitted }, text);
}

export function held(state: State, { about, reason }: PushOf<'held'>): State {
  const earlier = state.feedback?.gate === PUSH_GATE ? state.feedback.text : '';
  const latest = paragraphs(HOW_TO_FIX[about], fence(reason));
  const told = withFeedback(state, earlier.includes(latest) ? earlier : paragraphs(latest, earlier));
  const messageRule = about === 'message' ? { ...state.messageRule, reason } : state.messageRule;
  const mayReword = about === 'message' && state.run.heldPush !== 'last-try';
  return withRun({ ...told, messageRule }, { heldPush: mayReword ? 'message' : 'refused' });
}

/** The commit is not what the worker meant, so its claim is void, and there is nothing yet for `autofix` to tidy. */
function withFeedback(state: State, text: string): State {
  const feedback = { gate: PUSH_GATE, text };
  return withRun({ ...state, claim: undefined, needsAutofix: undefined, feedback }, { needsRepair: true });
}

/** A worker has had its turn after the refusal. If it has not fixed the fault, GitHub will say so again. */
export function withRefusalAnswered(state: State, message: string): State {
  const feedback = state.feedback?.gate === PUSH_GATE ? undefined : state.feedback;
  const messageRule = state.messageRule && { ...state.messageRule, message };
  return withRun(
    { ...state, feedback, messageRule },
    { heldPush: undefined, answeredWith: state.run.heldPush && message },
  );
}
