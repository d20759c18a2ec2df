/** How a story in a JSON plan says how far it is: with true or false, with a word, or with both. */
import { fieldsNamed, folded, type JsonObject } from './json-file.js';

const TICK_FIELDS = [
  'passes',
  'passed',
  'passing',
  'done',
  'completed',
  'complete',
  'isdone',
  'iscompleted',
  'iscomplete',
  'implemented',
  'finished',
  'checked',
];
const STATUS_FIELDS = ['status', 'state'];

const NOT_STARTED = [
  'pending',
  'todo',
  'open',
  'notstarted',
  'new',
  'ready',
  'planned',
  'backlog',
  'queued',
  'incomplete',
  'notdone',
  'notimplemented',
  'failing',
];
const STARTED = ['inprogress', 'started', 'doing', 'wip', 'active', 'partial', 'reopened', 'failed', 'fail'];
const FINISHED = [
  'done',
  'completed',
  'complete',
  'finished',
  'passing',
  'passed',
  'passes',
  'pass',
  'implemented',
  'verified',
  'shipped',
  'merged',
  'resolved',
  'fixed',
  'closed',
];
const SET_ASIDE = [
  'cancelled',
  'canceled',
  'dropped',
  'abandoned',
  'rejected',
  'wontdo',
  'wontfix',
  'obsolete',
  'superseded',
  'duplicate',
  'archived',
  'skipped',
  'deferred',
  'postponed',
  'later',
  'onhold',
  'paused',
  'blocked',
  'review',
  'inreview',
  'needsreview',
];
const OPPOSITES = [
  { open: 'failing', done: 'passing' },
  { open: 'incomplete', done: 'complete' },
];

export interface Progress {
  /** `unstated` has neither a tick nor a status, and `unclear` has only one that cannot be understood. */
  state: 'open' | 'done' | 'set aside' | 'unstated' | 'unclear';
  /** The name of the field that holds true or false. */
  tick?: string;
  /** A status in a word that Ralph knows. */
  status?: { field: string; word: string };
}

export function progressIn(fields: JsonObject): Progress {
  const given = fieldsNamed(fields, [...TICK_FIELDS, ...STATUS_FIELDS]).filter((name) => isGiven(fields[name]));
  const tick = given.find((name) => typeof fields[name] === 'boolean');
  const status = fieldsNamed(fields, STATUS_FIELDS)
    .map((field) => ({ field, word: fields[field] }))
    .flatMap(({ field, word }) => (typeof word === 'string' && stateOf(word) ? { field, word } : []))[0];
  const worded = status && stateOf(status.word);

  // The tick decides, since a tool that knows only "passes" leaves the status as it was.
  if (tick && fields[tick]) return { state: 'done', tick, status };
  if (tick) return { state: worded === 'set aside' ? worded : 'open', tick, status };
  return { state: worded ?? (given.length > 0 ? 'unclear' : 'unstated'), status };
}

/** What is wrong with a story whose progress is unclear. */
export function unclearField(fields: JsonObject): { field: string; expected: string } {
  const given = (names: string[]) => fieldsNamed(fields, names).find((name) => isGiven(fields[name]));
  const status = given(STATUS_FIELDS);
  return status
    ? { field: status, expected: 'a word such as "pending", "in-progress", "done", "deferred" or "cancelled"' }
    : { field: given(TICK_FIELDS) ?? 'passes', expected: 'true or false, without quotes' };
}

/** The status to write in place of `current`: one that the file already uses, if it has one. */
export function statusWord(state: 'open' | 'done', current: string, used: string[]): string {
  if (stateOf(current) === state) return current;
  const words = state === 'done' ? FINISHED : NOT_STARTED;
  const own = words.flatMap((word) => used.filter((each) => folded(each) === word))[0];
  if (own) return own;

  const pair = OPPOSITES.find(({ open, done }) => [open, done].includes(folded(current)));
  const word = pair?.[state] ?? (state === 'done' ? 'done' : 'pending');
  if (/^\P{Ll}+$/u.test(current)) return word.toUpperCase();
  return /^\p{Lu}/u.test(current) ? word.charAt(0).toUpperCase() + word.slice(1) : word;
}

export function stateOf(status: string): 'open' | 'done' | 'set aside' | undefined {
  const word = folded(status);
  if (FINISHED.includes(word)) return 'done';
  if (SET_ASIDE.includes(word)) return 'set aside';
  return NOT_STARTED.includes(word) || STARTED.includes(word) ? 'open' : undefined;
}

function isGiven(value: unknown): boolean {
  return value !== null && value !== '';
}
