/** A manifest holds both the check configuration, which grading puts back, and dependencies, which a fix may need. */
import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml, stringify as stringifyToml } from 'smol-toml';
import { z } from 'zod';
import { CHECK_KEYS } from '../../../loop/findings/check-config.js';

const Table = z.record(z.string(), z.unknown());
type Table = z.infer<typeof Table>;

/** The tables under `tool` that say how the project is packaged. The others configure tools that check it. */
const PACKAGING_TOOLS = ['poetry', 'uv', 'setuptools'];

/** `edited` with the keys that `isRestored` picks as `base` has them. */
function withKeysOf(base: Table, edited: Table, isRestored: (key: string) => boolean): Table {
  const keys = [...new Set([...Object.keys(edited), ...Object.keys(base)])];
  const entries = keys.map((key) => [key, (isRestored(key) ? base : edited)[key]] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function packageJson(baseText: string, text: string): string {
  const parse = (json: string) => Table.parse(JSON.parse(json.trim() || '{}'));
  const edited = parse(text);
  const restored = withKeysOf(parse(baseText), edited, (key) => CHECK_KEYS.includes(key));
  if (isDeepStrictEqual(restored, edited)) return text;
  // A check may look at the file's layout.
  return `${JSON.stringify(restored, null, /^[ \t]+/m.exec(baseText)?.[0] ?? 2)}\n`;
}

function pyproject(baseText: string, text: string): string {
  const toolsIn = (toml: string) => Table.parse(parseToml(toml).tool ?? {});
  const edited = toolsIn(text);
  const tool = withKeysOf(toolsIn(baseText), edited, (key) => !PACKAGING_TOOLS.includes(key));
  return isDeepStrictEqual(tool, edited) ? text : `${stringifyToml({ ...parseToml(text), tool })}\n`;
}

const FORMATS = new Map([
  ['package.json', packageJson],
  ['pyproject.toml', pyproject],
]);

export const isManifest = (path: string) => FORMATS.has(posix.basename(path));

/** The edited manifest with the base's check configuration. Undefined if either cannot be read. */
export function withCheckSettingsOf(baseText: string, text: string, path: string): string | undefined {
  try {
    return FORMATS.get(posix.basename(path))?.(baseText, text);
  } catch {
    return undefined;
  }
}
