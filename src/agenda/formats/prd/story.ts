/** Reads the stories of one list in a JSON plan. */
import type { JSONPath } from 'jsonc-parser';
import { paragraphs } from '../../../prompts/blocks.js';
import type { Entry } from '../entries.js';
import type { LeftOut } from '../format.js';
import { isNote, progressOf } from '../notes.js';
import { fieldsNamed, folded, isObject, type JsonFile, type JsonObject } from './json-file.js';
import type { StoryList } from './lists.js';
import { progressIn, stateOf, unclearField, type Progress } from './status.js';
import { fieldsShown, identityOf, labelOf, titleOf, without } from './text.js';

const SUBTASK_FIELDS = ['subtasks', 'tasks', 'stories', 'steps', 'children', 'checklist', 'acceptancecriteria'];
const MEDIUM = 2;
/** Each word ranks as its index, like P0 to P4. */
const PRIORITY_WORDS = [
  ['critical', 'urgent', 'blocker', 'highest', 'veryhigh'],
  ['high', 'major', 'must', 'musthave'],
  ['medium', 'med', 'normal', 'should', 'shouldhave'],
  ['low', 'minor', 'could', 'couldhave', 'nicetohave'],
  ['lowest', 'verylow', 'trivial'],
];

export interface Task {
  path: JSONPath;
  fields: JsonObject;
  progress: Progress;
}

export interface Story extends Task {
  list: StoryList;
  /** Those at any depth that record their own progress. */
  subtasks: Task[];
  /** The field for Ralph's note. */
  notesField: string;
}

/** The most urgent first. */
export function storiesOf(list: StoryList, file: JsonFile): Story[] {
  const stories = list.values.map((fields, index) => storyOf(fields, [...list.path, index], list, file));
  const isWorded = stories.some(({ fields }) => wordRank(priorityOf(fields)) >= 0);
  const unranked = isWorded ? MEDIUM : Number.MAX_SAFE_INTEGER;
  return stories
    .map((story) => ({ story, rank: rankOf(story, file) ?? unranked }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ story }) => story);
}

function storyOf(fields: unknown, path: JSONPath, list: StoryList, file: JsonFile): Story {
  if (!isObject(fields)) throw file.mistake(path, 'an object with a "title"', fields);
  if (!titleOf(fields)) throw file.mistake([...path, 'title'], 'text in quotes', fields.title);

  const progress = progressIn(fields);
  if (progress.state === 'unclear') {
    const { field, expected } = unclearField(fields);
    throw file.mistake([...path, field], expected, fields[field]);
  }
  const notesField = typeof (fields.notes ?? '') === 'string' ? 'notes' : 'ralphNotes';
  return { path, fields, progress, list, subtasks: subtasksOf(fields, path), notesField };
}

function subtasksOf(parent: JsonObject, parentPath: JSONPath): Task[] {
  return fieldsNamed(parent, SUBTASK_FIELDS).flatMap((name) => {
    const values: unknown[] = Array.isArray(parent[name]) ? parent[name] : [];
    return values.flatMap((fields, index) => {
      if (!isObject(fields)) return [];
      const path = [...parentPath, name, index];
      const progress = progressIn(fields);
      const own = progress.tick || progress.status ? [{ path, fields, progress }] : [];
      return progress.state === 'set aside' ? own : [...own, ...subtasksOf(fields, path)];
    });
  });
}

function priorityField(fields: JsonObject): string {
  return fieldsNamed(fields, ['priority'])[0] ?? 'priority';
}

function priorityOf(fields: JsonObject): unknown {
  return fields[priorityField(fields)] ?? '';
}

function wordRank(priority: unknown): number {
  return typeof priority === 'string' ? PRIORITY_WORDS.findIndex((words) => words.includes(folded(priority))) : -1;
}

function rankOf({ fields, path }: Story, file: JsonFile): number | undefined {
  const priority = priorityOf(fields);
  if (priority === '') return undefined;
  if (typeof priority === 'number') return priority;
  if (wordRank(priority) >= 0) return wordRank(priority);

  const digits = typeof priority === 'string' && /^\s*p?(\d+(?:\.\d+)?)(?![\d,])/i.exec(priority)?.[1];
  if (digits) return Number(digits);
  const expected = 'a number, "P0" to "P9", "critical", "high", "medium" or "low"';
  throw file.mistake([...path, priorityField(fields)], expected, priority);
}

export function itemOf(story: Story): Omit<Entry, 'marked'> {
  const { fields, progress, list, notesField } = story;
  const { identity, rest } = identityOf(fields);
  const noteLines = noteLinesOf(story);
  const theirNotes = noteLines
    .filter((line) => !isNote(line))
    .join('\n')
    .trim();

  const bookkeeping = [notesField, priorityField(fields), progress.tick, progress.status?.field];
  const setAside = story.subtasks.filter((task) => task.progress.state === 'set aside').map((task) => task.fields);
  const text = paragraphs(
    identity,
    list.group ? `Part of: ${labelOf(list.group)}` : '',
    fieldsShown(without(rest, bookkeeping), setAside),
    theirNotes && `Notes: ${theirNotes}`,
  );
  return { item: { title: titleOf(fields), text, ...progressOf(progress.state === 'done', noteLines) }, identity };
}

function noteLinesOf({ fields, notesField }: Story): string[] {
  const notes = fields[notesField];
  return typeof notes === 'string' ? notes.split('\n') : [];
}

/** Why the story's own status, or that of its phase, keeps Ralph from it. */
export function reasonToLeave({ progress, list }: Story): string | undefined {
  if (progress.state === 'set aside') return statusReason(progress);
  if (progress.state === 'done' || !list.group) return undefined;

  const group = progressIn(list.group);
  const decides = group.state === 'set aside' || (group.state === 'done' && progress.state === 'unstated');
  return decides
    ? `it is part of "${labelOf(list.group)}", which is marked "${group.status?.word ?? 'done'}"`
    : undefined;
}

/** The subtasks that will not be done with their story. */
export function subtasksLeftOut(story: Story): LeftOut[] {
  return story.subtasks.flatMap(({ fields, progress }) => {
    const title = `${labelOf(story.fields)} > ${labelOf(fields)}`;
    if (progress.state === 'set aside') return [{ title, reason: statusReason(progress) }];
    const isOvertaken = progress.state === 'open' && story.progress.state === 'done';
    return isOvertaken ? [{ title, reason: 'it is part of a task that is marked as done' }] : [];
  });
}

/** A story that passes is done, but a person should hear that its status says otherwise. */
export function contradiction(story: Story): LeftOut[] {
  const { fields, progress } = story;
  const { state, tick, status } = progress;
  if (state !== 'done' || !status || stateOf(status.word) !== 'open') return [];
  if (progressOf(true, noteLinesOf(story)).commit) return [];
  return [{ title: labelOf(fields), reason: `"${tick}" is true, although its status is "${status.word}"` }];
}

function statusReason({ status }: Progress): string {
  return `its status is "${status?.word}"`;
}
