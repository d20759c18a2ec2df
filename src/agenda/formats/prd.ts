import { applyEdits } from 'jsonc-parser';
import { keepingByteOrderMark, withoutByteOrderMark } from '../../text/plain-text.js';
import { inDependencyOrder } from './dependencies.js';
import { fromEntries, type Found } from './entries.js';
import type { Mark, PlanFormat } from './format.js';
import { linked } from './prd/dependencies.js';
import { fieldsNamed, isObject, readJsonFile } from './prd/json-file.js';
import { storyLists } from './prd/lists.js';
import { marking } from './prd/marking.js';
import { contradiction, itemOf, storiesOf, subtasksLeftOut } from './prd/story.js';

const STARTER = {
  project: 'Name the project here',
  description: 'Say what the work is for',
  userStories: [
    {
      id: 'US-001',
      title: 'Replace this with the first change, small enough for one commit',
      description: 'Say who needs it and why.',
      acceptanceCriteria: ['Say how to tell that it works'],
      priority: 1,
      passes: false,
      notes: '',
    },
  ],
};

// Task Master keeps the notes on all past work in its plan.
const MAX_CHARACTERS = 5_000_000;
const CRITERIA_FIELDS = ['successcriteria', 'acceptancecriteria', 'definitionofdone'];

export const prd: PlanFormat = {
  name: 'prd',
  recognises: (path) => /\.jsonc?$/i.test(path),
  ...fromEntries(
    find,
    'Add a story to "userStories", such as {"title": "Add a totals row", "passes": false}.',
    MAX_CHARACTERS,
  ),
  starter: { 'prd.json': `${JSON.stringify(STARTER, null, 2)}\n` },
};

function find(saved: string, path: string): Found {
  const file = readJsonFile(withoutByteOrderMark(saved), path);
  const { lists, leftOut: elsewhere } = storyLists(file);
  const stories = lists.flatMap((list) => storiesOf(list, file));
  const { links, leftOut } = linked(stories);

  const entries = links.map(({ story, id, dependsOn }) => {
    const { item, identity } = itemOf(story);
    const marked = (mark: Mark) =>
      keepingByteOrderMark(saved, (text) => applyEdits(text, marking(story, mark, stories, file)));
    return { item, identity, marked, id, dependsOn };
  });
  const unfinished = links.flatMap(({ story }) => [...contradiction(story), ...subtasksLeftOut(story)]);
  return {
    entries: inDependencyOrder(entries, path),
    leftOut: [...leftOut, ...unfinished, ...elsewhere],
    criteria: criteriaIn(file.value),
  };
}

function criteriaIn(plan: unknown): string[] {
  if (!isObject(plan)) return [];
  return fieldsNamed(plan, CRITERIA_FIELDS)
    .flatMap((name) => plan[name])
    .filter((criterion) => typeof criterion === 'string');
}
