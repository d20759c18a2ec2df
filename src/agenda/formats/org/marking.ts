/** Marks a task of an Org file: its keyword or box, the boxes within it, and Ralph's note. */
import type { Mark } from '../format.js';
import { indentOf, insertAfter, lineOf, type LineEdits } from '../lines.js';
import { noteFor } from '../notes.js';
import { CLOSED, HEADING_START, withBox, within, type OrgDocument, type OrgNode } from './document.js';
import { keywordFor } from './keywords.js';

export function marking(task: OrgNode, { lines, keywords }: OrgDocument, mark: Mark): LineEdits {
  const isDone = mark.status === 'done';
  const line = lineOf(lines, task.first);
  const indent = task.level ? bodyIndent(task, lines) : line.slice(0, line.indexOf('[')).replace(/\S/g, ' ');

  const edits: LineEdits = new Map(task.noteLines.map((number) => [number, []]));
  for (const number of task.closedLines) {
    const rest = lineOf(lines, number).replace(CLOSED, '');
    edits.set(number, rest.trim() ? [rest] : []);
  }

  if (task.keyword) {
    const keyword = keywordFor(keywords.sets, task.keyword, isDone ? 'finished' : 'open');
    edits.set(task.first, [line.replace(HEADING_START, (_, stars: string) => stars + keyword)]);
    if (isDone) close(task, lines, `${indent}CLOSED: ${timestamp(mark.at)}`, edits);
  } else if (task.box === 'ticked' && !isDone) {
    edits.set(task.first, [withBox(line, '[ ]')]);
  }

  if (isDone) {
    for (const { first } of [task, ...within(task, (node) => !node.setAside)].filter(({ box }) => box === 'open')) {
      edits.set(first, [withBox(lineOf(lines, first), '[X]')]);
    }
  }

  const note = noteFor(mark);
  if (note) insertAfter(edits, lines, task.headEnd, indent + note);
  return edits;
}

function close({ planning, first }: OrgNode, lines: string[], closed: string, edits: LineEdits): void {
  if (planning) {
    const dates = lineOf(lines, planning).replace(CLOSED, '').trimStart();
    edits.set(planning, [dates ? `${closed} ${dates}` : closed]);
  } else {
    insertAfter(edits, lines, first, closed);
  }
}

/** Some files indent what is below a heading and some do not. */
function bodyIndent({ planning, first }: OrgNode, lines: string[]): string {
  const below = lineOf(lines, planning ?? first + 1);
  return below.trim() ? indentOf(below) : '';
}

/** Such as `[2026-11-02 Mon 09:14]`. Org has no time zones, so this is UTC. */
function timestamp(at: number): string {
  const date = new Date(at);
  const iso = date.toISOString();
  return `[${iso.slice(0, 10)} ${date.toUTCString().slice(0, 3)} ${iso.slice(11, 16)}]`;
}
