/** Works out what a call is for, by following it through the project's scripts to the programs that it starts. */
import { posix } from 'node:path';
import { KINDS, type CheckKind, type Script } from '../ecosystems/ecosystem.js';
import { ECOSYSTEMS } from '../ecosystems/index.js';
import { inTurn, openFolder, type Folder, type ProjectFiles } from '../project-files.js';
import { callsIn, type Call } from '../shell.js';
import { checksNothing, isUnsafe, onlyChecks, toolIn, unwrapped } from './tools.js';

export interface Purpose {
  /** Undefined for a call that is neither a check nor a build. */
  kind: CheckKind | undefined;
  /** The call, or a script that it runs, publishes, deploys, watches or rewrites files. */
  unsafe: boolean;
  /** The suites that the call ends up running. Two calls that run the same suite share a name. */
  suites: { kind: CheckKind; name: string }[];
  /** The calls in its scripts. */
  parts: Call[];
}

/** By the words of a script's name. The first match counts. */
const NAMES: [RegExp, CheckKind | undefined][] = [
  [/\b(bench\w*|perf\w*|fuzz\w*|size\w*|mutation|install|setup|deps|clean|audit|docker)\b/, undefined],
  [/^(build|compile|codegen|generate)\b/, 'build'],
  [/\b(format|fmt|prettier)\b/, 'format'],
  [/\b(\w*lint\w*|style|vet|clippy|flake8|ruff)\b/, 'lint'],
  [/\b(types?|typecheck\w*|typing|typescript|tsc|mypy|pyright)\b/, 'type'],
  [/\b(\w*tests?|specs?|unit|e2e|cov|coverage)\b/, 'test'],
  [/\b(checks?|verify|validate)\b/, 'lint'],
];
const UNSAFE_NAME = /\b(publish|deploy|release|upload|watch|serve|fix|autofix|write|update)\b(?<!no.\w+)/;
const MAX_SCRIPTS = 200;

export function purposeOf(call: Call, files: ProjectFiles): Promise<Purpose> {
  return follow(call, files, new Set());
}

/** `seen` ends a cycle of scripts, and bounds the work. */
async function follow(call: Call, files: ProjectFiles, seen: Set<string>): Promise<Purpose> {
  const scripts = await scriptsOf(unwrapped(call.words), await openFolder(files, call.folder));
  if (scripts.length === 0) {
    const tool = toolIn(call.words);
    const suites = tool ? [{ kind: tool.kind, name: `${call.folder} ${tool.suite}` }] : [];
    return { kind: tool?.kind, unsafe: isUnsafe(call.words), suites, parts: [] };
  }

  const purposes = await inTurn(scripts, (script) => followScript(script, files, seen));
  return {
    kind: checksNothing(call.words) ? undefined : widestKind(purposes),
    unsafe: purposes.some(({ unsafe }) => unsafe) || call.words.some((word) => isUnsafe([word])),
    suites: purposes.flatMap(({ suites }) => suites),
    parts: purposes.flatMap(({ parts }) => parts),
  };
}

async function followScript({ name, body, folder }: Script, files: ProjectFiles, seen: Set<string>): Promise<Purpose> {
  const id = `${folder} ${name} ${body}`;
  if (seen.has(id) || seen.size >= MAX_SCRIPTS) return { kind: undefined, unsafe: false, suites: [], parts: [] };
  seen.add(id);
  const parts = callsIn(body, folder);
  const inner = await inTurn(parts, (part) => follow(part, files, seen));

  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replaceAll('_', ' ')
    .toLowerCase();
  const named = NAMES.find(([pattern]) => pattern.test(words));
  const innerKind = widestKind(inner.filter(({ kind }) => kind !== 'build'));
  const kind = named && !(named[1] === 'lint' && innerKind === 'test') ? named[1] : innerKind;

  const suites = inner.flatMap((purpose) => purpose.suites);
  const isUnknown =
    kind !== undefined && !suites.some((suite) => suite.kind === kind) && inner.every((part) => !part.kind);
  // A formatter that Ralph does not know is taken to rewrite files, unless something says that it only checks.
  const mayRewrite =
    kind === 'format' &&
    isUnknown &&
    !/check|lint|verify|test|ci\b/.test(words) &&
    !parts.some((part) => onlyChecks(part.words));
  return {
    kind,
    unsafe: UNSAFE_NAME.test(words) || mayRewrite || inner.some(({ unsafe }) => unsafe),
    suites: isUnknown ? [{ kind, name: `${folder} ${body}` }] : suites,
    parts,
  };
}

async function scriptsOf(words: string[], folder: Folder): Promise<Script[]> {
  for (const ecosystem of ECOSYSTEMS) {
    const scripts = (await ecosystem.scripts?.(words, folder)) ?? [];
    if (scripts.length > 0) return scripts;
  }
  return shellScript(words[0] ?? '', folder);
}

async function shellScript(path: string, folder: Folder): Promise<Script[]> {
  if (!/\/|\.sh$/.test(path) || /^\/|\b(mvnw|gradlew)$/.test(path)) return [];
  const body = await folder.read(path);
  const isShell = path.endsWith('.sh') ? body !== '' : /^#!.*\b(ba)?sh\b/.test(body);
  return isShell ? [{ name: posix.basename(path), body, folder: folder.path }] : [];
}

function widestKind(purposes: Purpose[]): CheckKind | undefined {
  return KINDS.findLast((kind) => purposes.some((purpose) => purpose.kind === kind));
}
