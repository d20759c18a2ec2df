/** Reads and marks the tasks that are whole sections, such as "Task 2: Add the button" with its steps and text. */
import type { Root } from 'mdast';
import { visit } from 'unist-util-visit';
import type { Mark } from '../format.js';
import { dedented, editLines, indentOf, insertAfter, lineOf, numbersIn, rangeOf, type LineEdits } from '../lines.js';
import { isNote, noteFor, progressOf } from '../notes.js';
import {
  BOX,
  EMPTY_BOX,
  escapedNote,
  isTick,
  linesWith,
  notesAt,
  rewriting,
  withDescendants,
  type Box,
} from './boxes.js';
import { reasonToLeave } from './section-kinds.js';
import { contains, isLabel, type Section } from './sections.js';
import { statusLineIn, type StatusLine } from './status-line.js';
import { areTicked, markingOfSteps, progressOfSteps, tickingOfSteps, titlesOfTicked } from './steps.js';
import type { Source, Task } from './task.js';

const LEAD = String.raw`^(?:\\?\[[^\]]*\])?[^\p{L}\d]*(?:\d+[.)]\s*)?`;
const ID = String.raw`(?<id>[a-z]{0,3}-?\d+[a-z]?(?:[.-]\d+[a-z]?)*\b|(?<=\s)[a-z](?=\s*[:.]))`;
const TASK_HEADING = new RegExp(
  String.raw`${LEAD}(?:(?:sub)?task|iteration|(?:user )?story|T(?=-?\d)|US(?=-\d))[\s#-]*${ID}`,
  'iu',
);
const STEP_HEADING = new RegExp(String.raw`${LEAD}step\s+\d`, 'iu');
const HEADING_BOX = new RegExp(`^${BOX.source}\\s+`, 'u');
const SAID_DONE =
  /^✅|(?:✅(?: ?(?:[Dd]one|DONE|[Cc]ompleted?|COMPLETED?))?|[([](?:[Dd]one|[Cc]ompleted?|DONE|COMPLETED?)[)\]]|[-–—] (?:DONE|COMPLETED?))$/u;
const STORY_HEADING = /^\P{L}*(?:user )?story\b/iu;
const DEPENDENCIES = /^\s*(?:[-*+]\s+)?[*_]*(?:dependencies|depends on|blocked by)[*_]*:(?<list>.*)/i;
const DEPENDENCY = /(?:^[\s*_]*|[,&]\s*|\band\s+|\btasks?\s+)(?:T-?|US-)?(\d+[a-z]?(?:\.\d+[a-z]?)*)(?![\w-])/gi;
const UPDATED_AT = /^\s*(?:[-*+]\s+)?[*_]*updated at[*_]*:/i;

/** A section, with the lines that are prose and not code. */
interface TaskSection extends Section {
  steps: Box[];
  prose: number[];
  status?: StatusLine & { line: number };
}

/** `hasChecklist`: some box is work, and not a criterion or a later idea. */
export function sectionTasks(sections: Section[], boxes: Box[], source: Source, hasChecklist: boolean): Task[] {
  const prose = proseLines(source.root);
  const headed = sections
    .filter((section) => !isLabel(section))
    .map((section): TaskSection => {
      const asides = sections.filter((other) => other.first > section.first && reasonToLeave(other));
      const steps = boxes.filter(
        ({ line }) => contains(section, line) && !asides.some((aside) => contains(aside, line)),
      );
      const own = prose.filter((line) => contains(section, line) && !steps.some((step) => contains(step, line)));
      const firstBelow = sections.find((other) => !isLabel(other) && other.first > section.first)?.first ?? Infinity;
      const [status] = own.flatMap((line) => {
        const found = line < firstBelow && statusLineIn(lineOf(source.lines, line));
        return found ? { ...found, line } : [];
      });
      return { ...section, steps, prose: own, status };
    });
  const tasks = tasksAmong(headed, boxes, hasChecklist);
  const elsewhere = boxes.filter(({ line }) => !tasks.some((task) => contains(task, line)));
  return tasks.map((section) => taskOf(withOverviewBox(section, elsewhere), source));
}

/** A list of all tasks may have a box for this one, which is then ticked with its steps. */
function withOverviewBox(section: TaskSection, elsewhere: Box[]): TaskSection {
  const id = taskIdIn(section.title);
  if (id === undefined || (section.steps.length === 0 && !section.status)) return section;
  return { ...section, steps: [...elsewhere.filter(({ title }) => taskIdIn(title) === id), ...section.steps] };
}

/** The 2.1 of "Task 2.1: Add the button". */
export function taskIdIn(title: string): string | undefined {
  const id = TASK_HEADING.exec(title)?.groups?.id;
  return id && withoutPadding(id);
}

const withoutPadding = (id: string) => id.replace(/^[a-z]*-?0*(?=\d)/i, '');

function proseLines(root: Root): number[] {
  const numbers: number[] = [];
  visit(root, (node) => {
    if (node.type === 'paragraph' || node.type === 'heading') numbers.push(...numbersIn(rangeOf(node)));
    return node.type === 'blockquote' ? 'skip' : true;
  });
  return numbers;
}

/** A heading with task headings below it only groups them. One above the whole of a checklist is its title. */
function tasksAmong(sections: TaskSection[], boxes: Box[], hasChecklist: boolean): TaskSection[] {
  const isTitle = (section: TaskSection) =>
    section === sections[0] &&
    section.depth === 1 &&
    sections.slice(1).every(({ depth }) => depth > 1) &&
    boxes.length > 0;
  // spec-kit names its stories in prose too, and above boxes that are tasks themselves.
  const isOnlyAStory = ({ title, steps, status }: TaskSection) =>
    STORY_HEADING.test(title) && !status && boxes.length > 0 && steps.every((step) => taskIdIn(step.title));
  const candidates = sections.filter((section) => !isTitle(section) && !isOnlyAStory(section));
  const named = candidates.filter(
    ({ title, status }) => TASK_HEADING.test(title) || HEADING_BOX.test(title) || status?.hasBox,
  );
  // Plans also have steps for trying the result by hand, and those have no boxes.
  const steps = candidates.filter(
    ({ title, steps }) => STEP_HEADING.test(title) && (steps.length > 0 || !hasChecklist),
  );
  const tasks = named.length > 0 ? named : steps;
  return tasks.filter((task) => !tasks.some((other) => other !== task && contains(task, other.first)));
}

function taskOf(section: TaskSection, source: Source): Task {
  const { lines, saved } = source;
  const { steps, status, prose, headEnd, first, last } = section;
  const having = (test: (line: string) => boolean) => prose.filter((number) => test(lineOf(lines, number)));
  const noteLines = having(isNote);

  const bookkeeping = [...noteLines, ...having((line) => UPDATED_AT.test(line)), ...(status ? [status.line] : [])];
  const bare = rewriting(withDescendants(steps), lines, EMPTY_BOX, source.tick.stamp);
  for (const number of bookkeeping) bare.set(number, []);
  const title = section.title.replace(HEADING_BOX, '');
  const text = `${title}\n${dedented(linesWith(bare, lines, { first: headEnd + 1, last }))}`.trim();

  const listed = prose.flatMap((number) => DEPENDENCIES.exec(lineOf(lines, number))?.groups?.list ?? []);
  return {
    item: { title, text, ...progressOfSection(section, notesAt(lines, noteLines), lines) },
    marked: (mark) => editLines(saved, marking(section, noteLines, source, mark)),
    first,
    last,
    boxes: steps,
    isOnlyText: steps.length + noteLines.length === 0 && !status && !HEADING_BOX.test(section.title),
    id: taskIdIn(section.title),
    dependsOn: listed.flatMap((list) => [...list.matchAll(DEPENDENCY)].flatMap(([, id = '']) => withoutPadding(id))),
    reasonToLeave: status?.dropped && `it is marked as ${status.dropped}`,
  };
}

/** Whether the section's steps alone say if it is done. */
function goesBySteps({ steps, status, title }: TaskSection): boolean {
  return !status && !HEADING_BOX.test(title) && steps.some(({ isOptional }) => !isOptional);
}

/** With no box and no status line, Ralph's note is the only tick that it can have. */
function progressOfSection(section: TaskSection, notes: string[], lines: string[]) {
  const { steps, status, title } = section;
  if (goesBySteps(section)) return progressOfSteps(steps, lines);

  const hasDoneNote = progressOf(true, notes).commit !== undefined;
  const box = HEADING_BOX.exec(title)?.groups;
  const isTicked = status?.isFinished ?? (box ? isTick(box.mark) : hasDoneNote || SAID_DONE.test(title));
  const isDone = isTicked && (hasDoneNote || areTicked(steps, lines));
  return { ...progressOf(isDone, notes), doneSteps: isDone ? undefined : titlesOfTicked(steps) };
}

function marking(section: TaskSection, noteLines: number[], source: Source, mark: Mark): LineEdits {
  const { steps, status, first, headEnd, title } = section;
  const { lines } = source;
  if (goesBySteps(section)) return markingOfSteps(steps, source, mark);

  const isDone = mark.status === 'done';
  const wasDone = progressOfSection(section, notesAt(lines, noteLines), lines).status === 'done';
  const edits: LineEdits = isDone || wasDone ? tickingOfSteps(steps, source, mark) : new Map<number, string[]>();
  for (const number of noteLines) edits.set(number, []);
  if (HEADING_BOX.test(title)) edits.set(first, [lineOf(lines, first).replace(BOX, isDone ? '[x]' : EMPTY_BOX)]);
  if (status && status.isFinished !== isDone) edits.set(status.line, [status.written(isDone)]);

  const note = noteFor(mark);
  const above = status ? lineOf(lines, status.line) : '';
  if (note) {
    insertAfter(
      edits,
      lines,
      status?.line ?? headEnd,
      indentOf(above.replace(/^(\s*)[-*+](?=\s)/, '$1 ')) + escapedNote(note),
    );
  }
  return edits;
}
