/** What the log shows of a tool's output: the tests' results and the events in it, or else one shortened line. */
import { stripVTControlCharacters } from 'node:util';
import type { Activity } from '../../loop/ports/log.js';
import { activity } from './activity.js';

const MAX_END_CHARS = 20_000;
const MAX_EVENTS = 10;

const EVENT = /^Event emitted: \S+$/;

/** The lines with which test runners sum up. */
const SUMMARIES = [
  /^(Tests|Test Suites|Test Files):? +\d+ (passed|failed|skipped|todo)\b/, // Jest, Vitest
  /^(=+ )?\d+ (passed|failed|errors?)\b.* in [\d.]+s\b/, // pytest
  /^test result: (ok|FAILED)\./, // Cargo
  /^(ok|FAIL)\s+\S+\s+([\d.]+s|\(cached\)|\[build failed\])/, // Go
  /^(PASS|FAIL)$|^--- FAIL: /, // Go, for one package
  /^\d+ (passing|failing)\b/, // Mocha
  /^[#ℹ] (pass|fail) [1-9]\d*$/, // Node
  /^\d+ (examples?|tests?|runs?),.* \d+ failures?\b/, // RSpec, ExUnit, Minitest
  /^(\[\w+\] )?Tests run: \d+, Failures: \d+/, // Maven
];
const FAILURE = /\bFAIL(ED)?\b|\b[1-9]\d* (failed|failing|failures?|errors?)\b|\b(fail|Failures:|Errors:) [1-9]/;

export function toolResultActivities(output: string, isError: boolean): Activity[] {
  const ends =
    output.length > 2 * MAX_END_CHARS ? `${output.slice(0, MAX_END_CHARS)}\n\n${output.slice(-MAX_END_CHARS)}` : output;
  const lines = stripVTControlCharacters(ends)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line.length < 300);

  const events = lines.filter((line) => EVENT.test(line)).slice(0, MAX_EVENTS);
  const summaries = lines.filter((line) => SUMMARIES.some((pattern) => pattern.test(line)));
  const failure = summaries.findLast((line) => FAILURE.test(line));
  // A command that failed did not pass, whatever one of its parts printed.
  const summary = failure ?? (isError ? undefined : summaries.at(-1));
  return [
    // The words keep the agent's own test run from being taken for one of Ralph's checks.
    ...(summary ? [activity(failure ? 'FAIL' : 'PASS', `the agent's tests: ${summary}`)] : []),
    ...events.map((line) => activity('event', line)),
    activity('other', `${isError ? 'failed' : 'result'}: ${output}`),
  ];
}
