/** A proposed plan as people get it: a comment on the issue, or a file at a terminal. */
import { HOW_TO_DECIDE } from '../../agenda/proposal/proposal.js';
import type { Proposal, ProposedItem } from '../../agenda/proposal/schema.js';
import { proposalText } from '../../agenda/proposal/text.js';
import { paragraphs } from '../../prompts/blocks.js';
import { fence, unescaped } from '../../text/markdown.js';
import { clip } from '../../text/shorten.js';

const PLAN_HEADING = '### Plan';
const GRAPH = /^```mermaid\r?\n[^]*?^```\s*?$/m;
const MAX_LABEL_CHARS = 50;
const MAY_BE_A_TASK = /\[.?\]|^\s*(?:#|[=-]+\s*$|```|~~~|<)/m;

export function planComment(plan: Proposal, mention: string | undefined): string {
  return paragraphs(
    `${mention ? `@${mention} ` : ''}**Ralph proposes a plan** (\`BLOCKED\`). ${HOW_TO_DECIDE}`,
    PLAN_HEADING,
    proposalText(plan),
    fence(graphOf(plan), 'mermaid'),
  );
}

/** The plan in a comment that a person may have edited, without Ralph's own lines. */
export function planTextIn(comment: string): string {
  const lines = comment.split('\n');
  const heading = lines.findIndex((line) => line.trim() === PLAN_HEADING);
  return lines
    .slice(heading + 1)
    .join('\n')
    .replace(GRAPH, '')
    .trim();
}

function graphOf({ items }: Proposal): string {
  // Mermaid reads a label as Markdown and HTML, and has an entity of its own for each character.
  const label = (title: string) =>
    clip(unescaped(title), MAX_LABEL_CHARS).replace(
      /[^\p{L}\p{N} ,.'…-]/gu,
      (each) => `#${each.codePointAt(0) ?? 32};`,
    );
  return [
    'flowchart TD',
    ...items.map(({ id, title }) => `  i${id}["${id}: ${label(title)}"]`),
    ...items.flatMap(({ id, after }) => after.map((other) => `  i${other} --> i${id}`)),
  ].join('\n');
}

/** A checklist that `ralph run --plan` reads. Other text is fenced, so that no box or heading in it makes an item. */
export function planFile(request: string, { summary, items }: Proposal): string {
  const entry = ({ id, title, body, after }: ProposedItem) =>
    paragraphs(
      `- [ ] ${id}: ${unescaped(title)}`,
      after.length > 0 && `After: ${after.join(', ')}`,
      inert(body),
    ).replace(/\n(?=.)/g, '\n  ');
  return `${paragraphs('# Plan', inert(summary), '## Request', inert(request), '## Tasks', ...items.map(entry))}\n`;
}

const inert = (markdown: string) => (MAY_BE_A_TASK.test(markdown) ? fence(markdown.trim()) : markdown.trim());
