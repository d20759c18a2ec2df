import { plainText } from '../../text/plain-text.js';
import { fromEntries, type Entry } from './entries.js';
import type { Mark, PlanFormat } from './format.js';
import { dedented, editLines, indentOf, insertAfter, lineOf, type LineEdits } from './lines.js';
import { noteFor, progressOf } from './notes.js';
import { CLOSED, parseOrg, type OrgDocument, type OrgTask } from './org-document.js';
import { isFinished, keywordFor } from './org-keywords.js';

const STARTER = `#+TITLE: Plan
#+TODO: TODO | DONE CANCELLED

* First milestone :structure:
** TODO Replace this with the first change, small enough for one commit
   The text below a heading belongs to its task: say how to tell that it works.
** TODO Replace this with the next change
`;

const HEADING_START = /^(\*+\s+)(\S+)/;

export const org: PlanFormat = {
  name: 'org',
  recognises: (path) => /\.org$/i.test(path),
  ...fromEntries(
    (text) => ({ entries: entriesOf(text) }),
    'Write each as a heading like "* TODO Add a totals row", with a keyword of this file.',
  ),
  starter: { 'todo.org': STARTER },
};

function entriesOf(saved: string): Entry[] {
  const document = parseOrg(plainText(saved));
  const { lines, sets } = document;
  const keywords = new Set(sets.flatMap(({ open, finished }) => [...open, ...finished]));
  const withoutKeyword = (line: string) =>
    line.replace(HEADING_START, (start, stars: string, word: string) => (keywords.has(word) ? stars : start));

  return document.tasks
    .filter(({ title }) => title)
    .map((task) => {
      const { title, keyword, closedLines, noteLines, textLines } = task;
      const body = textLines.map((number) => lineOf(lines, number));
      const notes = noteLines.map((number) => lineOf(lines, number));
      const ticked = isFinished(sets, keyword) || closedLines.length > 0;
      return {
        item: { title, text: `${title}\n${dedented(body)}`.trim(), ...progressOf(ticked, notes) },
        // The worker must see which subheadings are cancelled, but finishing one does not make this another task.
        identity: [title, ...body.map(withoutKeyword)].join('\n').trim(),
        marked: (mark) => editLines(saved, marking(task, document, mark)),
      };
    });
}

function marking(task: OrgTask, { lines, sets }: OrgDocument, mark: Mark): LineEdits {
  const heading = lineOf(lines, task.heading);
  const keyword = keywordFor(sets, task.keyword, mark.status === 'done' ? 'finished' : 'open');
  const indent = bodyIndent(task, lines);

  const edits: LineEdits = new Map(task.noteLines.map((number) => [number, []]));
  edits.set(task.heading, [heading.replace(HEADING_START, (_, stars: string) => stars + keyword)]);
  for (const number of task.closedLines) {
    const rest = lineOf(lines, number).replace(CLOSED, '');
    edits.set(number, rest.trim() ? [rest] : []);
  }

  if (mark.status === 'done') {
    const closed = `CLOSED: ${timestamp(mark.at)}`;
    if (task.planning) {
      const dates = lineOf(lines, task.planning).replace(CLOSED, '').trimStart();
      edits.set(task.planning, [indent + (dates ? `${closed} ${dates}` : closed)]);
    } else {
      insertAfter(edits, lines, task.heading, indent + closed);
    }
  }

  const note = noteFor(mark);
  if (note) insertAfter(edits, lines, task.headEnd, indent + note);
  return edits;
}

/** Some files indent what is below a heading and some do not. */
function bodyIndent({ planning, heading }: OrgTask, lines: string[]): string {
  const below = lineOf(lines, planning ?? heading + 1);
  return below.trim() ? indentOf(below) : '';
}

/** Such as `[2026-11-02 Mon 09:14]`. Org has no time zones, so this is UTC. */
function timestamp(at: number): string {
  const date = new Date(at);
  const iso = date.toISOString();
  return `[${iso.slice(0, 10)} ${date.toUTCString().slice(0, 3)} ${iso.slice(11, 16)}]`;
}
