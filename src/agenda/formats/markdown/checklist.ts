/** Reads and marks the tasks that are boxes. */
import { keyOf } from '../entries.js';
import type { Mark } from '../format.js';
import { dedented, editLines, type LineEdits } from '../lines.js';
import { noteFor, progressOf } from '../notes.js';
import {
  addNote,
  EMPTY_BOX,
  IS_OPTIONAL,
  isOpenAndOptional,
  linesWith,
  notesAt,
  requiredOf,
  rewriting,
  withDescendants,
  type Box,
} from './boxes.js';
import { markingOfSteps, progressOfSteps, titlesOfTicked } from './steps.js';
import type { Source, Task } from './task.js';

const NUMBER = /^[*_]*(\d+(?:\.\d+)*)[.)]?[*_]*\s/;

/** Kiro writes 2.1 and 2.2 beside 2 as often as below it. They are its steps either way. */
export function checklistTasks(boxes: Box[], source: Source): Task[] {
  const groups: [Box, ...Box[]][] = [];
  for (const box of boxes) {
    const group = groups.at(-1);
    if (group && isNumberedUnder(group[0], box)) group.push(box);
    else groups.push([box]);
  }
  return groups.flatMap(([box, ...steps]) => (steps.length > 0 ? groupTask(box, steps, source) : tasksOf(box, source)));
}

function isNumberedUnder(parent: Box, box: Box): boolean {
  const [outer, inner] = [parent, box].map(({ title }) => NUMBER.exec(title)?.[1]);
  return outer !== undefined && inner !== undefined && inner.startsWith(`${outer}.`);
}

/** What a box says, with these boxes within it emptied. */
export function wordsOf(box: Box, within: Box[], { lines, tick }: Source): { title: string; text: string } {
  const below = linesWith(rewriting(within, lines, EMPTY_BOX), lines, { first: box.line + 1, last: box.last });
  const beside = tick.stamp ? ` ${box.title}`.replace(tick.stamp, '') : box.title;
  const text = `${beside.trim()}\n${dedented(below)}`.trim();
  return { title: text.replace(/\n.*/s, ''), text };
}

/** A tick on a parent is no proof of the open boxes below it, unless Ralph's note says that it did the whole. */
function tasksOf(box: Box, source: Source, parent?: string): Task[] {
  const { lines, saved } = source;
  const words = wordsOf(box, withDescendants([box]), source);
  const progress = progressOf(box.isTicked, notesAt(lines, box.noteLines));
  const task: Task = {
    item: {
      ...words,
      ...progress,
      doneSteps: box.isTicked ? undefined : titlesOfTicked(box.children),
      partOf: parent && keyOf(parent),
    },
    identity: parent && `${parent}\n${words.text}`,
    marked: (mark) => editLines(saved, marking(box, source, mark)),
    first: box.first,
    last: box.last,
    boxes: [box],
    reasonToLeave: isOpenAndOptional(box) ? IS_OPTIONAL : undefined,
  };
  const remaining = box.isTicked && progress.commit === undefined ? standingAlone(box.children) : [];
  return [task, ...remaining.flatMap((child) => tasksOf(child, source, words.text))];
}

/** The boxes below a ticked one that are open, or that Ralph has done as items of their own. */
function standingAlone(boxes: Box[]): Box[] {
  return boxes.flatMap((box) => {
    if (!box.isTicked) return box.isOptional ? [] : [box];
    return box.noteLines.length > 0 ? [box] : standingAlone(box.children);
  });
}

function marking(box: Box, { lines, tick }: Source, mark: Mark): LineEdits {
  if (mark.status !== 'done') {
    // Only what Ralph ticked along with a box is emptied along with it.
    const steps = box.isTicked && box.noteLines.length > 0 ? requiredOf(box.children) : [];
    return addNote(rewriting([box, ...steps], lines, EMPTY_BOX, tick.stamp), lines, box, noteFor(mark));
  }
  const steps = requiredOf(box.children).filter(({ isTicked }) => !isTicked);
  const edits = [...rewriting(steps, lines, '[x]'), ...rewriting([box], lines, tick.written(mark.at), tick.stamp)];
  return addNote(new Map(edits), lines, box, noteFor(mark));
}

function groupTask(box: Box, steps: Box[], source: Source): Task {
  const { lines, saved } = source;
  const boxes = [box, ...steps];
  const last = steps.at(-1)?.last ?? box.last;
  const { title, text } = wordsOf(box, withDescendants([box]), source);
  const below = linesWith(rewriting(withDescendants(steps), lines, EMPTY_BOX), lines, { first: box.last + 1, last });
  return {
    item: { title, text: `${text}\n${dedented(below)}`, ...progressOfSteps(boxes, lines) },
    marked: (mark) => editLines(saved, markingOfSteps(boxes, source, mark)),
    first: box.first,
    last,
    boxes,
    reasonToLeave: isOpenAndOptional(box) ? IS_OPTIONAL : undefined,
  };
}
