/** What a change does to the tests and checks that judge it. These are leads for the reviewer, not verdicts. */
import { posix } from 'node:path';
import { parsePatch } from 'diff';
import picomatch from 'picomatch';

export interface Diff {
  files: { path: string; status: 'added' | 'modified' | 'deleted' }[];
  /** From `git diff`. It may be cut short. */
  patch: string;
}

export interface Findings {
  /** Every test file and fixture that was added or edited. */
  tests: string[];
  /** `path` for a file, `path: name` for a case removed from a file that stays. */
  deletedTests: string[];
  /** `path: line` for each new line that skips a test, or singles one out. */
  skippedTests: string[];
  checkConfig: string[];
}

const MAX_LISTED = 20;
const MAX_LINE_CHARS = 200;

const anywhere = (globs: string[]) =>
  picomatch(
    globs.map((glob) => `**/${glob}`),
    { dot: true },
  );

const isTest = anywhere([
  '{test,tests,Tests,spec,e2e,cypress,testdata,fixtures,__tests__,__mocks__,__fixtures__,__snapshots__,*.Tests}/**',
  '*.{test,spec,cy}.*',
  '*_{test,spec,unittest}.*',
  'test_*.{py,rb,c,cc,cpp,sh}',
  '{test,tests}.{js,mjs,cjs,ts,py,rs,sh}',
  '*{Test,Tests,Spec}.{java,kt,scala,groovy,cs,swift,php}',
  '*.{bats,feature}',
  'conftest.py',
]);

const isCheckConfig = anywhere([
  '{jest,vitest,vite,playwright,cypress,ava,karma,eslint,prettier}.{config,conf,setup,workspace}.*',
  '.{eslintrc,eslintignore,prettierrc,prettierignore,mocharc,nycrc,c8rc,golangci,rubocop}*',
  '{tsconfig*.json,biome.json*,deno.json*,.npmrc}',
  '{conftest.py,noxfile.py,pytest.ini,tox.ini,mypy.ini,setup.cfg,pyproject.toml,ruff.toml,.ruff.toml,.flake8,.coveragerc}',
  '{Makefile,makefile,GNUmakefile,justfile,Justfile,Taskfile.yml,Rakefile,.rspec,pom.xml,build.gradle*,phpunit.xml*}',
  '{clippy.toml,.cargo/config*,.config/nextest.toml}',
  '{.github/workflows,.github/actions,.circleci,.ci}/**',
  '{.gitlab-ci.yml,.pre-commit-config.yaml,ralph.yml,ralph.yaml,.gitattributes}',
]);

const TEST_NAMES = [
  /(?<![\w.])[xf]?(?:it|test|specify|scenario)(?:\.\w{1,12}){0,3}[( ]\s{0,40}(["'`])(?<name>(?:\\.|(?!\1)[^\\\n]){1,200})\1/g,
  /\b(?:def|function) (?<name>test\w*)/g,
  /\bfunc (?:\([^()\n]{1,80}\) )?(?<name>(?:[Tt]est|Fuzz)\w*)/g,
  /(?:#\[(?:\w{1,20}::)?test|@(?:Parameterized)?Test|\[(?:Fact|Theory|Test))\b[^]{0,200}?\b(?:fn|void|fun|Task) (?<name>\w+)/g,
];

const SKIPS = [
  /\b(?:it|test|describe|suite|context|this|t)(?:\.\w+)?\.(?:skip|skipIf|only|todo|fixme|failing)\b/,
  /(?<![\w.])(?:x(?:it|test|describe|context)|fit|fdescribe)[( ] ?["'`]|\b(?:skip|only): ?(?:true|["'])/,
  /\b(?:pytest(?:\.mark)?|unittest)\.(?:skip|xfail|importorskip|expectedFailure)|\.skipTest\(|@skip/,
  /\.Skip(?:f|Now)?\(|^\/\/go:build ignore|#\[ignore\b|@(?:Disabled|Ignore)|\[Ignore\b|\bSkip ?= ?"|markTestSkipped/,
  /^(?:skip|pending)(?:$|[( ]["'])/,
];

const CHECK_KEY = /^(?:scripts|jest|mocha|ava|c8|nyc|tap|eslintConfig|prettier|workspaces)$/;
const PACKAGE_FACT = /^(?:name|version|description|license|author|homepage|url|type|main|module|types|private)$/;
const VERSION = /^"(?:[\^~<>=v ]*\d|\*"|latest"|(?:workspace|npm|file|link|catalog|github|https?):|git\+)/;

export function findingsOf({ files, patch }: Diff, checks: string[]): Findings {
  const changes = changesByPath(patch);
  const kept = files.filter(({ status }) => status !== 'deleted').map(({ path }) => path);
  const deleted = files.filter(({ status }) => status === 'deleted').map(({ path }) => path);
  // Rust keeps unit tests beside the code.
  const suites = kept
    .filter((path) => isTest(path) || path.endsWith('.rs'))
    .map((path) => ({ path, ...compare(changes.get(path)?.flat() ?? []) }));
  const moved = new Set(suites.flatMap(({ addedCases }) => addedCases));
  const named = new Set(checks.flatMap((check) => check.split(/[\s"'=;&|<>()]+/)).map((word) => posix.normalize(word)));

  const steersChecks = (path: string) =>
    posix.basename(path) === 'package.json'
      ? (changes.get(path)?.some(changesScripts) ?? true)
      : isCheckConfig(path) || named.has(path);

  return {
    tests: kept.filter((path) => isTest(path)),
    deletedTests: bounded([
      ...deleted.filter((path) => isTest(path)),
      ...suites.flatMap(({ path, removedCases }) =>
        removedCases.filter((name) => !moved.has(name)).map((name) => `${path}: ${name}`),
      ),
    ]),
    skippedTests: bounded(suites.flatMap(({ path, skips }) => skips.map((line) => `${path}: ${line}`))),
    checkConfig: bounded(files.map(({ path }) => path).filter(steersChecks)),
  };
}

/** The lines of each hunk, by file. Files are parsed one by one, so that a damaged one costs only itself. */
function changesByPath(patch: string): Map<string, string[][]> {
  const sections = patch.split(/(?<=\n)(?=diff --git )/);
  const files = sections.flatMap((section) => tryParse(section) ?? tryParse(withLastHunkRecounted(section)) ?? []);
  return new Map(
    files
      .filter(({ hunks }) => hunks.length > 0)
      .map(({ newFileName = '', hunks }) => [newFileName.replace(/^b\//, ''), hunks.map(({ lines }) => lines)]),
  );
}

function tryParse(section: string) {
  try {
    return parsePatch(section);
  } catch {
    return undefined;
  }
}

/** The parser refuses a hunk that is shorter than its header says, as the last one of a cut patch is. */
function withLastHunkRecounted(section: string): string {
  const start = section.lastIndexOf('\n@@ ') + 1;
  const lines = section
    .slice(start)
    .split('\n')
    .filter((line) => /^[ +-]/.test(line));
  const header = `@@ -1,${without('+', lines).length} +1,${without('-', lines).length} @@`;
  return section.slice(0, start) + [header, ...lines].join('\n');
}

/** One side of a hunk: the old one is without `+`. */
function without(sign: '+' | '-', lines: string[]): string[] {
  return lines.filter((line) => !line.startsWith(sign)).map((line) => line.slice(1, MAX_LINE_CHARS).trim());
}

function compare(lines: string[]) {
  const before = without('+', lines);
  const after = without('-', lines);
  const [casesBefore, casesAfter] = [casesIn(before), casesIn(after)];
  return {
    addedCases: surplus(casesAfter, casesBefore),
    removedCases: surplus(casesBefore, casesAfter),
    skips: surplus(after, before).filter((line) => SKIPS.some((skip) => skip.test(line))),
  };
}

function casesIn(lines: string[]): string[] {
  // A test that was commented out is as good as deleted.
  const text = lines.filter((line) => !/^(?:\/\/|#(?!\[))/.test(line)).join('\n');
  return TEST_NAMES.flatMap((pattern) => [...text.matchAll(pattern)].flatMap((match) => match.groups?.name ?? []));
}

/** What `items` has more often than `others`. */
function surplus(items: string[], others: string[]): string[] {
  const unmatched = new Map<string, number>();
  for (const other of others) unmatched.set(other, (unmatched.get(other) ?? 0) + 1);
  return items.filter((item) => {
    const count = unmatched.get(item) ?? 0;
    unmatched.set(item, count - 1);
    return count <= 0;
  });
}

/** A hunk of package.json may start inside a block. There, what is not a version or a plain fact counts. */
function changesScripts(hunk: string[]): boolean {
  let block: { indent: number; steersChecks: boolean } | undefined;
  for (const line of hunk) {
    const indent = line.slice(1).search(/\S/);
    const [, key = '', value = ''] = /^.\s*"([^"]*)": ?(.*)/.exec(line) ?? [];
    if (block && indent >= 0 && indent <= block.indent) block = undefined;
    if (CHECK_KEY.test(key) && /^[{[]/.test(value)) block ??= { indent, steersChecks: true };
    else if (/^[{[]/.test(value)) block ??= { indent, steersChecks: /^(?:test|coverage|setupFiles)/.test(key) };

    const counts = block?.steersChecks ?? (key !== '' && !PACKAGE_FACT.test(key) && !VERSION.test(value));
    if (counts && /^[+-]/.test(line)) return true;
  }
  return false;
}

function bounded(items: string[]): string[] {
  const more = items.length - MAX_LISTED;
  return more > 1 ? [...items.slice(0, MAX_LISTED), `and ${more} more`] : items;
}
