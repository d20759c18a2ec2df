/** Marks a story of a JSON plan in the fields and words that the plan already uses. */
import type { Edit } from 'jsonc-parser';
import type { Mark } from '../format.js';
import { isNote, noteFor } from '../notes.js';
import type { JsonFile } from './json-file.js';
import { statusWord } from './status.js';
import type { Story, Task } from './story.js';

// In "C:\\new" the backslash before the n is itself escaped.
const ESCAPED_NEWLINE = /\\n(?<=(?:^|[^\\])(?:\\\\)*\\n)/;

export function marking(story: Story, mark: Mark, stories: Story[], file: JsonFile): Edit[] {
  const state = mark.status === 'done' ? 'done' : 'open';
  const used = stories
    .flatMap((each) => [each, ...each.subtasks])
    .flatMap(({ progress }) => progress.status?.word ?? []);

  const setting = ({ path, progress: { tick, status } }: Task): Edit[] => [
    ...(tick ? file.edit(path, tick, () => String(state === 'done')) : []),
    ...(status ? file.edit(path, status.field, () => JSON.stringify(statusWord(state, status.word, used))) : []),
  ];
  // A story that records no progress yet gets the fields that its neighbours have.
  const model = stories.find(({ progress }) => progress.state !== 'unstated')?.progress;
  const progress = story.progress.state === 'unstated' ? (model ?? { state, tick: 'passes' }) : story.progress;

  const finishing = [{ path: story.path, fields: story.fields, progress }, ...story.subtasks.filter(isOpen)];
  const reopening = story.progress.state === 'done' ? [story] : [];
  return [
    ...(state === 'done' ? finishing : reopening).flatMap(setting),
    ...file.edit(story.path, story.notesField, (source) => withNote(source, noteFor(mark))),
  ];
}

function isOpen({ progress }: Task): boolean {
  return progress.state === 'open';
}

/** Works on the string's JSON source, so that a person's notes keep their escapes. */
function withNote(source: string | undefined, note: string | undefined): string | undefined {
  if (!source?.startsWith('"')) return note ? JSON.stringify(note) : source;

  const lines = source === '""' ? [] : source.slice(1, -1).split(ESCAPED_NEWLINE);
  const theirs = lines.filter((line) => !isNote(String(JSON.parse(`"${line}"`))));
  const ours = note ? [JSON.stringify(note).slice(1, -1)] : [];
  return `"${[...theirs, ...ours].join('\\n')}"`;
}
