/** What a plan says around a task, which its worker must know too. */
import { clip } from '../../../text/shorten.js';
import { lineOf, numbersIn, rangeOf } from '../lines.js';
import { contains, isLabel, type Section } from './sections.js';
import type { Source, Task } from './task.js';

const MAX_INTRODUCTION_CHARS = 600;

/** Gives each task its headings with the introduction of the nearest, and a box the text that follows it. */
export function withSurroundings(tasks: Task[], sections: Section[], source: Source): Task[] {
  const starts = [...tasks, ...sections.filter((each) => !isLabel(each))].map(({ first }) => first);
  const silent = source.root.children.filter(({ type }) => type === 'html' || type === 'thematicBreak').map(rangeOf);

  function textAfter(line: number): string {
    const next = starts.reduce((least, start) => (start > line ? Math.min(least, start) : least), Infinity);
    return numbersIn({ first: line + 1, last: Math.max(line, Math.min(next - 1, source.lines.length)) })
      .filter((number) => !silent.some((range) => contains(range, number)))
      .map((number) => lineOf(source.lines, number))
      .join('\n')
      .trim();
  }

  return tasks.map((task) => {
    const above = sections.filter((each) => !isLabel(each) && each.first < task.first && contains(each, task.first));
    const nearest = above.at(-1);
    const introduction = nearest ? clip(textAfter(nearest.headEnd), MAX_INTRODUCTION_CHARS) : '';
    const context = [above.map(({ title }) => title).join(' > '), introduction].filter(Boolean).join('\n');
    const below = task.item.partOf ? '' : textAfter(task.last);
    const { text } = task.item;
    return {
      ...task,
      identity: task.identity ?? text,
      item: { ...task.item, text: below ? `${text}\n\n${below}` : text, context: context || undefined },
    };
  });
}
