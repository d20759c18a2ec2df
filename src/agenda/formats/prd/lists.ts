/** Finds the lists of a JSON plan that hold its stories, and says why the others are left out. */
import type { JSONPath } from 'jsonc-parser';
import type { LeftOut } from '../format.js';
import { fieldsNamed, folded, isObject, pathShown, type JsonFile, type JsonObject } from './json-file.js';
import { progressIn } from './status.js';
import { labelOf } from './text.js';

/** Where a plan has several of these, the first is the unit of work. */
const STORY_LISTS = [
  'userstories',
  'stories',
  'tasks',
  'features',
  'todos',
  'todo',
  'issues',
  'tickets',
  'workitems',
  'items',
  'backlog',
];
/** These hold the work only in a plan that has none of the above, and only if they record progress. */
const OTHER_LISTS = ['requirements', 'steps', 'milestones', 'phases', 'epics'];
const MAX_DEPTH = 20;

export interface StoryList {
  path: JSONPath;
  values: unknown[];
  /** The phase or epic that the list belongs to. */
  group?: JsonObject;
}

export function storyLists(file: JsonFile): { lists: StoryList[]; leftOut: LeftOut[] } {
  const all = listsIn(file.value, []);
  const tag = taskMasterTag(file.value);
  const lists = chosen(all.filter(({ path }) => tag === undefined || path[0] === tag));
  const [first] = lists;
  if (!first) assertEmpty(file);

  const leftOut = all
    .filter((list) => !lists.some((taken) => isWithin(list.path, taken.path)))
    .flatMap((list) => {
      const reason =
        tag !== undefined && list.path[0] !== tag
          ? `it has the tag "${list.path[0]}", and Ralph works on "${tag}"`
          : `it is in ${pathShown(list.path) || 'the outer list'}, and Ralph works on "${first?.path.at(-1)}"`;
      return unfinishedIn(list, all).map((fields) => ({ title: labelOf(fields), reason }));
    });
  return { lists, leftOut };
}

/** Every list of objects, but for those inside a story that records its own progress. */
function listsIn(value: unknown, path: JSONPath, group?: JsonObject): StoryList[] {
  if (path.length > MAX_DEPTH) return [];
  if (isObject(value)) {
    const around = path.length > 0 && labelOf(value) ? value : group;
    return Object.entries(value).flatMap(([name, each]) => listsIn(each, [...path, name], around));
  }
  if (!Array.isArray(value) || !value.some(isObject)) return [];

  const list: StoryList = { path, values: value, group };
  if (isNamedForStories(list) && recordsProgress(list)) return [list];
  return [list, ...list.values.flatMap((each, index) => listsIn(each, [...path, index], group))];
}

function chosen(all: StoryList[]): StoryList[] {
  const usual = all.filter(({ path }) => path.length === 1 && path[0] === 'userStories');
  if (usual.length > 0) return usual;

  const named = (names: string[]) => names.map((name) => all.filter((list) => nameOf(list) === name));
  const withProgress = (kinds: StoryList[][]) => kinds.find((lists) => lists.some(recordsProgress));
  const ticked = all.filter(({ values }) => values.some((each) => isObject(each) && progressIn(each).tick));
  const forStories = named([...STORY_LISTS, '']);
  const lists =
    withProgress(forStories) ??
    forStories.find((each) => each.length > 0) ??
    withProgress(named(OTHER_LISTS)) ??
    ticked;
  return lists.filter((list) => !lists.some((outer) => outer !== list && isWithin(list.path, outer.path)));
}

/** Task Master keeps one list of tasks for each tag. They are separate plans, and "master" is its default. */
function taskMasterTag(root: unknown): string | undefined {
  if (!isObject(root) || fieldsNamed(root, STORY_LISTS).length > 0) return undefined;
  const tags = Object.entries(root).flatMap(([name, tag]) =>
    isObject(tag) && Array.isArray(tag.tasks) && tag.tasks.length > 0 && ('master' in root || 'metadata' in tag)
      ? name
      : [],
  );
  return tags.includes('master') ? 'master' : tags[0];
}

function unfinishedIn(list: StoryList, all: StoryList[]): JsonObject[] {
  const isGroup = (index: number) =>
    all.some((inner) => isNamedForStories(inner) && isWithin(inner.path, [...list.path, index]));
  return list.values.flatMap((fields, index) => {
    if (!isObject(fields) || !labelOf(fields)) return [];
    const { state } = progressIn(fields);
    const isTask = isNamedForStories(list) || state === 'open' || state === 'set aside';
    return isTask && state !== 'done' && !isGroup(index) ? [fields] : [];
  });
}

/** A plan without stories is either empty or of a shape that Ralph cannot read. */
function assertEmpty(file: JsonFile): void {
  const root = file.value;
  const [name] = isObject(root) ? fieldsNamed(root, STORY_LISTS) : [];
  const list = isObject(root) && name ? root[name] : root;
  const path = name ? [name] : [];
  if (!Array.isArray(list)) {
    const expected = name
      ? 'a list of stories'
      : 'a list of stories, or have one in "userStories", "stories" or "tasks"';
    throw file.mistake(path, expected, list);
  }
  if (list.length > 0) throw file.mistake([...path, 0], 'an object with a "title"', list[0]);
}

function nameOf({ path }: StoryList): string {
  return folded(String(path.at(-1) ?? ''));
}

function isNamedForStories(list: StoryList): boolean {
  return list.path.length === 0 || STORY_LISTS.includes(nameOf(list));
}

function recordsProgress({ values }: StoryList): boolean {
  return values.some((each) => isObject(each) && progressIn(each).state !== 'unstated');
}

function isWithin(path: JSONPath, outer: JSONPath): boolean {
  return outer.every((key, index) => path[index] === key);
}
