/** The item that is being worked on, and when Ralph gives up on it. */
import { digest } from '../../loop/digest.js';
import { CHECKS_GATE } from '../../loop/gates/checks.js';
import { withoutLogPath } from '../../loop/messages/check-failure.js';
import type { State } from '../../loop/state.js';
import { clip, oneLine } from '../../text/shorten.js';
import type { TrackedItem } from '../slices.js';
import { heldItems, isFailingTest, itemBeforeGates } from './test-first.js';

export const ATTEMPTS_PER_ITEM = 3;

export function currentItem({ plan }: State): TrackedItem | undefined {
  return plan?.items.find((item) => item.key === plan.current?.key);
}

/** The current item, after those that are judged with it. */
export function itemsBeingJudged(state: State): TrackedItem[] {
  const item = currentItem(state);
  return state.plan && item ? [...heldItems(state.plan), item] : [];
}

export const TEST_IS_KEPT = 'No later item makes its test pass. The test stays on the branch, so the checks fail.';

/** Whether the current item is a failing test that nothing follows, and so is not to be reverted. */
export function keepsFailingTest(state: State): boolean {
  const { plan, feedback } = state;
  const item = currentItem(state);
  if (!plan || !item || feedback?.gate !== CHECKS_GATE || plan.current?.question !== undefined) return false;
  return isFailingTest(item) && !itemBeforeGates(item, plan);
}

export function patchNameOf(item: TrackedItem): string {
  return `skipped-${digest(item.key).slice(0, 8)}.patch`;
}

const unfenced = (text: string) => text.replace(/^`{3,}$/gm, '');

export function reasonToGiveUp({ plan, claim, feedback }: State): string | undefined {
  if (!plan?.current || claim) return undefined;
  if (plan.current.question !== undefined) return clip(plan.current.question, 500);
  if (plan.current.attempts < ATTEMPTS_PER_ITEM) return undefined;
  const last = feedback ? ` Last refused by ${feedback.gate}: ${unfenced(withoutLogPath(feedback.text))}` : '';
  return clip(oneLine(`Not finished in ${ATTEMPTS_PER_ITEM} iterations.${last}`), 500);
}
