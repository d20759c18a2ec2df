/** Turns an Org file into a tree of headings and boxes, and sorts their lines into words, bookkeeping and notes. */
import type { Headline, ListItem, OrgData, OrgNode as Parsed, Section } from 'uniorg';
import { parse } from 'uniorg-parse/lib/parser.js';
import { visit } from 'unist-util-visit';
import { lineOf, numbersIn, rangeOf } from '../lines.js';
import { isNote } from '../notes.js';
import { keywordsOf, wordsIn, type Keywords } from './keywords.js';

export interface OrgDocument {
  lines: string[];
  keywords: Keywords;
  nodes: OrgNode[];
}

/** A heading, or a list item with a box. With neither keyword nor box it is no task. Every number is a line number. */
export interface OrgNode {
  title: string;
  /** The number of a heading's stars. A list item has none. */
  level?: number;
  keyword?: string;
  box?: 'open' | 'ticked';
  /** The keyword or tag that takes it, and all below it, out of the plan. */
  setAside?: string;
  isStructure?: boolean;
  children: OrgNode[];
  first: number;
  last: number;
  /** Where `SCHEDULED` and `DEADLINE` are. `CLOSED` must share that line. */
  planning?: number;
  /** The last of the lines at its start between which nothing may come. */
  headEnd: number;
  closedLines: number[];
  noteLines: number[];
  /** What it says below its first line, with its children. */
  textLines: number[];
}

interface Source {
  lines: string[];
  keywords: Keywords;
  /** The lines of blocks, in which nothing has a meaning. */
  literal: Set<number>;
  drawers: Set<number>;
}

export const CLOSED = /CLOSED:\s*\[[^\]]*\][ \t]*/;
export const HEADING_START = /^(\*+\s+)(\S+)/;
const PLANNING_LINE = /^\s*(CLOSED|SCHEDULED|DEADLINE):\s*[[<]/;
const PROGRESS_COOKIE = /\s*\[\d*(%|\/\d*)\]/g;
// The parser knows no box on a heading, and only some of the marks that people put in one.
const BOX = /^(?<before>\s*\S+\s+(?:\[[@#]\w+\]\s*)?)\[(?<mark>[\sxX~/?-])\](?=\s|$)/;
const BOX_IN_TITLE = /^\[[\sxX~?-]\]\s*(\[#\w+\]\s*)?/;

export function parseOrg(plain: string): OrgDocument {
  const text = plain.replaceAll('\u00A0', ' ');
  const lines = plain.split('\n');
  const keywords = keywordsOf(text);

  // The parser joins these into a regular expression as they are, and would find TODO in TODOS.
  const todoKeywords = [...wordsIn(keywords.sets), ...keywords.setAside].map(
    (keyword) => `${keyword.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')}(?=\\s|$)`,
  );
  const root = parse(text, { todoKeywords, trackPosition: true });
  const literal = linesOf(root, (node) => node.type.endsWith('-block'));
  const drawers = linesOf(root, (node) => node.type === 'property-drawer' || node.name === 'LOGBOOK');
  return { lines, keywords, nodes: nodesUnder(root, { lines, keywords, literal, drawers }) };
}

/** All that lies below a node, but for the trees that fail the test. */
export function within({ children }: OrgNode, test: (node: OrgNode) => boolean = () => true): OrgNode[] {
  return children.filter(test).flatMap((child) => [child, ...within(child, test)]);
}

export function withBox(line: string, box: string): string {
  return line.replace(BOX, `$<before>${box}`);
}

export function withoutCookies(words: string): string {
  return words.replace(PROGRESS_COOKIE, '');
}

function nodesUnder(parent: Parsed, source: Source): OrgNode[] {
  const children: Parsed[] = 'children' in parent ? parent.children : [];
  return children.flatMap((node) => {
    if (node.type === 'section') return headingOf(node, source);
    if (node.type === 'list-item') return boxOf(node, source);
    const mayHoldBoxes = node.type === 'plain-list' || (node.type === 'drawer' && node.name !== 'LOGBOOK');
    return mayHoldBoxes ? nodesUnder(node, source) : [];
  });
}

function headingOf(section: Section, source: Source): OrgNode[] {
  const [headline] = section.children;
  if (headline?.type !== 'headline') return [];
  const { first, last } = rangeOf(section);
  const line = lineOf(source.lines, first);
  const children = nodesUnder(section, source);
  const [planning, properties, subheading] = ['planning', 'property-drawer', 'section']
    .map((type) => section.children.find((node) => node.type === type))
    .map((node) => node && rangeOf(node));

  const isComment = headline.commented && /\sCOMMENT(\s|$)/.test(line);
  const { keyword, title } = wordsOf(headline, isComment, source.keywords);
  const isStructure = headline.tags.some((tag) => tag.toLowerCase() === 'structure');
  // Above tasks, [/] is a counter that has not been filled in.
  const isCounter = BOX.exec(line)?.groups?.mark === '/' && children.length > 0;
  const box = keyword || isStructure || isCounter ? undefined : boxIn(line);
  const ownEnd = subheading?.first ?? Infinity;
  const isOwn = (number: number) => (box ? isOutside(children, number) : number < ownEnd);

  const node: OrgNode = {
    title: box ? title.replace(BOX_IN_TITLE, '') : title,
    level: headline.level,
    children,
    first,
    last,
    planning: planning?.first,
    headEnd: properties?.last ?? planning?.first ?? first,
    isStructure,
    ...sortLines(numbersIn({ first: first + 1, last }), isOwn, source),
  };
  if (isComment) node.setAside = 'COMMENT';
  else if (headline.tags.includes('ARCHIVE')) node.setAside = 'ARCHIVE';
  else if (keyword && source.keywords.setAside.includes(keyword)) node.setAside = keyword;

  // A heading that is only a keyword, such as "* TODO", names the section below it.
  if (node.title && !isStructure) {
    node.keyword = keyword;
    node.box = box;
  }
  return [node];
}

function wordsOf(headline: Headline, isComment: boolean, { known }: Keywords): { keyword?: string; title: string } {
  // The parser also takes COMMENT off the front of a longer word.
  const title = withoutCookies(`${headline.commented && !isComment ? 'COMMENT' : ''}${headline.rawValue}`).trim();
  const keyword = headline.todoKeyword ?? undefined;
  // In "NEXT STEPS" the first word is no keyword.
  const isAllCapitals = keyword && !known.includes(keyword) && /^[A-Z\s:]+$/.test(title);
  return isAllCapitals ? { title: `${keyword} ${title}` } : { keyword, title };
}

function boxOf(item: ListItem, source: Source): OrgNode[] {
  const { first, last } = rangeOf(item);
  const line = lineOf(source.lines, first);
  const children = nodesUnder(item, source);
  const box = boxIn(line);
  const title = withoutCookies(line.replace(BOX, '')).trim();
  if (!box || !title) return children;

  const lead = item.children.find((node) => node.type === 'paragraph');
  const leadLines = lead && rangeOf(lead).first === first ? numbersIn(rangeOf(lead)) : [];
  const headEnd = leadLines.findLast((number) => lineOf(source.lines, number).trim()) ?? first;
  const sorted = sortLines(numbersIn({ first: first + 1, last }), (number) => isOutside(children, number), source);
  const { noteLines, textLines } = sorted;
  return [{ title, box, children, first, last, headEnd, closedLines: [], noteLines, textLines }];
}

function boxIn(line: string): OrgNode['box'] {
  const mark = BOX.exec(line)?.groups?.mark;
  if (mark === undefined) return undefined;
  return mark.toLowerCase() === 'x' ? 'ticked' : 'open';
}

function isOutside(nodes: OrgNode[], number: number): boolean {
  return nodes.every(({ first, last }) => number < first || number > last);
}

function sortLines(
  body: number[],
  isOwn: (number: number) => boolean,
  { lines, literal, drawers }: Source,
): Pick<OrgNode, 'closedLines' | 'noteLines' | 'textLines'> {
  const having = (test: (line: string) => boolean) => body.filter((n) => !literal.has(n) && test(lineOf(lines, n)));
  const dates = having((line) => PLANNING_LINE.test(line));
  const notes = having(isNote);
  const bookkeeping = new Set([...dates, ...notes]);
  return {
    closedLines: dates.filter((number) => isOwn(number) && CLOSED.test(lineOf(lines, number))),
    noteLines: notes.filter(isOwn),
    textLines: body.filter((number) => !drawers.has(number) && !bookkeeping.has(number)),
  };
}

function linesOf(root: OrgData, test: (node: { type: string; name?: string }) => boolean): Set<number> {
  const numbers = new Set<number>();
  visit(root, (node) => {
    if (test(node)) for (const number of numbersIn(rangeOf(node))) numbers.add(number);
  });
  return numbers;
}
