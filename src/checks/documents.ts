/** Reads a project's settings files. A malformed one counts as empty: its own tool will say what is wrong. */
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';
import { asMapping } from '../config/files/mapping.js';

export type Mapping = Record<string, unknown>;

const tolerant = (parse: (text: string) => unknown) => (text: string) => {
  try {
    return asMapping(parse(text));
  } catch {
    return {};
  }
};

export const fromJson = tolerant(JSON.parse);
export const fromJsonc = tolerant(parseJsonc);
export const fromToml = tolerant(parseToml);
export const fromYaml = tolerant((text) => parseYaml(text, { merge: true, logLevel: 'error' }));

export function valueAt(document: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => asMapping(value)[key], document);
}

export function mappingAt(document: unknown, ...keys: string[]): Mapping {
  return asMapping(valueAt(document, ...keys));
}

export function listAt(document: unknown, ...keys: string[]): unknown[] {
  return [valueAt(document, ...keys) ?? []].flat();
}

/** A single string counts as a list of one. */
export function stringsAt(document: unknown, ...keys: string[]): string[] {
  return listAt(document, ...keys).filter((item) => typeof item === 'string');
}

/** Empty if there is none. YAML reads a version such as 9 as a number. */
export function textAt(document: unknown, ...keys: string[]): string {
  const value = valueAt(document, ...keys);
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? String(value) : '';
}
