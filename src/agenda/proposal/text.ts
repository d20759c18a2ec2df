/**
 * A plan as Markdown, and back. A maintainer approves only what they see, so the text is the plan's only record.
 * The planner's own words are quoted, so that none of them can pass for an item's heading.
 */
import { paragraphs } from '../../prompts/blocks.js';
import { inOrder } from './order.js';
import type { Proposal, ProposedItem } from './schema.js';

const ITEM_HEADING = /^#{2,6} +(?=\d+\. +\S)/m;
const AFTER = /^\**After\**:[* ]*(.*)$/im;
const NUMBERS = /^(?:[\d\s,.#]|and)*$/;

const quoted = (markdown: string) => markdown && markdown.replace(/^/gm, '> ').replace(/^> $/gm, '>');
const unquoted = (markdown: string) => markdown.replace(/^> ?/gm, '').trim();

export function proposalText({ summary, items }: Proposal): string {
  return paragraphs(
    quoted(summary),
    ...items.map(({ id, title, body, after }) =>
      paragraphs(`#### ${id}. ${title}`, after.length > 0 && `After: ${after.join(', ')}`, quoted(body)),
    ),
  );
}

/** A string says what is wrong with a plan that a person has edited. */
export function readProposal(text: string): Proposal | string {
  const [summary = '', ...sections] = text.split(ITEM_HEADING);
  const unclear = sections.find((section) => !NUMBERS.test(AFTER.exec(section)?.[1] ?? ''));
  if (unclear) return `The "After:" line of item ${parseInt(unclear)} must hold only the numbers of other items.`;
  const items = inOrder(sections.map(itemIn));
  return typeof items === 'string' ? items : { summary: unquoted(summary), items };
}

function itemIn(section: string): ProposedItem {
  const [, id = '', title = '', rest = ''] = /^(\d+)\. +(.*)([^]*)/.exec(section) ?? [];
  const after = [...new Set(AFTER.exec(rest)?.[1]?.match(/\d+/g))];
  return { id, title: title.trim(), body: unquoted(rest.replace(AFTER, '')), after };
}
