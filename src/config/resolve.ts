import { UserError } from '../errors.js';
import { KEY_NAMES, SETTING_NAMES, Settings, type SettingName } from './settings.js';

/** One source of settings: a step's inputs, the flags, a file. */
export interface Layer {
  values: Record<string, unknown>;
  /** The place that gives a setting, such as `ralph.yml:4`. */
  where?(name: SettingName): string | undefined;
}

const LONGEST_ECHO = 60;

/** Earlier layers win. A value that loses is validated too, or its mistake would surface only in some later run. */
export function resolveSettings(...layers: Layer[]): Settings {
  const given = layers.map(validEntries).reverse().flat();
  return Settings.parse(Object.fromEntries(given));
}

function validEntries(layer: Layer): [SettingName, unknown][] {
  return SETTING_NAMES.flatMap((name) => {
    const value = trimmed(layer.values[name]);
    if (isUnset(value)) return [];

    const issue = Settings.shape[name].safeParse(value).error?.issues[0];
    if (!issue) return [[name, value]];

    const place = layer.where?.(name);
    const got = KEY_NAMES.some((key) => key === name) ? '' : `, got ${shown(value)}`;
    throw new UserError(`${place ? `${place}: ` : ''}${name} must be ${issue.message}${got}`);
  });
}

function trimmed(value: unknown): unknown {
  const trim = (item: unknown) => (typeof item === 'string' ? item.trim() : item);
  return Array.isArray(value) ? value.map(trim) : trim(value);
}

export function isUnset(value: unknown): boolean {
  return value === '' || value === null || value === undefined;
}

/** A wrong value, short enough for a message. */
export function shown(value: unknown): string {
  if (isUnset(value)) return 'nothing';
  if (Array.isArray(value)) return value.length === 0 ? 'an empty list' : listShown(value);
  if (typeof value === 'object') return 'a mapping';
  if (typeof value !== 'string') return typeof value === 'number' ? String(value) : JSON.stringify(value);
  return JSON.stringify(value.length > LONGEST_ECHO ? `${value.slice(0, LONGEST_ECHO)}…` : value);
}

function listShown(items: unknown[]): string {
  if (items.some(isUnset)) return 'a list with an empty item';
  // YAML reads `- echo a: b` as a mapping, which surprises most people.
  const hasMapping = items.some((item) => typeof item === 'object' && !Array.isArray(item));
  return hasMapping ? 'a list with a mapping in it (quote an item that contains ": ")' : 'a list';
}
