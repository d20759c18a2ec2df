/** The checklist in the body of an issue. */
import { plainText } from '../../text/plain-text.js';
import { planOf } from './entries.js';
import type { Plan } from './format.js';
import { editLines } from './lines.js';
import { boxesIn, EMPTY_BOX, isStandard, PLAIN_TICK, rewriting, withDescendants } from './markdown/boxes.js';
import { parseMarkdown, type MarkdownDocument } from './markdown/document.js';
import { planIn, type Part } from './markdown/plan.js';
import { isLabel } from './markdown/sections.js';

/** More than an issue of ordinary lines can need. Its author may be a stranger, who must not hold up the job. */
const MAX_PARSER_WORK = 200_000_000;
const MAY_HOLD_TASKS = /\[[\sxX~/>-]\\?\]|#\s+\W*task/i;

const PLAN_HEADING =
  /^(?:(?:(?:proposed|suggested|work|action|execution|development|migration) )?(?:plan|tasks)|(?:.* )?implementation (?:plan|steps|tasks|checklist)|implementation|task ?(?:list|breakdown)|sub ?tasks|to ?dos?(?: list)?|(?:work|action) items|plan of (?:action|work))$/;

/** Issue templates are full of other boxes. */
const UNDER_A_PLAN_HEADING: Part = {
  isPlan: (section) => !isLabel(section) && PLAN_HEADING.test(section.name),
  elsewhere: 'it is not under a heading such as "Plan" or "Tasks"',
};

export function issuePlan(body: string): Plan {
  const document = documentOf(body);
  const source = document && { ...document, saved: body, tick: PLAIN_TICK };
  return planOf(source ? planIn(source, undefined, UNDER_A_PLAN_HEADING) : { entries: [] });
}

/** The text with every box empty and without Ralph's notes, so that progress does not look like a new request. */
export function withoutTicks(body: string): string {
  const document = documentOf(body);
  if (!document) return body;
  const { root, lines } = document;
  const boxes = withDescendants(boxesIn(root, lines, { withQuoted: true })).filter(isStandard);
  return editLines(body, rewriting(boxes, lines, EMPTY_BOX));
}

/** Undefined for a body with no task, or one too intricate to parse. That is then a request like any other. */
function documentOf(body: string): MarkdownDocument | undefined {
  return MAY_HOLD_TASKS.test(body) ? parseMarkdown(plainText(body), MAX_PARSER_WORK) : undefined;
}
