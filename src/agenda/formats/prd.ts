import { z } from 'zod';
import { shown } from '../../config/resolve.js';
import { UserError } from '../../errors.js';
import { keepingByteOrderMark, withoutByteOrderMark } from '../../text/plain-text.js';
import { fromEntries, type Entry } from './entries.js';
import type { Mark, PlanFormat } from './format.js';
import { readJsonFile, updateProperty } from './json-file.js';
import { isNote, noteFor, progressOf } from './notes.js';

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

const MISTAKES_SHOWN = 5;
// In "C:\\new" the backslash before the n is itself escaped.
const ESCAPED_NEWLINE = /\\n(?<=(?:^|[^\\])(?:\\\\)*\\n)/;

const digits = () => z.string().regex(/^\d+$/, { error: 'a number' }).transform(Number);
const prose = () => z.string({ error: 'text in quotes' });

const Story = z.object(
  {
    id: z.union([z.string(), z.number()], { error: 'text or a number' }).nullish(),
    title: prose().trim().min(1, { error: 'text in quotes' }),
    description: prose().nullish(),
    acceptanceCriteria: z.union([z.array(z.string()), z.string()], { error: 'a list of texts' }).nullish(),
    priority: z.union([z.number(), digits()], { error: 'a number' }).nullish(),
    passes: z.boolean({ error: 'true or false, without quotes' }).nullish(),
    notes: prose().nullish(),
  },
  { error: 'an object with a "title"' },
);
type Story = z.infer<typeof Story>;

const Prd = z.object(
  { userStories: z.array(Story, { error: 'a list of stories' }) },
  { error: 'an object with "userStories"' },
);

export const prd: PlanFormat = {
  name: 'prd',
  recognises: (path) => /\.jsonc?$/i.test(path),
  ...fromEntries(
    (text, path) => ({ entries: entriesOf(text, path) }),
    'Add a story to "userStories", such as {"title": "Add a totals row", "passes": false}.',
  ),
  starter: { 'prd.json': `${JSON.stringify(STARTER, null, 2)}\n` },
};

function entriesOf(saved: string, path: string): Entry[] {
  const rank = ({ priority }: Story) => priority ?? Number.MAX_SAFE_INTEGER;
  return [...storiesOf(withoutByteOrderMark(saved), path).entries()]
    .sort(([, a], [, b]) => rank(a) - rank(b))
    .map(([index, story]) => {
      const { item, identity } = read(story);
      return { item, identity, marked: (mark) => keepingByteOrderMark(saved, (text) => marked(text, index, mark)) };
    });
}

function storiesOf(text: string, path: string): Story[] {
  const file = readJsonFile(text, path);
  const result = Prd.safeParse(file.value, { reportInput: true });
  if (result.success) return result.data.userStories;

  const mistakes = result.error.issues.slice(0, MISTAKES_SHOWN).map(({ path: keys, message, input }) => {
    const place = file.where(keys.filter((key) => typeof key !== 'symbol'));
    return `${place}: ${z.core.toDotPath(keys) || 'the plan'} must be ${message}, got ${shown(input)}`;
  });
  throw new UserError(mistakes.join('\n'));
}

function read({ id, title, description, acceptanceCriteria, passes, notes }: Story): Omit<Entry, 'marked'> {
  const paragraphs = (...parts: (string | null | undefined)[]) => parts.filter(Boolean).join('\n\n');
  const criteria = [acceptanceCriteria ?? []].flat().map((criterion) => `- ${criterion}`);
  const noteLines = notes?.split('\n') ?? [];
  const theirNotes = noteLines
    .filter((line) => !isNote(line))
    .join('\n')
    .trim();

  const identity = paragraphs(
    id ? `${id}: ${title}` : title,
    description?.trim(),
    criteria.length > 0 ? ['Acceptance criteria:', ...criteria].join('\n') : '',
  );
  const text = paragraphs(identity, theirNotes && `Notes: ${theirNotes}`);
  return { item: { title: title.replace(/\s+/g, ' '), text, ...progressOf(passes === true, noteLines) }, identity };
}

function marked(text: string, index: number, mark: Mark): string {
  const story = ['userStories', index];
  const passes = (source?: string) => (mark.status === 'done' ? 'true' : source?.replace('true', 'false'));
  const ticked = updateProperty(text, story, 'passes', passes);
  return updateProperty(ticked, story, 'notes', (source) => withNote(source, noteFor(mark)));
}

/** Works on the string's JSON source, so that a person's notes keep their escapes. */
function withNote(source: string | undefined, note: string | undefined): string | undefined {
  if (!source?.startsWith('"')) return note ? JSON.stringify(note) : source;

  const lines = source === '""' ? [] : source.slice(1, -1).split(ESCAPED_NEWLINE);
  const theirs = lines.filter((line) => !isNote(String(JSON.parse(`"${line}"`))));
  const ours = note ? [JSON.stringify(note).slice(1, -1)] : [];
  return `"${[...theirs, ...ours].join('\\n')}"`;
}
