/** A stored state of version 1 knows each outermost standard box as an item, by a key that is made here again. */
import { keyOf, keysOf } from '../entries.js';
import { boxesIn, isStandard, withDescendants, type Box } from './boxes.js';
import { wordsOf } from './checklist.js';
import type { Source, Task } from './task.js';

const outermostStandard = (boxes: Box[]): Box[] =>
  boxes.flatMap((box) => (isStandard(box) ? box : outermostStandard(box.children)));

export function withParts(tasks: Task[], boxes: Box[], source: Source): Task[] {
  const standard = outermostStandard(boxes);
  const texts = standard.map((box) => {
    const within = withDescendants([box, ...boxesIn(box.node, source.lines, { withQuoted: true })]);
    return wordsOf(box, within.filter(isStandard), source).text;
  });
  const keys = new Map(keysOf(texts).map((key, index) => [standard[index], key]));

  return tasks.map((task) => {
    // A box of another kind gets a key that no state has, so it is never taken to be done.
    const parts = task.boxes
      .filter(({ isOptional }) => !isOptional)
      .map((box) => keys.get(box) ?? keyOf(`${box.line}`));
    const isItsOwn = task.item.partOf !== undefined || parts.join() === keyOf(task.identity ?? task.item.text);
    return isItsOwn || parts.length === 0 ? task : { ...task, item: { ...task.item, parts } };
  });
}
