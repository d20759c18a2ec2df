/** Turns the fields of a story into words: its title, the words of its key, and what the worker reads. */
import { stringify } from 'yaml';
import { paragraphs } from '../../../prompts/blocks.js';
import { fieldsNamed, isObject, type JsonObject } from './json-file.js';

const TITLE_FIELDS = [
  'title',
  'name',
  'summary',
  'subject',
  'task',
  'story',
  'userstory',
  'feature',
  'text',
  'content',
  'description',
];
const ID_FIELDS = ['id', 'storyid', 'taskid', 'featureid', 'key', 'number'];

function titleField(fields: JsonObject): string | undefined {
  return fieldsNamed(fields, TITLE_FIELDS).find((name) => textOf(fields[name]));
}

export function titleOf(fields: JsonObject): string {
  const field = titleField(fields);
  const words = field ? textOf(fields[field]) : '';
  return (field === 'title' ? words : words.replace(/\n.*/s, '')).replace(/\s+/g, ' ').trim();
}

export function idOf(fields: JsonObject): string | undefined {
  const ids = fieldsNamed(fields, ID_FIELDS).map((name) => fields[name]);
  return ids.find((id) => typeof id === 'number' || textOf(id))?.toString();
}

/** The title after the id, if there is one. Empty for an object without a title. */
export function labelOf(fields: JsonObject): string {
  const title = titleOf(fields);
  const id = idOf(fields);
  return title && id ? `${id} ${title}` : title;
}

/** Stored states know a story by these words, so another field or spelling must never be added to them. */
export function identityOf(fields: JsonObject): { identity: string; rest: JsonObject } {
  const field = titleField(fields) ?? 'title';
  const title = textOf(fields[field]);
  const id = typeof fields.id === 'string' || typeof fields.id === 'number' ? fields.id : '';
  const description = field === 'description' ? '' : textOf(fields.description);
  const listed = [fields.acceptanceCriteria ?? []].flat();
  const criteria = listed.every((each) => typeof each === 'string') ? listed.map((each) => `- ${each}`) : [];

  const identity = paragraphs(
    id ? `${id}: ${title}` : title,
    description,
    criteria.length > 0 ? ['Acceptance criteria:', ...criteria].join('\n') : '',
  );
  const used = [field, id && 'id', description && 'description', criteria.length > 0 && 'acceptanceCriteria'];
  return { identity, rest: without(fields, used) };
}

/** As YAML, which keeps every name and value and does not escape long texts. `hidden` lists members to leave out. */
export function fieldsShown(fields: JsonObject, hidden: unknown[]): string {
  const isEmpty = (value: unknown) => value === null || value === '' || (Array.isArray(value) && value.length === 0);
  if (Object.values(fields).every(isEmpty)) return '';

  const pruned = (_: unknown, value: unknown): unknown => {
    if (Array.isArray(value)) return value.filter((each) => !hidden.includes(each));
    return isObject(value) ? Object.fromEntries(Object.entries(value).filter(([, each]) => !isEmpty(each))) : value;
  };
  return stringify(fields, pruned, { lineWidth: 0, aliasDuplicateObjects: false }).trimEnd();
}

export function without(fields: JsonObject, names: unknown[]): JsonObject {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !names.includes(name)));
}

function textOf(value: unknown): string {
  return typeof value === 'string' ? value.trim() : '';
}
