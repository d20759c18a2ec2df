import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { failureReport } from '../../src/loop/messages/check-failure.js';
import { shortFailure } from '../../src/report/log/short-failure.js';

const reportOf = (excerpt, ending = 'failed') => failureReport({ command: 'test', ending, excerpt, logPath: '/a.log' });
const shownOf = (output) => shortFailure(reportOf(output)).split('\n').slice(1, -1);
const numbered = (text, count) => Array.from({ length: count }, (_, index) => `${text} ${index + 1}`);

/** What each tool printed for one test that passes and one that fails. */
const outputOf = (tool) => readFileSync(new URL(`../fixtures/failures/${tool}.txt`, import.meta.url), 'utf8');

test.each([
  ['node-tap', '# fail 1'],
  ['node-spec', "- 'ready-set'"],
  ['jest', '1 failed, 1 passed'],
  ['pytest', '1 failed, 1 passed'],
  ['cargo', '1 passed; 1 failed'],
  ['go', 'example.com/slug'],
])('the output of %s is cut to the test that failed and its values', (tool, ending) => {
  const shown = shownOf(outputOf(tool));

  expect(shown.join('\n')).toMatch(/punctuation[^]*ready,-set/i);
  expect(shown.join('\n')).toContain('ready-set');
  expect(shown.join('\n')).not.toMatch(/words|handles_error|duration_ms|node:internal|rustc|\[…\]/);
  expect(shown.at(-1)).toContain(ending);
});

test('the heading and the path of the whole output stay', () => {
  expect(shortFailure(reportOf('starting\n```\nError: no', 'timed-out'))).toBe(
    '`test` ran past `check_timeout_minutes`:\nError: no\nFull log: /a.log',
  );
  expect(shortFailure(reportOf(''))).toBe('`test` failed, and printed nothing.');
});

test('many failures give the first few and their count', () => {
  const output = [...numbered('FAILED case', 40), '40 failed, 2 passed', 'Done in 3s'];

  expect(shownOf(output.join('\n'))).toEqual([...numbered('FAILED case', 10), '[…]', '40 failed, 2 passed']);
});

test("a linter's finding keeps the name of its file", () => {
  const finding = ['/repo/a.js', "  1:7  error  'a' is never used  no-unused-vars"];

  expect(shownOf(['> eslint .', '', ...finding].join('\n'))).toEqual(finding);
});

test('output of no known form gives its end', () => {
  expect(shownOf(numbered('step', 30).join('\n'))).toEqual(['[…]', ...numbered('step', 30).slice(-11)]);
  expect(shownOf('ok 1\nok 2')).toEqual(['ok 1', 'ok 2']);
});

test('a long line is shortened', () => {
  expect(shownOf('x'.repeat(2000))).toEqual([`${'x'.repeat(199)}…`]);
});
