import { execplan } from './execplan.js';
import type { PlanFormat } from './format.js';
import { markdown } from './markdown.js';
import { org } from './org.js';
import { prd } from './prd.js';

export { issuePlan, withoutTicks } from './issue.js';

/** The first that recognises a file reads it. An ExecPlan is Markdown too, so it comes before that. */
export const PLAN_FORMATS: readonly PlanFormat[] = [org, prd, execplan, markdown];

/** A file that no format recognises, such as `TODO` or `plan.txt`, is read as a Markdown checklist. */
export function formatOf(path: string, text: string): PlanFormat {
  return PLAN_FORMATS.find((format) => format.recognises(path, text)) ?? markdown;
}
