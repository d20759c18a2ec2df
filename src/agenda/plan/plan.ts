/** One item at a time, each with its own gated commit; then the whole branch once. */
import type { Config } from '../../config/config.js';
import { DEFAULT_MAX_ITERATIONS } from '../../config/settings.js';
import { conclude, record, type Effect } from '../../loop/effects.js';
import { ITEM_GATES } from '../../loop/gates/index.js';
import { howToSayMore } from '../../loop/messages/advice.js';
import { textOf, type Request } from '../../loop/request.js';
import { statusAnswer } from '../../loop/roles/worker.js';
import { isEmpty, type Outcome, type State } from '../../loop/state.js';
import { finalRemark, finishingBrief, itemBrief, judgedText } from '../../prompts/plan.js';
import { oneLine } from '../../text/shorten.js';
import { RESOLVE_CONFLICT, type Agenda } from '../agenda.js';
import { markOf } from '../formats/format.js';
import { formatOf, issuePlan } from '../formats/index.js';
import { requestAgenda } from '../request.js';
import type { TrackedItem } from '../slices.js';
import {
  ATTEMPTS_PER_ITEM,
  currentItem,
  itemsBeingJudged,
  keepsFailingTest,
  patchNameOf,
  reasonToGiveUp,
  TEST_IS_KEPT,
} from './current-item.js';
import { planFileOf } from './edits.js';
import { commitsOf } from './rewrites.js';
import { heldItems, itemAfterRedChecks, itemBeforeGates } from './test-first.js';
import { applyToPlan } from './transitions.js';

export const planAgenda: Agenda = {
  lacks,
  takesOver: ({ request }) => textOf(request, 'plan') !== '',
  file: planFileOf,
  answerFormat: (_assignment, state) => statusAnswer(state),
  clear: (state) => ({ ...state, plan: undefined }),
  apply: applyToPlan,
  commits: commitsOf,
  next,
  chore,
  unfinished,

  gates: (state) => (currentItem(state) && state.claim === 'complete' ? ITEM_GATES : requestAgenda.gates(state)),

  scope(state, head) {
    const item = currentItem(state);
    const text = judgedText(itemsBeingJudged(state));
    if (item) return { ranges: state.plan?.current?.ranges ?? [], item: { key: item.key, text } };
    return { ...requestAgenda.scope(state, head), remark: state.plan && finalRemark(state.plan) };
  },

  // An item has its own limit on attempts, which ends in a skip and not in a stall.
  progressKey: (state) => (state.plan?.current ? undefined : requestAgenda.progressKey(state)),

  defaultLimit: (state) => ATTEMPTS_PER_ITEM * (state.plan?.allowedItems ?? 0) || DEFAULT_MAX_ITERATIONS,

  revision(state, config) {
    const path = planFileOf(state, config);
    if (path === undefined) return undefined;
    return {
      path,
      revise: (edited, committed) => formatOf(path, committed).keepEdits?.(committed, edited) ?? committed,
    };
  },
};

function lacks(request: Request, config: Config): string | undefined {
  if (config.plan !== undefined || issuePlan(textOf(request, 'body')).items.length > 0) return undefined;
  return 'there is no plan. Set `plan` to a plan file, or put a checklist under a "Plan" or "Tasks" heading.';
}

function skippedItems(state: State): TrackedItem[] {
  return state.plan?.items.filter((item) => item.status === 'skipped') ?? [];
}

function next(state: State, config: Config): Effect {
  const { plan, head } = state;
  if (state.conflict) return RESOLVE_CONFLICT;
  if (!plan || !head) return { kind: 'sync' };

  const item = currentItem(state) ?? plan.items.find((each) => each.status === 'open');
  if (item) {
    const turn = {
      held: heldItems(plan),
      mayStayRed: (itemBeforeGates(item, plan) ?? itemAfterRedChecks(item, plan)) !== undefined,
    };
    return {
      kind: 'work',
      assignment: { subject: item.title, brief: itemBrief(item, turn, plan, planFileOf(state, config)) },
    };
  }

  const nothingToJudge = isEmpty(head) || !plan.items.some((each) => each.status === 'done');
  const blocked = unfinished(state, config);
  const isRed = plan.items.some(({ reason }) => reason === TEST_IS_KEPT);
  if (blocked && (nothingToJudge || isRed)) return conclude(blocked);

  const hasMoreToDo = state.feedback !== undefined || (state.run.newRequest && state.iteration > 0);
  if (hasMoreToDo) return { kind: 'work', assignment: { brief: finishingBrief(plan) } };
  return record({ type: 'claimed' });
}

function chore(state: State, config: Config): Effect | undefined {
  const path = planFileOf(state, config);
  // A person may have edited the file on the base, which only a checkout shows.
  if (path !== undefined && state.run.checkout !== 'current') return { kind: 'sync' };

  const item = currentItem(state);
  if (item && reasonToGiveUp(state) !== undefined) {
    const ranges = keepsFailingTest(state) ? [] : (state.plan?.current?.ranges ?? []);
    const message = `revert: ${item.title}`;
    return { kind: 'chore', message, chore: { kind: 'revert', ranges, patchName: patchNameOf(item) } };
  }

  const unwritten = state.plan?.items.filter((each) => each.written !== each.status) ?? [];
  if (path === undefined || unwritten.length === 0) return undefined;
  const revise = (_edited: string, committed: string) => {
    const format = formatOf(path, committed);
    return unwritten.reduce((text, each) => format.mark(text, each.key, markOf(each, state.run.now)), committed);
  };
  const message = `chore: update the plan\n\n${unwritten.map((each) => `${each.status}: ${each.title}`).join('\n')}`;
  return { kind: 'chore', message, chore: { kind: 'revise', revision: { path, revise } } };
}

function unfinished(state: State, config: Config): Outcome | undefined {
  const skipped = skippedItems(state).map((item) => `- ${oneLine(item.title)}: ${oneLine(item.reason ?? 'skipped')}`);
  if (skipped.length === 0) return undefined;
  const advice = `To have Ralph try again, reword the item, or ${howToSayMore(config)} with what it needs.`;
  return { status: 'BLOCKED', message: `These plan items need a person:\n\n${skipped.join('\n')}\n\n${advice}` };
}
