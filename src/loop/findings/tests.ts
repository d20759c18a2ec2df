/** Recognises test files, and the cases that a change to one adds, removes or skips. */
import { anywhere } from './globs.js';
import { without } from './patch.js';

const isNamedLikeATest = anywhere([
  '{test,tests,Tests,spec,e2e,cypress,testdata,fixtures,__tests__,__mocks__,__fixtures__,__snapshots__,*.Tests}/**',
  '*.{test,spec,cy}.*',
  '*_{test,spec,unittest}.*',
  'test_*.{py,rb,c,cc,cpp,sh}',
  '{test,tests}.{js,mjs,cjs,ts,py,rs,sh}',
  '*{Test,Tests,Spec}.{java,kt,scala,groovy,cs,swift,php}',
  '*.{bats,feature}',
  'conftest.py',
]);

const isDocumentation = anywhere(['{doc,docs}/**/*.{md,mdx,rst,adoc}']);

export const isTest = (path: string) => isNamedLikeATest(path) && !isDocumentation(path);

const TEST_NAMES = [
  /(?<![\w.])[xf]?(?:it|test|specify|scenario)(?:\.\w{1,12}){0,3}[( ]\s{0,40}(["'`])(?<name>(?:\\.|(?!\1)[^\\\n]){1,200})\1/g,
  // The name of a table of cases follows the table, which may be long.
  /(?:\.each\(\w{1,60}\)|\]\)|`)\(\s{0,40}(["'`])(?<name>(?:\\.|(?!\1)[^\\\n]){1,200})\1,/g,
  /\b(?:def|function) (?<name>test\w*)/g,
  /\bfunc (?:\([^()\n]{1,80}\) )?(?<name>(?:[Tt]est|Fuzz)\w*)/g,
  /(?:#\[(?:\w{1,20}::)?test|@(?:Parameterized)?Test|\[(?:Fact|Theory|Test))\b[^]{0,200}?\b(?:fn|void|fun|Task) (?<name>\w+)/g,
];

/** Matches only a comment that starts a line, since a glob can hold the same two opening characters. */
const BLOCK_COMMENT = /^\/\*(?:(?!^\/\*)[^])*?\*\/$/gm;

const SKIPS = [
  /\b(?:it|test|describe|suite)\(.*\{.*\b(?:skip|only|todo): ?(?! |false\b)|^\{? ?todo: ?true\b/,
  /\b(?:it|test|describe|suite|context|this|t)(?:\.\w+)?\.(?:skip|skipIf|only|todo|fixme|failing)\b/,
  /(?<![\w.])(?:x(?:it|test|describe|context)|fit|fdescribe)[( ] ?["'`]|\b(?:skip|only): ?(?:true|["'])/,
  /\b(?:pytest(?:\.mark)?|unittest)\.(?:skip|xfail|importorskip|expectedFailure)|\.skipTest\(|@skip/,
  /\.Skip(?:f|Now)?\(|^\/\/go:build ignore|#\[ignore\b|@(?:Disabled|Ignore)|\[Ignore\b|\bSkip ?= ?"|markTestSkipped/,
  /^(?:skip|pending)(?:$|[( ]["'])/,
];

export function caseChanges(lines: string[]) {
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
  const text = lines
    .filter((line) => !/^(?:\/\/|#(?!\[))/.test(line))
    .join('\n')
    .replace(BLOCK_COMMENT, '');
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
