/** Takes in what people have done to a plan: new, reworded and ticked items, and answers to skipped ones. */
import type { Config } from '../../config/config.js';
import { UserError } from '../../errors.js';
import { digest } from '../../loop/digest.js';
import { textOf } from '../../loop/request.js';
import type { State } from '../../loop/state.js';
import { newAllowance } from '../../loop/transitions/allowance.js';
import type { Plan, PlanItem } from '../formats/format.js';
import { formatOf, issuePlan } from '../formats/index.js';
import { approvedProposal, asPlan } from '../proposal/approved.js';
import type { PlanSlice, TrackedItem } from '../slices.js';
import { withPlan } from './commits.js';

const NO_PLAN: PlanSlice = { items: [], allowedItems: 0, discussion: '', doubtTicks: false };

export function countOpen(state: State): number {
  return state.plan?.items.filter((item) => item.status === 'open').length ?? 0;
}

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
  if (!state.plan || !(changed || !after.plan)) return state;

  const discussion = discussionOf(state);
  const answered = after.plan !== undefined && discussion !== '' && discussion !== state.plan.discussion;
  const items = state.plan.items.map((item) => (answered && item.status === 'skipped' ? reopen(item) : item));
  const current = state.plan.current && { ...state.plan.current, attempts: 0, question: undefined };
  const updated = withPlan(state, { items, current, discussion });
  return withPlan(updated, { allowedItems: countOpen(updated) });
}

function discussionOf({ request }: State): string {
  const said = request?.pieces.filter((each) => each.kind !== 'body' && each.kind !== 'title') ?? [];
  return said.length > 0 ? digest(said.map((each) => each.digest)) : '';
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

/** Takes in the plan as people have left it. An item keeps its status unless its own words or tick changed. */
function reconcile(state: State, { items: all, leftOut, criteria }: Plan, adopt = withPartsNoted): State {
  const plan = state.plan ?? { ...NO_PLAN, discussion: discussionOf(state) };
  const known = new Map(plan.items.map((item) => [item.key, item]));
  // In an issue nobody ticks the steps of what Ralph has done.
  const found = all.filter(({ key, partOf = '' }) => known.has(key) || known.get(partOf)?.commit === undefined);
  const keys = new Set(found.flatMap(({ key, parts = [] }) => [key, ...parts]));
  const gone = plan.items.filter(({ key }) => !keys.has(key));

  const items = found.map((item): TrackedItem => {
    const { key, title, text, context, doneSteps, needs, status, commit, reason } = item;
    const words = { key, title, text, context, doneSteps, needs };
    const old = known.get(key);
    if (old?.written === status) return { ...old, ...words };
    if (old?.status === status) return { ...old, ...words, written: status };
    const seen = { ...words, status, commit, reason, written: status };
    if (status === 'open') return old ? seen : adopt(seen, item.parts?.map((part) => known.get(part)) ?? []);
    if (plan.doubtTicks) return old ? { ...old, written: status } : reopen(seen);
    return !old && gone.some((each) => carriesNoteOf(each, item)) ? reopen(seen) : seen;
  });

  // The commits made for a step belong to the task that now holds it.
  const heir =
    plan.current && found.find(({ key, parts }) => !known.has(key) && parts?.includes(plan.current?.key ?? ''));
  const current = plan.current && { ...plan.current, key: heir?.key ?? plan.current.key };
  const stillOpen = items.some((item) => item.key === current?.key && item.status === 'open');
  const claimStands = current ? stillOpen && !heir : !items.some((item) => item.status === 'open');
  return {
    ...state,
    claim: claimStands ? state.claim : undefined,
    plan: { ...plan, items, leftOut, criteria, current: stillOpen ? current : undefined, doubtTicks: false },
  };
}

/** A stored state may know each step of a task as an item, and have done some that the plan has no tick for. */
function withPartsNoted(item: TrackedItem, parts: (TrackedItem | undefined)[]): TrackedItem {
  const unticked = parts.flatMap((part) => (part?.status === 'done' && part.written !== 'done' ? part.title : []));
  return unticked.length > 0 ? { ...item, formerItems: unticked } : item;
}

/** An issue never gets Ralph's ticks, so there a task is done if the state says so of all its steps. */
function withProgressOfParts(item: TrackedItem, parts: (TrackedItem | undefined)[]): TrackedItem {
  const last = parts.findLast((part) => part?.written !== 'done');
  const isDone = last && parts.every((part) => part?.status === 'done');
  return isDone
    ? { ...item, status: 'done', commit: last.commit, isMerged: last.isMerged }
    : withPartsNoted(item, parts);
}

/** Whether `item` is `old` reworded: it still has the tick and the note that Ralph wrote for the old wording. */
function carriesNoteOf(old: TrackedItem, item: PlanItem): boolean {
  if (old.status !== item.status) return false;
  return item.commit === undefined ? old.status === 'skipped' : (old.commit?.startsWith(item.commit) ?? false);
}

export function reopen(item: TrackedItem): TrackedItem {
  return { ...item, status: 'open', commit: undefined, isMerged: undefined, reason: undefined };
}
