/** Sorts all that looks like a task in a Markdown text into items, criteria and what is left out. */
import { UserError } from '../../../errors.js';
import { inDependencyOrder } from '../dependencies.js';
import type { Found } from '../entries.js';
import { IS_A_CRITERION, type LeftOut } from '../format.js';
import { lineOf, numbersIn } from '../lines.js';
import { isNote } from '../notes.js';
import { withParts } from './box-keys.js';
import { boxesIn, IS_OPTIONAL, isOpenAndOptional, withDescendants, type Box } from './boxes.js';
import { checklistTasks } from './checklist.js';
import { isCriteria, reasonInTitle, reasonToLeave } from './section-kinds.js';
import { contains, isLabel, sectionsOf, type Section } from './sections.js';
import { MISTYPED, straysIn } from './strays.js';
import { withSurroundings } from './surroundings.js';
import { sectionTasks, taskIdIn } from './task-sections.js';
import type { Source, Task } from './task.js';

export const HOW_TO_WRITE_A_TASK = 'Write each as a line like "- [ ] Add a totals row".';

/** For a text of which only some sections are the plan. */
export interface Part {
  isPlan(section: Section): boolean;
  /** Why a box elsewhere is left out. */
  elsewhere: string;
}

/** `path` is undefined for an issue. Its author is not there to be told, so what is mistyped is only left out. */
export function planIn(source: Source, path: string | undefined, part?: Part): Found {
  const sections = sectionsOf(source);
  const boxes = boxesIn(source.root, source.lines);
  const isInPlan = (line: number) => !part || around(line, sections).some((section) => part.isPlan(section));

  const tasks = withSurroundings(withParts(tasksIn(sections, boxes, source), boxes, source), sections, source);
  const reasonFor = (task: Task) => (isInPlan(task.first) ? whyNoItem(task, sections, source) : part?.elsewhere);
  const sorted = tasks.filter(({ item }) => item.text).map((task) => ({ task, reason: reasonFor(task) }));
  // Criteria with no tasks beside them are the work.
  const hasTasks = sorted.some(({ reason }) => reason === undefined);
  const isItem = (reason: string | undefined) => reason === undefined || (!hasTasks && reason === IS_A_CRITERION);
  const items = sorted.filter(({ reason }) => isItem(reason)).map(({ task }) => task);

  const strays = straysIn(source).filter(({ line }) => isInPlan(line) && !boxes.some((box) => contains(box, line)));
  const mistyped = strays.find(({ reason }) => reason === MISTYPED);
  if (mistyped && path !== undefined) {
    throw new UserError(`${path}:${mistyped.line}: this box is mistyped, so it is no item. ${HOW_TO_WRITE_A_TASK}`);
  }

  const leftOut: LeftOut[] = [
    ...sorted.flatMap(({ task: { item }, reason }) =>
      reason && !isItem(reason) && item.status !== 'done' ? { title: item.title, reason } : [],
    ),
    ...optionalSteps(items),
    ...strays
      .filter(({ line }) => !items.some((task) => contains(task, line)))
      .map(({ title, reason }) => ({ title, reason })),
  ];
  const criteria = criteriaIn(sections, items, source);
  return { entries: inDependencyOrder(items, path ?? 'The issue'), leftOut, criteria };
}

function around(line: number, sections: Section[]): Section[] {
  return sections.filter((section) => contains(section, line));
}

/** Why the task's own words, or the headings above it, keep it from being an item. */
function whyNoItem(task: Task, sections: Section[], source: Source): string | undefined {
  // Where Ralph has begun a section, it is work whatever its heading says.
  const unbegun = around(task.first, sections).filter((each) => each.first < task.first && !hasNotes(each, source));
  return (
    task.reasonToLeave ??
    (task.item.status === 'open' ? reasonInTitle(task.item.title) : undefined) ??
    unbegun.map(reasonToLeave).find(Boolean) ??
    (unbegun.some(isCriteria) ? IS_A_CRITERION : undefined)
  );
}

/** The text of each outermost section of criteria that neither holds an item nor lies within one. */
function criteriaIn(sections: Section[], items: Task[], { lines }: Source): string[] {
  const all = sections.filter(isCriteria);
  return all
    .filter((section) => around(section.first, all).every((other) => other === section))
    .filter((section) => !items.some((task) => contains(task, section.first) || contains(section, task.first)))
    .map((section) => lines.slice(section.headEnd, section.last).join('\n').trim())
    .filter(Boolean);
}

function tasksIn(sections: Section[], boxes: Box[], source: Source): Task[] {
  const asides = sections.filter((section) => isAside(section) && !hasNotes(section, source));
  const hasChecklist = boxes.some(({ line }) => around(line, asides).length === 0);
  const headed = sectionTasks(sections, boxes, source, hasChecklist);
  const steps = new Set(headed.flatMap((task) => task.boxes));
  const loose = boxes.filter((box) => !steps.has(box));
  // Numbers group boxes only within a section.
  const headingOf = ({ line }: Box) => sections.findLast((section) => !isLabel(section) && section.first < line);
  const lists = new Map<Section | undefined, Box[]>();
  for (const box of loose) lists.set(headingOf(box), [...(lists.get(headingOf(box)) ?? []), box]);
  const listed = [...lists.values()].flatMap((list) => checklistTasks(list, source));
  return withDetailsJoined(listed, headed).sort((a, b) => a.first - b.first);
}

/** Some plans tick "Task 2" in one list, and describe it under a heading elsewhere. That is one task. */
function withDetailsJoined(listed: Task[], headed: Task[]): Task[] {
  const details = new Map(headed.flatMap((task) => (task.isOnlyText && task.id ? [[task.id, task] as const] : [])));
  const joined = new Set<Task>();
  const boxes = listed.map((task) => {
    const { title, text } = task.item;
    const section = details.get(taskIdIn(title) ?? '');
    if (!section) return task;
    joined.add(section);
    return {
      ...task,
      identity: task.identity ?? text,
      item: { ...task.item, text: `${text}\n\n${section.item.text}` },
    };
  });
  return [...boxes, ...headed.filter((task) => !joined.has(task))];
}

function isAside(section: Section): boolean {
  return isCriteria(section) || reasonToLeave(section) !== undefined;
}

function hasNotes(section: Section, { lines }: Source): boolean {
  return isAside(section) && numbersIn(section).some((number) => isNote(lineOf(lines, number)));
}

function optionalSteps(tasks: Task[]): LeftOut[] {
  const steps = new Set(tasks.flatMap(({ boxes }) => withDescendants(boxes)));
  return [...steps].filter(isOpenAndOptional).map(({ title }) => ({ title, reason: IS_OPTIONAL }));
}
