/** Fills a repository's pull request template by its headings, which needs no model. */
import type { Root, RootContent } from 'mdast';
import { SKIP, visit } from 'unist-util-visit';
import { type Edit, parse, rewrite, spanOf } from '../../text/markdown-tree.js';
import { withoutClosing } from '../../text/markdown.js';
import { oneLine } from '../../text/shorten.js';

/** Finished Markdown, used as it is. An empty part is left out. */
export interface TemplateParts {
  summary: string;
  testing: string;
  /** Such as `Closes #4`. */
  reference: string;
}

type Part = keyof TemplateParts;

export const PARTS = ['summary', 'testing', 'reference'] as const;

export const MAX_TEMPLATE_CHARS = 20_000;
const MAX_OPEN_HEADINGS = 10;

/** The first match says what a heading asks for: "Describe your tests" is about tests, "Type of change" about none. */
const TOPICS: [RegExp, Part | undefined][] = [
  [/check ?list|\b(?:types?|kinds?) of\b|breaking|screenshot|release note|changelog|user.facing/i, undefined],
  [/\b(?:test(?:s|ed|ing)?|verif\w+|validation|qa)\b/i, 'testing'],
  [/\b(?:descri\w+|summary|overview)\b/i, 'summary'],
  [/\b(?:issues?|tickets?|related|references?|closes|fixes)\b/i, 'reference'],
  [/\b(?:what|changes?|purpose|about|motivation|why)\b/i, 'summary'],
];

/** A line that waits for a number: `Fixes #`, `Closes #123`, `Resolves # (issue)`, `Fixes #<number>`. */
const PLACEHOLDER =
  /^(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[: ]{1,3}(?:#[\w.…?-]{0,30})? ?(?:[([{<][^\n)\]}>]{0,80}[)\]}>])?\.? ?$/gim;

export function fillTemplate(template: string, parts: TemplateParts): string {
  const source = template.replaceAll('\r\n', '\n').trim();
  // The extra paragraph goes missing if the template leaves a comment or a fence open.
  const tree = source === '' ? undefined : parse(`${source}\n\nend`);
  const endsOpen = tree?.children.pop()?.type !== 'paragraph';

  const edits: Edit[] = [];
  const unplaced: Part[] = [];
  for (const part of PARTS.filter((name) => parts[name] !== '')) {
    const edit = tree && placeOf(part, parts[part], tree, source);
    if (edit) edits.push(edit);
    else unplaced.push(part);
  }

  const before = unplaced.filter((part) => endsOpen || part === 'summary');
  const after = unplaced.filter((part) => !before.includes(part));
  const filled = rewrite(source, edits, withoutClosing).trimEnd();
  return [...before.map((part) => parts[part]), filled, ...after.map((part) => parts[part])]
    .filter(Boolean)
    .join('\n\n');
}

/** The headings that Ralph puts no part of its own under, and that are not just a list of boxes for people to tick. */
export function openHeadingsOf(template: string): string[] {
  const source = template.replaceAll('\r\n', '\n');
  const nodes = (source.length <= MAX_TEMPLATE_CHARS && parse(source)?.children) || [];
  const taken = PARTS.map((part) => nodes.find((node) => topicOf(node, source) === part));
  const open = nodes.flatMap((node, index) => {
    const title = titleOf(node, source);
    if (title === undefined || taken.includes(node) || /check ?list|screenshot/i.test(title)) return [];
    const later = nodes.slice(index + 1);
    const next = later.find((each) => titleOf(each, source) !== undefined);
    const below = next ? later.slice(0, later.indexOf(next)) : later;
    const hasBoxes = below.some((each) => each.type === 'list' && each.children.some((item) => item.checked !== null));
    const isOnlyATitle =
      below.length === 0 && node.type === 'heading' && next?.type === 'heading' && next.depth > node.depth;
    return hasBoxes || isOnlyATitle ? [] : title;
  });
  return [...new Set(open)].slice(0, MAX_OPEN_HEADINGS);
}

/** Undefined if the body has no such heading. */
export function withTextUnder(heading: string, text: string, body: string): string | undefined {
  const node = parse(body)?.children.find((each) => titleOf(each, body) === heading);
  return node && rewrite(body, [under(node, text, body)], (rest) => rest);
}

function placeOf(part: Part, text: string, tree: Root, source: string): Edit | undefined {
  const placeholder = part === 'reference' ? placeholderIn(tree, source) : undefined;
  if (placeholder) {
    // A part is made of whole lines, so it takes the place of a bullet or a quotation mark too.
    return { start: source.lastIndexOf('\n', placeholder.start) + 1, end: placeholder.end, text };
  }

  const heading = tree.children.find((node) => topicOf(node, source) === part);
  return heading && under(heading, text, source);
}

function under(heading: RootContent, text: string, source: string): Edit {
  const { end } = spanOf(heading);
  return { start: end, end, text: `\n\n${text}${source.startsWith('\n\n', end) ? '' : '\n'}` };
}

function topicOf(node: RootContent, source: string): Part | undefined {
  const title = titleOf(node, source);
  return title === undefined ? undefined : TOPICS.find(([words]) => words.test(title))?.[1];
}

/** Undefined unless the node is a heading. Many templates use a bold line for one. */
function titleOf(node: RootContent, source: string): string | undefined {
  const { start, end } = spanOf(node);
  const text = source.slice(start, end);
  const isHeading = node.type === 'heading' || (node.type === 'paragraph' && /^\*\*[^*\n]+\*\*:?$/.test(text));
  return isHeading ? oneLine(text.replace(/<!--[^]*?-->|^#+|\*\*|\n[=-]+$/g, '')) : undefined;
}

function placeholderIn(tree: Root, source: string): Omit<Edit, 'text'> | undefined {
  const found: Omit<Edit, 'text'>[] = [];
  visit(tree, (node) => {
    if (node.type === 'listItem' && typeof node.checked === 'boolean') return SKIP;
    if (node.type !== 'paragraph') return undefined;
    const { start, end } = spanOf(node);
    for (const { index, 0: line } of source.slice(start, end).matchAll(PLACEHOLDER)) {
      found.push({ start: start + index, end: start + index + line.length });
    }
    return SKIP;
  });
  return found[0];
}
