/** Plans on the issue, and maintainers' decisions on them. The comments are the only record, so nothing expires. */
import { isSplit } from '../../../agenda/family/schema.js';
import type { Planning } from '../../../agenda/proposal/schema.js';
import { readProposal } from '../../../agenda/proposal/text.js';
import { piece, type Piece } from '../../../loop/request.js';
import { planTextIn } from '../../../report/comments/proposal.js';
import type { Sanitiser } from '../../../text/sanitiser.js';
import { withPrefix } from '../../branch-names.js';
import { APPROVE, declined, PLAN, SPLIT } from '../../commands.js';
import { planMarkerIn } from '../../markers.js';
import { ledgerOn } from '../../status-header.js';
import type { IssueSnapshot } from '../issue-reader.js';
import type { Post } from '../queries.js';
import { visibleText } from '../request/visible-text.js';
import type { Directives } from './directives.js';
import type { PostedCommand } from './posted-commands.js';

const NOTHING_TO_APPROVE = declined('No plan is waiting for approval. To have one made, write `/ralph plan`.');
const IS_SPLIT = declined(
  'The work is split into sub-issues already. To change it, edit, add or close a sub-issue, and then write `/ralph go on` here.',
);
const IS_A_CHILD = declined('A sub-issue is not split again. To have it done in steps, write `/ralph plan`.');

const APPROVE_AGAIN =
  'Read it, then say `/ralph approve` or `/ralph split` again. For a new plan, write `/ralph plan`.';

type IsBelieved = (post: Post) => boolean;

function plansOn({ comments }: IssueSnapshot, isBelieved: IsBelieved): Post[] {
  return comments.filter((post) => isBelieved(post) && planMarkerIn(post.body) !== undefined);
}

const isFor = (branch: string, plan: Post) => planMarkerIn(plan.body)?.branchWithoutPrefix === withPrefix(branch, '');

/** A command that cannot apply is declined, so that it starts no work. */
export function withPlanCommandsChecked(
  commands: PostedCommand[],
  snapshot: IssueSnapshot,
  { isChild, isBelieved }: { isChild: boolean; isBelieved: IsBelieved },
): PostedCommand[] {
  const plans = plansOn(snapshot, isBelieved).filter((plan) => isFor(snapshot.branch, plan));
  const family = ledgerOn(snapshot)?.family;
  const splitAt =
    family && isSplit(family, snapshot.branch) && snapshot.pull?.state !== 'MERGED' ? family.askedAt : Infinity;
  return commands.map((given) => {
    const { command, post } = given;
    if (command === SPLIT && isChild) return { ...given, command: IS_A_CHILD };
    if ((command === APPROVE || command === PLAN) && post.createdAt > splitAt) return { ...given, command: IS_SPLIT };
    const hasNoPlan = command === APPROVE && !plans.some(({ createdAt }) => createdAt <= post.createdAt);
    return hasNoPlan ? { ...given, command: NOTHING_TO_APPROVE } : given;
  });
}

/** `approved` is the plan as a piece of the request. */
export function planningOn(
  snapshot: IssueSnapshot,
  directives: Directives,
  { sanitiser, isBelieved }: { sanitiser: Sanitiser; isBelieved: IsBelieved },
): { planning: Planning; approved: Piece[] } {
  const { commands } = directives;
  const plans = plansOn(snapshot, isBelieved);
  const plan = plans.findLast((each) => isFor(snapshot.branch, each));
  const earlierBranchesUntil = plans.findLast((each) => !isFor(snapshot.branch, each))?.createdAt ?? 0;
  const askedAt = commands.findLast(({ command, post }) => command === PLAN && post.createdAt > earlierBranchesUntil)
    ?.post.createdAt;
  const decisions = commands.filter(
    ({ command, post }) => (command === APPROVE || command === SPLIT) && post.createdAt > (askedAt ?? 0),
  );
  if (!plan) return { planning: { askedAt, split: adoptionAmong(decisions, snapshot, directives) }, approved: [] };

  const text = sanitiser.redactKnown(planTextIn(visibleText(plan.body)));
  const key = planMarkerIn(plan.body)?.key ?? '';
  // Times have a resolution of a second, so a tie could hide an edit that the maintainer never saw.
  const ofThisText = decisions.filter(({ post }) =>
    plan.isEdited ? post.createdAt > plan.writtenAt : post.createdAt >= plan.createdAt,
  );
  const read = readProposal(text);
  if (ofThisText.length === 0 || typeof read === 'string') {
    const last = decisions.at(-1);
    // Ralph explains why an approval of an earlier plan does not count only until a maintainer asks for something else.
    const stands = last && last.post.createdAt >= Math.min(plan.createdAt, directives.workAskedAt);
    const obstacle = stands ? obstacleTo(last.post, plan, typeof read === 'string' ? read : undefined) : undefined;
    return { planning: { askedAt, waiting: { key, text, obstacle } }, approved: [] };
  }

  const approval = ofThisText.find(({ command }) => command === APPROVE);
  const split = approval
    ? adoptionAmong(ofThisText.slice(ofThisText.indexOf(approval)), snapshot, directives)
    : { at: ofThisText[0]?.post.createdAt ?? 0, isOfPlan: true };
  const approved = piece({ id: plan.id, kind: 'plan', text, author: 'Ralph', writtenAt: plan.writtenAt });
  return { planning: { split }, approved: [approved] };
}

function obstacleTo(decision: Post, plan: Post, fault: string | undefined): string {
  if (fault) {
    return `The plan cannot be read as it has been edited. ${fault} Correct it and approve it again, or write \`/ralph plan\`.`;
  }
  return decision.createdAt < plan.createdAt
    ? `The approval was for an earlier plan, and there is a newer one. ${APPROVE_AGAIN}`
    : `The plan has been edited since it was approved. ${APPROVE_AGAIN}`;
}

/** The `/ralph split` that adopts existing sub-issues. One that never began lapses when other work is asked for. */
function adoptionAmong(
  decisions: PostedCommand[],
  snapshot: IssueSnapshot,
  { unanswered, workAskedAt }: Directives,
): Planning['split'] {
  const given = decisions.findLast(({ command }) => command === SPLIT);
  if (!given) return undefined;
  const at = given.post.createdAt;
  const family = ledgerOn(snapshot)?.family;
  const hasBegun = family?.branch === snapshot.branch && family.askedAt === at;
  return hasBegun || at >= workAskedAt || unanswered.includes(given) ? { at, isOfPlan: false } : undefined;
}
