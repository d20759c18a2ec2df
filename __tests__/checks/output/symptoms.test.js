import { describe, expect, test } from '@jest/globals';
import { symptomsOf } from '../../../src/checks/output/symptoms.js';
import { failsAsBefore } from '../../../src/loop/check-results.js';

const recordOf = (output, ending = 'failed') => ({ symptoms: symptomsOf(output, ending).map(({ id }) => id) });

/** Each gives a tool's output for the names of the tests that pass and of those that fail. `n` stands for chance. */
const TOOLS = {
  'node --test': (good, bad, n) =>
    [
      ...good.map((name, index) => `# Subtest: ${name}\nok ${index + 1} - ${name}\n  duration_ms: ${n}.5`),
      ...bad.map(
        (name, index) =>
          `not ok ${good.length + index + 1} - ${name}\n  location: '/w/a.test.js:${n}:1'\n  error: 'no'`,
      ),
      `# tests ${good.length + bad.length}\n# pass ${good.length}\n# fail ${bad.length}\n# duration_ms ${n}`,
    ].join('\n'),
  jest: (good, bad, n) =>
    [
      `FAIL ./a.test.js (${n}.2 s)`,
      ...good.map((name) => `  ✓ ${name} (${n} ms)`),
      ...bad.map(
        (name) =>
          `  ✕ ${name} (${n} ms)\n  ● ${name}\n    Expected: 2\n    > ${n} | expect(a).toBe(2)\n      at Object.<anonymous> (a.test.js:${n}:3)`,
      ),
      `Tests:       ${bad.length} failed, ${good.length} passed, ${good.length + bad.length} total`,
    ].join('\n'),
  pytest: (good, bad, n) =>
    [
      `tests/test_errors.py ${'.'.repeat(good.length)}${'F'.repeat(bad.length)}   [100%]`,
      ...bad.map(
        (name) => `E   OSError: /tmp/pytest-${n}/x at 0x7f${n}a\nFAILED tests/test_errors.py::${name} - OSError`,
      ),
      `==== ${bad.length} failed, ${good.length} passed in ${n}.01s ====`,
    ].join('\n'),
  'go test': (good, bad, n) =>
    [
      ...good.map((name) => `ok  \texample.com/${name}\t0.0${n}s`),
      ...bad.map((name) => `--- FAIL: ${name} (0.0${n}s)\n    a_test.go:${n}: got 1`),
      `FAIL\texample.com/a\t0.0${n}s`,
    ].join('\n'),
  'cargo test': (good, bad, n) =>
    [
      ...good.map((name) => `test ${name} ... ok`),
      ...bad.map((name) => `test ${name} ... FAILED\nthread '${name}' (${n}04) panicked at src/lib.rs:${n}:5:`),
      `test result: FAILED. ${good.length} passed; ${bad.length} failed; finished in 0.0${n}s`,
    ].join('\n'),
  Maven: (good, bad, n) =>
    [
      ...good.map((name) => `[INFO] Running ${name}`),
      ...bad.map((name) => `[ERROR]   ATest.${name}:${n} expected:<1> but was:<2>`),
      `[ERROR] Tests run: ${good.length + bad.length}, Failures: ${bad.length}, Errors: 0, Skipped: 0`,
    ].join('\n'),
  'a script under make': (_good, bad) => [...bad.map((name) => `${name}: no`), 'make: *** [test] Error 1'].join('\n'),
};

describe.each(Object.entries(TOOLS))('with %s', (_, output) => {
  const base = recordOf(output(['one'], ['case1', 'case2'], 3));

  test.each([
    ['the same failures, and a new test that passes', ['one', 'handles_error'], ['case1', 'case2'], true],
    ['one failure mended', ['one', 'case2'], ['case1'], true],
    ['one more failure', [], ['case1', 'case2', 'one'], false],
    ['one failure for another', ['case2'], ['case1', 'case3'], false],
  ])('%s', (_, good, bad, isAsBefore) => {
    expect(failsAsBefore(recordOf(output(good, bad, 17)), base)).toBe(isAsBefore);
  });
});

test('a check that now hangs does not fail as before', () => {
  expect(failsAsBefore(recordOf('FAIL a', 'timed-out'), recordOf('FAIL a'))).toBe(false);
});

test('one new failure among thousands is noticed, from a record of bounded size', () => {
  const failures = (last) => [...Array(5000).keys(), last].map((name) => `FAIL case${name}`).join('\n');

  expect(recordOf(failures('A')).symptoms.length).toBeLessThan(500);
  expect(failsAsBefore(recordOf(failures('A')), recordOf(failures('A')))).toBe(true);
  expect(failsAsBefore(recordOf(failures('B')), recordOf(failures('A')))).toBe(false);
});
