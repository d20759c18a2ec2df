import { IS_A_CRITERION } from '../agenda/formats/format.js';
import type { PlanSlice, TrackedItem } from '../agenda/slices.js';
import { clip, clipMiddle } from '../text/shorten.js';
import { block, BUDGET, bullets, paragraphs } from './blocks.js';

interface ItemTurn {
  /** Earlier items that are judged with this one. */
  held: TrackedItem[];
  mayStayRed: boolean;
}

export function itemBrief(item: TrackedItem, turn: ItemTurn, plan: PlanSlice, path: string | undefined): string {
  const done = plan.items.filter((each) => each.status === 'done').length;
  return paragraphs(
    `The work follows a plan${path ? `, in ${path}` : ''}. Ralph ticks an item once it has passed review, so tick nothing yourself.`,
    plan.guidance,
    `${done} of ${plan.items.length} items are done. Do this one and no other, and say COMPLETE when it is finished. If it is a person's job, such as an approval or a test by hand, say BLOCKED:`,
    block('item', clipMiddle(item.text, BUDGET.item)),
    block('where-it-stands', item.context ?? ''),
    titleList('These steps of it are done already:', [...(item.formerItems ?? []), ...(item.doneSteps ?? [])]),
    /\]\\?\* /.test(item.text) && 'A step whose box has a star is optional. Leave it out.',
    testFirst(turn),
  );
}

function testFirst({ held, mayStayRed }: ItemTurn): string {
  if (mayStayRed) {
    return 'The plan puts tests first. Leave those failing that need a later item: they are judged with it.';
  }
  return titleList(
    'The plan puts tests first. The tests of these earlier items must pass now, so add whatever else they need:',
    held.map(({ title }) => title),
  );
}

/** What the reviewer of one item judges. Each item gets an equal share of the room. */
export function judgedText(items: TrackedItem[]): string {
  return items
    .map(({ text }) => (items.length > 1 ? clipMiddle(text, Math.ceil((2 * BUDGET.item) / items.length)) : text))
    .join('\n\n');
}

export function finishingBrief(plan: PlanSlice): string {
  return paragraphs(
    'No item of the plan is open. Deal with what remains of the request and of any feedback below.',
    finalRemark(plan),
  );
}

/** What the whole branch must meet, and what it need not. */
export function finalRemark({ items, leftOut = [], criteria = [] }: PlanSlice): string | undefined {
  const skipped = items.flatMap(({ status, title }) => (status === 'skipped' ? title : []));
  const unasked = leftOut.flatMap(({ title, reason }) => (reason === IS_A_CRITERION ? [] : title));
  const criteriaText = block('criteria', clip(criteria.join('\n\n'), BUDGET.item));
  return (
    paragraphs(
      criteriaText && `The finished work must meet the plan's criteria:\n${criteriaText}`,
      titleList('These plan items were left for a person, and are not expected:', skipped),
      titleList('These were not worked on as items:', unasked),
    ) || undefined
  );
}

function titleList(heading: string, titles: string[]): string {
  return clip(bullets(heading, titles), BUDGET.summaries);
}
