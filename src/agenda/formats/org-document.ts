/** Finds the tasks of an Org file, and sorts their lines into words, bookkeeping and notes. */
import type { Headline, OrgData, Section } from 'uniorg';
import { parse } from 'uniorg-parse/lib/parser.js';
import { visit } from 'unist-util-visit';
import { lineOf, numbersIn, rangeOf } from './lines.js';
import { isNote } from './notes.js';
import { keywordSets, type KeywordSet } from './org-keywords.js';

export interface OrgDocument {
  lines: string[];
  sets: KeywordSet[];
  tasks: OrgTask[];
}

/** Every number is a line number. */
export interface OrgTask {
  keyword: string;
  title: string;
  heading: number;
  /** Where `SCHEDULED` and `DEADLINE` are. `CLOSED` must share that line. */
  planning?: number;
  /** The last of the heading, the planning line and the properties, between which nothing may come. */
  headEnd: number;
  closedLines: number[];
  noteLines: number[];
  /** What the task says, with its subheadings. */
  textLines: number[];
}

export const CLOSED = /CLOSED:\s*\[[^\]]*\][ \t]*/;
const PLANNING_LINE = /^\s*(CLOSED|SCHEDULED|DEADLINE):\s*[[<]/;
const PROGRESS_COOKIE = /\s*\[\d*(%|\/\d*)\]/g;

export function parseOrg(plain: string): OrgDocument {
  const source = plain.replaceAll('\u00A0', ' ');
  const lines = plain.split('\n');
  const sets = keywordSets(source);

  // The parser joins these into a regular expression as they are, and would find TODO in TODOS.
  const todoKeywords = sets
    .flatMap(({ open, finished }) => [...open, ...finished])
    .map((keyword) => `${keyword.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')}(?=\\s|$)`);
  const root = parse(source, { todoKeywords, trackPosition: true });
  return { lines, sets, tasks: tasksUnder(root, lines) };
}

/** A task's subheadings are part of it, so they are finished or skipped with it. */
function tasksUnder(parent: OrgData | Section, lines: string[]): OrgTask[] {
  return parent.children.flatMap((section) => {
    if (section.type !== 'section') return [];
    const [headline] = section.children;
    if (headline?.type !== 'headline' || isSetAside(headline, lines)) return [];

    const isStructure = headline.tags.some((tag) => tag.toLowerCase() === 'structure');
    if (!headline.todoKeyword || isStructure) return tasksUnder(section, lines);
    return [{ keyword: headline.todoKeyword, title: titleOf(headline), ...sortLines(section, lines) }];
  });
}

function isSetAside(headline: Headline, lines: string[]): boolean {
  const isComment = headline.commented && /\sCOMMENT(\s|$)/.test(lineOf(lines, rangeOf(headline).first));
  return isComment || headline.tags.includes('ARCHIVE');
}

function titleOf({ commented, rawValue }: Headline): string {
  // The parser also takes COMMENT off the front of a longer word.
  return `${commented ? 'COMMENT' : ''}${rawValue}`.replace(PROGRESS_COOKIE, '').trim();
}

function sortLines(section: Section, lines: string[]): Omit<OrgTask, 'keyword' | 'title'> {
  const { first: heading, last } = rangeOf(section);
  const child = (type: string) => section.children.find((node) => node.type === type);
  const [planning, properties, subheading] = ['planning', 'property-drawer', 'section']
    .map(child)
    .map((node) => node && rangeOf(node));

  const literal = linesOf(section, (node) => node.type.endsWith('-block'));
  const drawers = linesOf(section, (node) => node.type === 'property-drawer' || node.name === 'LOGBOOK');
  const body = numbersIn({ first: heading + 1, last });
  const having = (test: (line: string) => boolean) => body.filter((n) => !literal.has(n) && test(lineOf(lines, n)));
  const isOwn = (number: number) => number < (subheading?.first ?? Infinity);

  const dates = having((line) => PLANNING_LINE.test(line));
  const notes = having(isNote);
  const bookkeeping = new Set([...drawers, ...dates, ...notes]);
  return {
    heading,
    planning: planning?.first,
    headEnd: properties?.last ?? planning?.first ?? heading,
    closedLines: dates.filter((number) => isOwn(number) && CLOSED.test(lineOf(lines, number))),
    noteLines: notes.filter(isOwn),
    textLines: body.filter((number) => !bookkeeping.has(number)),
  };
}

function linesOf(section: Section, test: (node: { type: string; name?: string }) => boolean): Set<number> {
  const numbers = new Set<number>();
  visit(section, (node) => {
    if (test(node)) for (const number of numbersIn(rangeOf(node))) numbers.add(number);
  });
  return numbers;
}
