import { plainText } from '../../text/plain-text.js';
import { fromEntries, keysOf, type Entry, type Found } from './entries.js';
import type { PlanFormat } from './format.js';
import { dedented, editLines, lineOf } from './lines.js';
import {
  HEADING_START,
  parseOrg,
  withBox,
  within,
  withoutCookies,
  type OrgDocument,
  type OrgNode,
} from './org/document.js';
import { marking } from './org/marking.js';
import { progressOfTask, tasksOf, type OrgTask } from './org/tasks.js';

const STARTER = `#+TITLE: Plan
#+TODO: TODO | DONE CANCELLED

* First milestone :structure:
** TODO Replace this with the first change, small enough for one commit
   The text below a heading belongs to its task: say how to tell that it works.
** TODO Replace this with the next change
`;

export const org: PlanFormat = {
  name: 'org',
  recognises: (path) => /\.org$/i.test(path),
  ...fromEntries(
    find,
    'Write each as a heading like "* TODO Add a totals row", with a keyword of this file, or as "- [ ] Add a totals row".',
  ),
  starter: { 'todo.org': STARTER },
};

function find(saved: string): Found {
  const document = parseOrg(plainText(saved));
  const { tasks, leftOut } = tasksOf(document);
  const storedKeys = storedKeysOf(document);

  const entries = tasks.map((task): Entry => {
    const { node } = task;
    const identity = identityOf(node, document);
    const own = identity === wordsOf(node, document) ? [] : [node];
    const parts = [...own, ...within(node)].flatMap((each) => storedKeys.get(each) ?? []);
    const item = { title: node.title, text: textOf(task, document), ...progressOfTask(node, document) };
    return {
      item: parts.length > 0 ? { ...item, parts } : item,
      identity,
      marked: (mark) => editLines(saved, marking(node, document, mark)),
    };
  });
  return { entries, leftOut };
}

/** A stored state may know each outermost heading with a known keyword by all its words, ticks included. */
function storedKeysOf(document: OrgDocument): Map<OrgNode, string | undefined> {
  const headings = knownHeadings(document.nodes, document);
  const keys = keysOf(headings.map((node) => wordsOf(node, document)));
  return new Map(headings.map((node, index) => [node, keys[index]]));
}

function knownHeadings(nodes: OrgNode[], document: OrgDocument): OrgNode[] {
  return nodes.flatMap((node) => {
    if (node.setAside === 'COMMENT' || node.setAside === 'ARCHIVE') return [];
    const isKnown = document.keywords.known.includes(node.keyword ?? '');
    return isKnown ? [node] : knownHeadings(node.children, document);
  });
}

function textOf({ node, headings }: OrgTask, { lines }: OrgDocument): string {
  const text = `${node.title}\n${dedented(node.textLines.map((number) => lineOf(lines, number)))}`.trim();
  // The few words beside a box often make sense only with the heading above them.
  return node.box && headings.length > 0 ? `${text}\n\nUnder: ${headings.join(' > ')}` : text;
}

/** Finishing a task ticks its boxes, which must not make it another task. */
function identityOf(node: OrgNode, document: OrgDocument): string {
  const boxes = new Set(within(node).flatMap(({ box, first }) => (box ? first : [])));
  const unticked = (line: string, number: number) => (boxes.has(number) ? withBox(line, '[ ]') : line);
  const words = wordsOf(node, document, unticked);
  // The box keeps a box and a heading with the same words from taking each other's key.
  return node.box ? `[ ] ${withoutCookies(words)}` : words;
}

/** The worker must see which subheadings are cancelled, but finishing one does not make this another task. */
function wordsOf(
  { title, textLines }: OrgNode,
  { lines, keywords }: OrgDocument,
  rewrite: (line: string, number: number) => string = (line) => line,
): string {
  const withoutKeyword = (line: string) =>
    line.replace(HEADING_START, (start, stars: string, word: string) =>
      keywords.known.includes(word) ? stars : start,
    );
  const body = textLines.map((number) => withoutKeyword(rewrite(lineOf(lines, number), number)));
  return [title, ...body].join('\n').trim();
}
