import { isAlias, isMap, isNode, isScalar, isSeq, parseDocument, visit, type Document, type ErrorCode } from 'yaml';
import { messageOf, UserError } from '../../errors.js';
import { assertReadable, lineAt, pasteFix, plainText } from '../../text/plain-text.js';
import { isMapping } from './mapping.js';

export type KeyPath = readonly PropertyKey[];

/** A YAML mapping with its anchors and merge keys resolved, which still knows where each key was written. */
export interface YamlFile {
  values: Record<string, unknown>;
  /** `file:line` of a key, or of the nearest key above it that is written out. */
  where(keys: KeyPath): string;
  definesAnchor(key: string): boolean;
}

const MAX_CHARACTERS = 500_000;
const MAX_ALIASES = 1000;

const QUOTE_IT = 'Check the indentation, and quote a value that contains ": " or starts with a symbol.';
const FIXES: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: 'Indent every line with spaces.',
  DUPLICATE_KEY: 'Keep one of the two.',
  MULTIPLE_DOCS: 'Remove the "---" line.',
};

export function readYamlFile(saved: string, path: string): YamlFile {
  assertReadable(saved, path, MAX_CHARACTERS);
  const text = withoutTabIndents(plainText(saved));
  const place = (offset: number) => `${path}:${lineAt(text, offset)}`;
  const document = parseDocument(text, { merge: true, prettyErrors: false });

  const [error] = document.errors;
  if (error) {
    const problem = error.code === 'MULTIPLE_DOCS' ? 'A second document starts here' : error.message;
    throw new UserError(`${place(error.pos[0])}: ${problem}. ${FIXES[error.code] ?? pasteFix(text) ?? QUOTE_IT}`);
  }

  const anchors = new Set<string>();
  visit(document, {
    Value(_, node) {
      if (node.anchor) anchors.add(node.anchor);
      // As a number, version 2.10 would become 2.1. The schemas read numbers from text.
      if (isScalar(node) && typeof node.value === 'number') node.value = node.source;
    },
    Alias(_, { source, range }) {
      if (anchors.has(source)) return;
      const fix = `Define &${source} above it, or quote the value if it is text.`;
      throw new UserError(`${place(range?.[0] ?? 0)}: *${source} names no anchor. ${fix}`);
    },
  });

  return {
    values: valuesOf(document, path),
    where: (keys) => place(offsetOf(document, document.contents, keys) ?? 0),
    definesAnchor: (key) => hasAnchor(document.get(key, true)),
  };
}

/** YAML forbids tabs as indentation, but a file that uses nothing else has only one reading. */
function withoutTabIndents(text: string): string {
  return /^ +[^\s#]/m.test(text) ? text : text.replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
}

function valuesOf(document: Document, path: string): Record<string, unknown> {
  let values: unknown;
  try {
    values = document.toJS({ maxAliasCount: MAX_ALIASES }) ?? {};
  } catch (error) {
    throw new UserError(`${path}: its aliases cannot be expanded (${messageOf(error)}). Write the values out.`);
  }
  if (!isMapping(values)) throw new UserError(`${path}:1: expected "name: value" lines, such as "max_iterations: 5".`);
  return values;
}

function offsetOf(document: Document, parent: unknown, [key, ...rest]: KeyPath): number | undefined {
  if (key === undefined) return undefined;
  const node = isAlias(parent) ? parent.resolve(document) : parent;
  const start = (child: unknown) => (isNode(child) ? child.range?.[0] : undefined);

  if (isSeq(node)) return start(node.items[Number(key)]);
  if (!isMap(node)) return undefined;
  const pair = node.items.find((item) => isScalar(item.key) && item.key.value === key);
  return pair && (offsetOf(document, pair.value, rest) ?? start(pair.key));
}

function hasAnchor(node: unknown): boolean {
  if (isNode(node) && node.anchor) return true;
  if (isMap(node)) return node.items.some((pair) => hasAnchor(pair.value));
  return isSeq(node) && node.items.some(hasAnchor);
}
