/** What the agents' prompts left out, so that nobody takes it to have been judged. */
import type { Evidence } from '../../loop/gates/evidence.js';
import type { State } from '../../loop/state.js';
import { BUDGET } from '../../prompts/blocks.js';
import { leftOutOf } from '../../prompts/request.js';
import { listed } from '../../text/figures.js';
import { inline, shortCode } from '../../text/markdown.js';
import { clip } from '../../text/shorten.js';

export function unshownRemarks({ request, plan }: State, evidence: Evidence | undefined): string[] {
  const { source = [], other = [] } = evidence?.unshown ?? {};
  const paths = (names: string[]) => names.map(shortCode).join(', ');
  const cutItems = plan?.items.filter(({ text }) => text.length > BUDGET.item) ?? [];
  const ofRequest = [
    ...leftOutOf(request),
    ...cutItems.map(({ title }) => `the middle of the item "${clip(title, 100)}"`),
  ];
  const ofBackground = (request?.backgroundLeftOut ?? []).map((each) => `- ${inline(each)}`);
  return [
    source.length > 0 &&
      `**Source did not fit the review.** All or part of the change to these files was left out of the gates' prompts, though they could read it in a file: ${paths(source)}`,
    other.length > 0 && `Left out of the gates' prompts, or shown only as a summary: ${paths(other)}`,
    ofRequest.length > 0 &&
      `**The request was cut to fit.** Left out of the agents' prompts: ${inline(listed(ofRequest))}.`,
    ofBackground.length > 0 &&
      ['**The agents were not shown all that the request points to.** Left out:', '', ...ofBackground].join('\n'),
  ].filter((remark) => remark !== false);
}
