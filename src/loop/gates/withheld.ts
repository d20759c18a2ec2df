/** The gates for work that has not reached the remote branch: GitHub refused it, or Ralph may not push it. */
import { code } from '../../text/markdown.js';
import type { Withheld } from '../state.js';
import { PASS, type Gate } from './gate.js';

const REASONS: Record<Withheld['kind'], (paths: string) => string> = {
  workflow: (paths) =>
    `The token may not push workflow files, so the change to ${paths} is kept as a patch. Apply it to the branch with \`git apply\` and push, then run Ralph again. With a token that has the \`workflows\` permission, or to do without the change, comment \`/ralph reset\`.`,
  submodule: (paths) =>
    `The worker edited the submodule ${paths}, which is another repository, so that edit is kept as a patch. Make it there, then push the new submodule commit to the branch.`,
};

export const PUSH_GATE = 'push';

/** Refuses every claim until a worker has had a turn to fix what GitHub refused to take. */
export const nothingRefused: Gate = ({ state: { feedback } }) =>
  feedback?.gate === PUSH_GATE ? { kind: 'refuse', gate: PUSH_GATE, feedback: feedback.text } : PASS;

export const nothingWithheld: Gate = ({ state }) => {
  if (state.withheld.length === 0) return PASS;
  const reasons = Object.entries(REASONS).flatMap(([kind, reason]) => {
    const paths = state.withheld.filter((each) => each.kind === kind).map((each) => code(each.path));
    return paths.length > 0 ? reason(paths.join(', ')) : [];
  });
  return { kind: 'block', reason: reasons.join('\n\n') };
};
