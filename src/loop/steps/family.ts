/** Makes an issue's sub-issues, and starts their runs. */
import { membersOf } from '../../agenda/family/members.js';
import { approvedProposal } from '../../agenda/proposal/approved.js';
import { UserError } from '../../errors.js';
import type { EffectOf } from '../effects.js';
import type { Event } from '../events.js';
import type { SubIssues } from '../ports/sub-issues.js';
import { forbidsMerges, reasonPushIsRefused } from '../rules/push.js';
import { subjectOf, type Step } from './step.js';

const NO_MERGES = "A rule of the repository forbids merge commits on Ralph's branch, which would collect their work.";
const NO_CHILDREN =
  'No plan is waiting, and the issue has no open sub-issues in this repository. Add some, or write `/ralph plan` to have a plan made.';

/** A label costs three requests, so the children of a larger family each get theirs when they start. */
const MAX_LABELS_AT_ONCE = 15;

export function subIssuesPort({ subIssues }: Step): SubIssues {
  if (subIssues) return subIssues;
  throw new UserError('The work is split into sub-issues, which only jobs on GitHub can run. Go on there.');
}

/** Checks for every obstacle to a split before any sub-issue is created. */
export async function beginSplit(step: Step): Promise<Event> {
  const { run } = step.state;
  const subIssues = subIssuesPort(step);
  const blocked = (message: string): Event => ({ type: 'halted', outcome: { status: 'BLOCKED', message } });
  const refusal = reasonPushIsRefused(subjectOf(step));
  if (refusal) throw new UserError(refusal);

  const isOfPlan = run.planning?.split?.isOfPlan;
  const obstacle = forbidsMerges(run.rules) ? NO_MERGES : await subIssues.obstacle();
  if (obstacle !== undefined) {
    const offer = isOfPlan ? 'reply `/ralph approve`' : 'write `/ralph plan`, and then `/ralph approve`';
    return blocked(
      `Ralph cannot run sub-issues here, and has created none. ${obstacle}\n\nTo have the work done on one branch instead, ${offer}.`,
    );
  }
  const hasWork = isOfPlan || (await subIssues.list(undefined)).issues.some(({ isClosed }) => !isClosed);
  return hasWork ? { type: 'split-begun' } : blocked(NO_CHILDREN);
}

export async function split(step: Step): Promise<Event> {
  const { state, publisher } = step;
  const subIssues = subIssuesPort(step);
  // A job on a new child must find in the ledger that the child is not to work alone.
  await publisher.publish(state);
  const plan = state.run.planning?.split?.isOfPlan ? approvedProposal(state.request) : undefined;
  const planned = plan ? await subIssues.create(plan) : [];
  return { type: 'split', planned, children: await subIssues.list(state.family) };
}

export async function startChildren({ children }: EffectOf<'start-children'>, step: Step): Promise<Event> {
  const { state, publisher } = step;
  const subIssues = subIssuesPort(step);
  // A child reads its share from the ledger.
  await publisher.publish(state);

  const unlabelled = membersOf(state).flatMap(({ live, standing }) =>
    live && !live.isLabelled && standing.kind !== 'left' && standing.kind !== 'closed' ? live.number : [],
  );
  const isFew = unlabelled.length <= MAX_LABELS_AT_ONCE;
  await subIssues.label(unlabelled.filter((each) => isFew || children.includes(each)));

  for (const child of children) step.record({ type: 'child-started', child, run: await subIssues.start(child) });
  return { type: 'children-started' };
}
