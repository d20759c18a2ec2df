/** What a parent's own agents are told of its sub-issues. Their text is not shown: it may be a stranger's. */
import { membersOf } from '../agenda/family/members.js';
import { issueNames } from '../agenda/family/waiting.js';
import type { State } from '../loop/state.js';

const COLLECTS = 'This branch collects the work of sub-issues, each of which passed its checks and review alone.';

export const MENDING_BRIEF = `${COLLECTS} In this turn, only make what has been merged so far work together, and keep what each part is meant to do. Leave the rest of the request to the sub-issues that are still to come.`;

export const FINISHING_BRIEF = `${COLLECTS} All of them are merged. Deal with what remains of the request and of any feedback below.`;

export function leftOutRemark(state: State): string | undefined {
  const without = membersOf(state).filter(({ standing }) => standing.kind === 'closed' || standing.kind === 'left');
  const names = [...without.map(({ member }) => member.number), ...(state.run.children?.elsewhere ?? [])];
  return names.length > 0
    ? `These sub-issues were closed, or are worked on elsewhere, and added nothing to this branch: ${issueNames(names)}.`
    : undefined;
}
