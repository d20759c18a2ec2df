/** What a parent's own agents are told of its sub-issues. The sub-issues' own text is in the background. */
import type { Standing } from '../agenda/family/member-status.js';
import { membersOf } from '../agenda/family/members.js';
import type { State } from '../loop/state.js';
import { paragraphs } from './blocks.js';

const COLLECTS = 'This branch collects the work of sub-issues, each of which passed its checks and review alone.';

export const MENDING_BRIEF = `${COLLECTS} In this turn, only make what has been merged so far work together, and keep what each part is meant to do. Leave the rest of the request to the sub-issues that are still to come.`;

export function finishingBrief(state: State): string {
  return paragraphs(
    `${COLLECTS} None is left to do. Deal with what remains of the request and of any feedback below.`,
    remarkOnChildren(state),
  );
}

/** Says which sub-issues count, since maintainers add, steer and close them without rewriting the parent's request. */
export function remarkOnChildren(state: State): string | undefined {
  const namesOf = (kind: Standing['kind']) =>
    membersOf(state)
      .filter(({ standing }) => standing.kind === kind)
      .map(({ member: { number, item } }) => `#${number}${item ? ` (item ${item} of the plan)` : ''}`);
  const about = (names: string[], remark: string) => names.length > 0 && `${remark}: ${names.join(', ')}.`;
  return (
    paragraphs(
      about(
        namesOf('merged'),
        'The branch holds the work of these sub-issues. Maintainers asked for each and may have steered it, and each passed a review against its own text, so their changes are wanted even where the request does not name them',
      ),
      about(namesOf('closed'), 'These sub-issues were closed or unlinked, so what they asked for is not required'),
      about(
        [...namesOf('left'), ...(state.run.children?.elsewhere ?? [])],
        'These are worked on elsewhere, and are not required here',
      ),
    ) || undefined
  );
}
