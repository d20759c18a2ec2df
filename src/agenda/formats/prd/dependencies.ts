/** Finds the stories that each story depends on, and leaves out those that would wait for ever. */
import type { LeftOut } from '../format.js';
import { fieldsNamed, folded, isObject, pathShown } from './json-file.js';
import { reasonToLeave, type Story } from './story.js';
import { idOf, labelOf, titleOf } from './text.js';

const DEPENDENCY_FIELDS = [
  'dependencies',
  'dependson',
  'depends',
  'deps',
  'blockedby',
  'requires',
  'prerequisites',
  'needs',
  'after',
];
const NOTHING = /^(none|n\/a|-)?$/i;

interface Link {
  story: Story;
  /** No other story has it. */
  id: string;
  dependsOn: string[];
}

type Index = Map<string, Story[]>;

export function linked(stories: Story[]): { links: Link[]; leftOut: LeftOut[] } {
  const index = indexOf(stories);
  const needs = new Map(
    stories.map((story) => [story, referencesOf(story, index).flatMap((each) => lookUp(each, story, index))]),
  );
  const reasons = reasonsToLeave(needs);
  const kept = stories.filter((story) => !reasons.has(story));

  // A name that no story has may be a library or another plan's task, so it does not hold the story up.
  const unknown = kept
    .filter(({ progress }) => progress.state !== 'done')
    .flatMap((story) =>
      referencesOf(story, index)
        .filter((reference) => lookUp(reference, story, index).length === 0)
        .map((reference) => ({
          title: `"${reference}", which ${nameOf(story)} depends on`,
          reason: 'it is not in this plan, so nothing waits for it',
        })),
    );

  const uniqueName = (story: Story) =>
    index.get(nameOf(story).toLowerCase())?.length === 1
      ? nameOf(story)
      : `${nameOf(story)} (${pathShown(story.path)})`;
  return {
    links: kept.map((story) => ({ story, id: uniqueName(story), dependsOn: (needs.get(story) ?? []).map(uniqueName) })),
    leftOut: [...[...reasons].map(([story, reason]) => ({ title: labelOf(story.fields), reason })), ...unknown],
  };
}

function nameOf({ fields }: Story): string {
  return idOf(fields) ?? titleOf(fields);
}

/** Stories by their id, title and name, in lower case. */
function indexOf(stories: Story[]): Index {
  const index: Index = new Map();
  for (const story of stories) {
    const names = [nameOf(story), titleOf(story.fields), story.fields.name].filter((name) => typeof name === 'string');
    for (const name of new Set(names.map((each) => each.toLowerCase()))) {
      index.set(name, [...(index.get(name) ?? []), story]);
    }
  }
  return index;
}

function referencesOf({ fields }: Story, index: Index): string[] {
  return fieldsNamed(fields, DEPENDENCY_FIELDS)
    .flatMap((name) => fields[name])
    .map((value) => (isObject(value) ? (idOf(value) ?? titleOf(value)) : value))
    .flatMap((value) => (typeof value === 'string' || typeof value === 'number' ? String(value) : []))
    .flatMap((words) => (index.has(words.toLowerCase()) ? words : words.split(',')))
    .map((reference) => reference.trim())
    .filter((reference) => !NOTHING.test(reference));
}

function lookUp(reference: string, from: Story, index: Index): Story[] {
  // Task Master names the second subtask of task 4 as "4.2".
  const parents = () =>
    index.get(reference.replace(/\.\d+$/, ''))?.filter((story) => story !== from && story.subtasks.length > 0);
  const found = index.get(reference.toLowerCase()) ?? parents() ?? [];
  // Each phase may number its own tasks from 1.
  const near = found.filter(({ list }) => list === from.list);
  return near.length > 0 ? near : found;
}

function reasonsToLeave(needs: Map<Story, Story[]>): Map<Story, string> {
  const reasons = new Map<Story, string>();
  for (const [story, needed] of needs) {
    const waitsForOthers = folded(story.progress.status?.word ?? '') === 'blocked' && needed.length > 0;
    const reason = reasonToLeave(story);
    if (reason && !waitsForOthers) reasons.set(story, reason);
  }

  // Iterating a Map also visits what is added meanwhile, so this follows whole chains.
  for (const missing of reasons.keys()) {
    for (const [story, needed] of needs) {
      if (story.progress.state === 'done' || reasons.has(story) || !needed.includes(missing)) continue;
      reasons.set(story, `it depends on ${nameOf(missing)}, which is left out`);
    }
  }
  return reasons;
}
