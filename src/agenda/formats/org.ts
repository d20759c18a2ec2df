import { plainText } from '../../text/plain-text.js';
import { fromEntries, itemsOf, type Entry, type Found } from './entries.js';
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
  const entryOf = (task: OrgTask): Entry => ({
    item: { title: task.node.title, text: textOf(task, document), ...progressOfTask(task.node, document) },
    identity: identityOf(task.node, document),
    marked: (mark) => editLines(saved, marking(task.node, document, mark)),
  });

  // A stored state may know each outermost heading with a known keyword by all its words, ticks included.
  const headings = knownHeadings(document.nodes, document);
  const stored = itemsOf(
    headings.map((node) => ({ ...entryOf({ node, headings: [] }), identity: wordsOf(node, document) })),
  );
  const storedKeys = new Map(headings.map((node, index) => [node, stored[index]?.key]));

  const entries = tasks.map((task) => {
    const entry = entryOf(task);
    const own = entry.identity === wordsOf(task.node, document) ? [] : [task.node];
    const parts = [...own, ...within(task.node)].flatMap((node) => storedKeys.get(node) ?? []);
    if (parts.length > 0) entry.item.parts = parts;
    return entry;
  });
  return { entries, leftOut };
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
