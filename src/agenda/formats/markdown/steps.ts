/** A task that is made of steps is done when all of them are ticked. Its note is on the last one. */
import type { Mark, PlanItem } from '../format.js';
import type { LineEdits } from '../lines.js';
import { noteFor, progressOf } from '../notes.js';
import { addNote, EMPTY_BOX, notesAt, requiredOf, rewriting, type Box } from './boxes.js';
import type { Source } from './task.js';

const lastOf = (steps: Box[]) => steps.findLast(({ isOptional }) => !isOptional);

export function titlesOfTicked(steps: Box[]): string[] | undefined {
  const titles = requiredOf(steps).flatMap(({ isTicked, title }) => (isTicked ? title : []));
  return titles.length > 0 ? titles : undefined;
}

export function areTicked(steps: Box[], lines: string[]): boolean {
  return steps.every(({ isTicked, isOptional, noteLines, children }) => {
    if (!isTicked) return isOptional;
    return progressOf(true, notesAt(lines, noteLines)).commit !== undefined || areTicked(children, lines);
  });
}

export function progressOfSteps(steps: Box[], lines: string[]): Pick<PlanItem, 'status' | 'doneSteps'> {
  const isDone = areTicked(steps, lines);
  const progress = progressOf(isDone, notesAt(lines, lastOf(steps)?.noteLines ?? []));
  return isDone ? progress : { ...progress, doneSteps: titlesOfTicked(steps) };
}

/** Steps that people have ticked keep their ticks, unless the whole task was done and is opened again. */
export function tickingOfSteps(steps: Box[], { lines, tick }: Source, mark: Mark): LineEdits {
  const all = requiredOf(steps);
  if (mark.status === 'done') {
    const open = all.filter(({ isTicked }) => !isTicked);
    return rewriting(open, lines, tick.written(mark.at), tick.stamp);
  }
  return rewriting(areTicked(steps, lines) ? all : [], lines, EMPTY_BOX, tick.stamp);
}

export function markingOfSteps(steps: Box[], source: Source, mark: Mark): LineEdits {
  const edits = tickingOfSteps(steps, source, mark);
  const last = lastOf(steps);
  return last ? addNote(edits, source.lines, last, noteFor(mark)) : edits;
}
