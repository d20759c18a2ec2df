/** A failed command as the log shows it: the few lines that say what failed. The worker gets the longer report. */
import { clip } from '../../text/shorten.js';

const MAX_LINES = 12;
const MAX_LINE_CHARS = 200;
const GAP = '[…]';

/** The three parts of a `failureReport` that has output. */
const REPORT = /^(?<heading>[^\n]*)\n(?<fence>`{3,}|~{3,})\n(?<output>[^]*)\n\k<fence>\n(?<logPath>Full log: .*)$/;

const SAYS_FAILED = [
  /\b(FAIL|FAILED|FAILURE|ERROR|Traceback)\b|^Failures:/,
  /^\s*(not ok\b|[✕✖✗×●✘] |E {3}|\d+\) )|^_{3,} .+ _{3,}$/,
  /\berror(\[\w+\]| [A-Z]+\d+)?:|\d+:\d+\s+error\b|(Error|Exception)\b.*:|\bpanic(:|ked at)/,
  /^\s*\S+\.\w+:\d+:\d+: /,
];
const COUNTS_FAILURES = /\b[1-9]\d* (failed|failing|failures?|errors?|problems?)\b|\b(fail|Failures:) [1-9]/;

const NOISE = [
  // Blank lines, rules, and marks that point into the line above.
  /^[\s\-=_.^~|{}]*$|^E\s*(\?.*)?$/,
  // Tests that passed or have only begun. Their names may hold any word.
  /^\s*(ok\b|[✓✔√▶] |PASS\b|# Subtest:|=== (RUN|PAUSE|CONT)|--- (PASS|SKIP))|\.\.\. ok$|\bPASSED( +\[ *\d+%\])?$/,
  // Stack frames, and the source around the line that failed.
  /^\s+at \S|^\s+(async )?\S+ \(\S+:\d+:\d+\)$|^\s+\S*node:\S+:\d+$|^stack backtrace:|^ +\d+: \S*::|^\s+\d+ \|/,
  // node:test's record of an error, which repeats the error's message, and its totals.
  /^\s+(duration_ms|type|location|failureType|exitCode|signal|code|name|operator|generatedMessage|diff): /,
  /^\s+(error|stack): \|-$|^[#ℹ] (tests|suites|pass|cancelled|skipped|todo|duration_ms) |^\s*1\.\.\d+$/,
  // Headings and advice from pytest, cargo and jest.
  /^=+ (FAILURES|ERRORS|short test summary info) =+$|^failures:$|^---- .+ ----$|^note: .*RUST_BACKTRACE/,
  /^(Test Suites|Snapshots|Time): |^Ran all test suites/,
  // What npm, make, cargo and go print after any failure.
  /^npm (error|ERR!) (A complete log|Lifecycle script)|^g?make(\[\d+\])?: \*{3} \[|^error: test failed, to rerun|^FAIL$/,
];

/** node:test lists every failure again below this line, and later versions give the details only there. */
const NODE_RECAP = '✖ failing tests:';
/** node:test prints these two values in an assertion's message, and again in its record of the error. */
const NODE_VALUES =
  /(?<=^ +(?:name: 'AssertionError'|code: 'ERR_ASSERTION',)\n)( +)(?:expected|actual):[^]*?^(?=\1operator: )/gm;

export function shortFailure(report: string): string {
  const { heading, output, logPath } = REPORT.exec(report)?.groups ?? {};
  return output === undefined ? report : [heading, ...failureLines(output), logPath].join('\n');
}

function failureLines(output: string): string[] {
  const all = output.replace(NODE_VALUES, '').split('\n');
  const lines = all.slice(all.indexOf(NODE_RECAP) + 1).filter((line) => !NOISE.some((noise) => noise.test(line)));
  // Output that is nothing but noise by these rules is still all that the command said.
  const shown = lines.length > 0 ? fromFirstFailure(lines) : lastOf(all);
  return shown.map((line) => clip(line.trimEnd(), MAX_LINE_CHARS));
}

/** The first failure is usually the cause. In output of no known form, the reason is usually at the end. */
function fromFirstFailure(lines: string[]): string[] {
  const first = lines.findIndex((line) => SAYS_FAILED.some((sign) => sign.test(line)));
  if (first === -1) return lastOf(lines);

  // A linter names the file above its findings, and `go test -v` prints a test's messages above its verdict.
  const start = /^\s+\d+:\d+\s|^\s*--- FAIL/.test(lines[first] ?? '') && isPlace(lines[first - 1]) ? first - 1 : first;
  const rest = lines.slice(start);
  if (rest.length <= MAX_LINES) return rest;
  const opening = rest.slice(0, MAX_LINES - 2);
  const later = rest.slice(opening.length);
  return [...opening, GAP, later.findLast((line) => COUNTS_FAILURES.test(line)) ?? later.at(-1) ?? ''];
}

function isPlace(line = ''): boolean {
  return /^\s*\S+\.\w+(:\d+: |$)/.test(line);
}

function lastOf(lines: string[]): string[] {
  return lines.length <= MAX_LINES ? lines : [GAP, ...lines.slice(1 - MAX_LINES)];
}
