/** Takes in what people have done to a plan: new, reworded and ticked items, and answers to skipped ones. */
import type { Config } from '../../config/config.js';
import { UserError } from '../../errors.js';
import { textOf } from '../../loop/request.js';
import type { State } from '../../loop/state.js';
import { newAllowance } from '../../loop/transitions/allowance.js';
import type { Plan } from '../formats/format.js';
import { formatOf, issuePlan } from '../formats/index.js';
import { approvedProposal, asPlan } from '../proposal/approved.js';
import { discussionOf, reconcile, withProgressOfParts } from './reconcile.js';
import { countOpen, reopen, withPlan } from './slice.js';

/** Undefined if the plan is in the request. One that a maintainer has approved comes before the `plan` setting. */
export function planFileOf({ request }: State, config: Config): string | undefined {
  return textOf(request, 'plan') ? undefined : config.plan;
}

function planIn({ request }: State): Plan {
  const approved = approvedProposal(request);
  return approved ? asPlan(approved) : issuePlan(textOf(request, 'body'));
}

export function withRequestEdits(before: State, after: State, inRequest: boolean): State {
  const changed = after.request?.fingerprint !== before.request?.fingerprint;
  const isUnread = !after.plan || before.agenda !== after.agenda;
  const body = textOf(after.request, 'body');
  // The fingerprint ignores ticks, but a person's tick still counts.
  const reread = inRequest && (isUnread || changed || body !== textOf(before.request, 'body'));
  const state = reread ? reconcile(after, planIn(after), withProgressOfParts) : after;
  if (!state.plan || (after.plan && !changed)) return state;

  const discussion = discussionOf(state);
  const answered = after.plan !== undefined && discussion !== '' && discussion !== state.plan.discussion;
  const items = state.plan.items.map((item) => (answered && item.status === 'skipped' ? reopen(item) : item));
  const current = state.plan.current && { ...state.plan.current, attempts: 0, question: undefined };
  const updated = withPlan(state, { items, current, discussion });
  return withPlan(updated, { allowedItems: countOpen(updated) });
}

export function withFileEdits(before: State, path: string, text: string | undefined): State {
  if (text === undefined) {
    throw new UserError(`The plan ${path} is not on the branch. Commit it to the base branch, or correct \`plan\`.`);
  }
  const format = formatOf(path, text);
  const state = withPlan(reconcile(before, format.read(text, path)), { guidance: format.guidance });

  const wasOpen = new Set(before.plan?.items.filter((item) => item.status === 'open').map((item) => item.key));
  const hasNewWork = state.plan?.items.some((item) => item.status === 'open' && !wasOpen.has(item.key));
  if (!hasNewWork) return state;
  const counted = withPlan(state, { allowedItems: countOpen(state) });
  if (!before.plan) return counted;
  // An edit to the plan renews the allowance, as an edit to the issue does. The limits that people set stay.
  const renewed = newAllowance(counted);
  const { dispatchedLimit, lastLimit } = before.allowance;
  return { ...renewed, allowance: { ...renewed.allowance, dispatchedLimit, lastLimit } };
}
