/**
 * A plan as Markdown, and back. What a maintainer sees is all that there is to approve, so the text is the only record.
 * The planner's own words are quoted, so that none of them can pass for an item's heading.
 */
import { paragraphs } from '../../prompts/blocks.js';
import { inOrder } from './order.js';
import type { Proposal, ProposedItem } from './schema.js';

const ITEM_HEADING = /^#{2,6} +(?=\d+\. +\S)/m;
const AFTER = /^\**After\b[:* ]*(.*)$/im;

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
  const items = inOrder(sections.map(itemIn));
  return typeof items === 'string' ? items : { summary: unquoted(summary), items };
}

function itemIn(section: string): ProposedItem {
  const [, id = '', title = '', rest = ''] = /^(\d+)\. +(.*)([^]*)/.exec(section) ?? [];
  const [line = '', list = ''] = AFTER.exec(rest) ?? [];
  const isList = /^(?:[\d\s,.#]|and)*$/.test(list);
  const after = isList ? [...new Set(list.match(/\d+/g))] : [];
  return { id, title: title.trim(), body: unquoted(isList && line ? rest.replace(AFTER, '') : rest), after };
}
