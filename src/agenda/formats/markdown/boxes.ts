/** Finds the list items that start with a box, and writes their ticks and notes. */
import type { ListItem, Nodes } from 'mdast';
import { CONTINUE, SKIP, visit } from 'unist-util-visit';
import { insertAfter, lineOf, numbersIn, rangeOf, type LineEdits, type LineRange } from '../lines.js';
import { isNote } from '../notes.js';

/** GitHub shows only the first three as boxes. Some formatters escape the brackets. */
export const BOX = /\\?\[(?<mark>[\sxX✓✔✅~/>?!-])\uFE0F?\\?\]/u;
const BULLETS = /^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)*/;
// Kiro puts a star on the box of an optional task. A bracket or a colon after a box would make it a link.
const STARTING_BOX = new RegExp(`^${BOX.source}(?<star>\\\\?\\*(?=\\s))?(?![(:[])`, 'u');

export interface Box extends LineRange {
  node: ListItem;
  line: number;
  column: number;
  /** As it is written, such as `[x]`. */
  source: string;
  isTicked: boolean;
  isOptional: boolean;
  /** The rest of its line. */
  title: string;
  /** The last line of the paragraph that it starts. */
  leadEnd: number;
  noteLines: number[];
  children: Box[];
}

/** How a format writes a tick. */
export interface Tick {
  /** Matches what is part of the tick, at the start of the text after the box. */
  stamp?: RegExp;
  written(at: number): string;
}

export const PLAIN_TICK: Tick = { written: () => '[x]' };
export const EMPTY_BOX = '[ ]';
export const IS_OPTIONAL = 'it is optional';

export const isTick = (mark: string | undefined) => /[xX✓✔✅]/u.test(mark ?? '');
export const isOpenAndOptional = ({ isOptional, isTicked }: Box) => isOptional && !isTicked;
/** Whether GitHub shows it as a box. */
export const isStandard = ({ node }: Box) => typeof node.checked === 'boolean';

// Unescaped, a reason could open an HTML element or become the head of a table.
export const escapedNote = (note: string) => note.replace(/[\\<|]/g, '\\$&');

export function notesAt(lines: string[], numbers: number[]): string[] {
  return numbers.map((number) => lineOf(lines, number).replace(/\\([\\<|])/g, '$1'));
}

/** The outermost boxes below a node. */
export function boxesIn(tree: Nodes, lines: string[], { withQuoted = false } = {}): Box[] {
  const boxes: Box[] = [];
  visit(tree, (node) => {
    const box = node === tree ? undefined : asBox(node, lines, withQuoted);
    if (box) boxes.push(box);
    return box || (node.type === 'blockquote' && !withQuoted) ? SKIP : CONTINUE;
  });
  return boxes;
}

export function withDescendants(boxes: Box[]): Box[] {
  return boxes.flatMap((box) => [box, ...withDescendants(box.children)]);
}

/** With their descendants, but without those that are optional. */
export function requiredOf(boxes: Box[]): Box[] {
  return boxes.flatMap((box) => (isOpenAndOptional(box) ? [] : [box, ...requiredOf(box.children)]));
}

function asBox(node: Nodes, lines: string[], withQuoted: boolean): Box | undefined {
  if (node.type !== 'listItem') return undefined;
  const [lead] = node.children;
  if (lead?.type !== 'paragraph') return undefined;

  const range = rangeOf(node);
  const afterBullets = (number: number) => `${lineOf(lines, number)} `.replace(BULLETS, '').slice(0, -1);
  const line = afterBullets(range.first) ? range.first : range.first + 1;
  const rest = afterBullets(line);
  const found = STARTING_BOX.exec(rest);
  if (!found) return undefined;
  const [box] = found;
  const { mark, star = '' } = found.groups ?? {};

  const noteLines = node.children
    .filter((child) => child.type === 'paragraph')
    .flatMap((paragraph) => numbersIn(rangeOf(paragraph)))
    .filter((number) => number > line && isNote(lineOf(lines, number)));
  return {
    ...range,
    node,
    line,
    column: lineOf(lines, line).length - rest.length,
    source: box.slice(0, box.length - star.length),
    isTicked: isTick(mark),
    isOptional: star !== '',
    title: rest.slice(box.length).trim(),
    leadEnd: rangeOf(lead).last,
    noteLines,
    children: boxesIn(node, lines, { withQuoted }),
  };
}

/** Writes these boxes anew, and takes Ralph's notes off them. */
export function rewriting(boxes: Box[], lines: string[], written: string, stamp?: RegExp): LineEdits {
  const edits: LineEdits = new Map();
  for (const { line, column, source, noteLines } of boxes) {
    const text = lineOf(lines, line);
    const box = source.startsWith('\\') ? written.replace(/[[\]]/g, '\\$&') : written;
    const rest = text.slice(column + source.length);
    edits.set(line, [text.slice(0, column) + box + (stamp ? rest.replace(stamp, '') : rest)]);
    for (const number of noteLines) edits.set(number, []);
  }
  return edits;
}

/** As one more line of the box's first paragraph, a note cannot change how the blocks after it nest. */
export function addNote(edits: LineEdits, lines: string[], box: Box, note: string | undefined): LineEdits {
  for (const number of box.noteLines) edits.set(number, []);
  if (!note) return edits;
  const indent = lineOf(lines, box.line).slice(0, box.column).replace(/\S/g, ' ');
  insertAfter(edits, lines, box.leadEnd, indent + escapedNote(note));
  return edits;
}

/** The lines of a range, with these edits. */
export function linesWith(edits: LineEdits, lines: string[], range: LineRange): string[] {
  return numbersIn(range).flatMap((number) => edits.get(number) ?? lineOf(lines, number));
}
