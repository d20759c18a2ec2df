/** Reads JSON with its positions, and changes single values, since serialising it again would reformat it. */
import {
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type Edit,
  type JSONPath,
  type Node,
  type ParseError,
} from 'jsonc-parser';
import { z } from 'zod';
import { shown } from '../../../config/resolve.js';
import { UserError } from '../../../errors.js';
import { lineAt, pasteFix } from '../../../text/plain-text.js';

export type JsonObject = Record<string, unknown>;

export interface JsonFile {
  value: unknown;
  /** Says that a value is wrong, with its line or that of the nearest value around it that exists. */
  mistake(keys: JSONPath, expected: string, got: unknown): UserError;
  /** Rewrites the JSON source of one property. `update` gets undefined for one that is missing, and may leave it so. */
  edit(object: JSONPath, name: string, update: (source: string | undefined) => string | undefined): Edit[];
}

export function readJsonFile(text: string, path: string): JsonFile {
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error || !root) {
    const problem = error ? printParseErrorCode(error.error).replace(/\B[A-Z]/g, ' $&') : 'no value';
    const place = `${path}:${lineAt(text, error?.offset ?? 0)}`;
    const fix = pasteFix(text) ?? 'Check its commas, quotes and brackets.';
    throw new UserError(`${place}: this is not JSON (${problem.toLowerCase()}). ${fix}`);
  }

  const nearest = (keys: JSONPath) => keys.reduce((node, key) => childOf(node, key) ?? node, root);
  const end = (node: Node) => node.offset + node.length;
  return {
    value: getNodeValue(root),

    mistake(keys, expected, got) {
      const place = `${path}:${lineAt(text, nearest(keys).offset)}`;
      return new UserError(`${place}: ${pathShown(keys) || 'the plan'} must be ${expected}, got ${shown(got)}`);
    },

    edit(object, name, update) {
      const node = nearest(object);
      const value = childOf(node, name);
      const source = update(value && text.slice(value.offset, end(value)));
      if (source === undefined) return [];
      if (value) return [{ offset: value.offset, length: value.length, content: source }];

      const last = node.children?.at(-1);
      if (!last) throw new Error(`There is no object with properties at ${pathShown(object)}.`);
      const above = text.slice(node.offset, last.offset);
      const spacing = above.slice(above.trimEnd().length);
      return [{ offset: end(last), length: 0, content: `,${spacing}${JSON.stringify(name)}: ${source}` }];
    },
  };
}

/** Of two properties with one name, the last is the one that is read. */
function childOf({ children = [] }: Node, key: string | number): Node | undefined {
  if (typeof key === 'number') return children[key];
  return children.findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
}

export function pathShown(keys: JSONPath): string {
  return z.core.toDotPath(keys);
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Makes `dependsOn`, `depends_on` and `Depends on` one word. */
export function folded(words: string): string {
  return words.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

/** The object's own spellings of these folded names, in the order of the names. */
export function fieldsNamed(object: JsonObject, names: readonly string[]): string[] {
  const rank = (field: string) => names.indexOf(folded(field));
  return Object.keys(object)
    .filter((field) => rank(field) >= 0)
    .sort((a, b) => rank(a) - rank(b));
}
