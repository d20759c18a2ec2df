import { describe, expect, test } from '@jest/globals';
import { closedBy } from '../../../src/cli/eval/instances/closed-issue.js';
import { isSourceFile, isTestFile } from '../../../src/cli/eval/file-roles.js';
import { parseInstances } from '../../../src/cli/eval/instances/instances-file.js';
import { withCheckSettingsOf } from '../../../src/cli/eval/grading/manifests.js';
import { optionsOf } from '../../../src/cli/eval/options.js';
import { withoutHashes } from '../../../src/cli/eval/instances/request.js';

describe('a file of instances', () => {
  const instance = (id) => ({
    instance_id: id,
    base_commit: 'abcdef0',
    problem_statement: 'Fix',
    patch: 'a\n',
    test_patch: 'b\n',
  });
  const [one, two] = ['one', 'two'].map((id) => JSON.stringify(instance(id)));
  const parse = (text, encoding) => parseInstances(Buffer.from(text, encoding), 'in.jsonl');

  test.each([
    ['JSON Lines', `${one}\n${two}\n`],
    ['a byte-order mark, CRLF and blank lines', `\uFEFF${one}\r\n\r\n${two}`],
    ['an array', JSON.stringify([instance('one'), instance('two')], null, 2)],
  ])('is read as %s', (_name, text) => {
    expect(parse(text)).toEqual([instance('one'), instance('two')]);
  });

  test.each([
    ['\n', 'in.jsonl holds no instance'],
    [`${one}\n{"instance_id":`, 'in.jsonl:2: this line is not JSON'],
    [`${one}\n\n${one}`, 'in.jsonl:3: instance_id "one" is also at in.jsonl:1'],
    [`${one}\n7`, 'in.jsonl:2: this is no JSON object'],
    [one.replace('"test_patch"', '"tests"'), 'in.jsonl:1: test_patch must be text, got nothing'],
    [one.replace('abcdef0', '--all'), `base_commit must be a commit's hash, got "--all"`],
  ])('%j is refused', (text, message) => {
    expect(() => parse(text)).toThrow(message);
  });

  test('in UTF-16 is refused', () => {
    expect(() => parse(`\uFEFF${one}`, 'utf16le')).toThrow('Save the file as UTF-8');
  });
});

test('the limits have defaults, and a file is read whole', () => {
  expect(optionsOf({})).toMatchObject({ last: 200, maxInstances: 10, maxTotalCostUsd: 50 });
  expect(optionsOf({ instances: 'in.jsonl' }).maxInstances).toBe(Infinity);
});

test.each([
  [{ last: '3x' }, '--last must be a whole number from 1 to 1000000, got "3x"'],
  [{ maxInstances: '0' }, '--max-instances must be a whole number'],
  [{ maxTotalCostUsd: '$5' }, '--max-total-cost-usd must be a number above 0'],
  [{ predictions: '' }, '--predictions must be the name of a file'],
  [{ plan: 'todo.org' }, 'Leave out --plan'],
])('the flags %j are refused', (flags, message) => {
  expect(() => optionsOf(flags)).toThrow(message);
});

test.each([
  ['src/latest.py', '', 'source'],
  ['src/sum_test.go', '', 'test'],
  ['src/view.snap', '', 'test'],
  ['spec/sum.js', 'spec/', 'source'],
  ['other/sum.js', 'web/', 'neither'],
  ['CHANGELOG', '', 'neither'],
  ['package-lock.json', '', 'neither'],
  ['jest.config.js', '', 'neither'],
])('%s, with the working directory "%s", is %s', (path, prefix, role) => {
  expect([isSourceFile(path, prefix), isTestFile(path, prefix)]).toEqual([role === 'source', role === 'test']);
});

test("only this repository's issues after a closing keyword count as closed", () => {
  const text =
    'Fixes #1, see #2. Closes: Acme/app#3, fixes other/app#4, prefix #5, resolved https://github.com/acme/app/issues/6';
  expect(closedBy(text, 'acme/app')).toEqual([1, 3, 6]);
});

test('a request names no hash of the fix', () => {
  const text = 'Broken by 1234567, mended in abcdef0\n(cherry picked from commit 7654321)';
  expect(withoutHashes(text, ['abcdef0123'])).toBe('Broken by 1234567, mended in …\n');
});

test("a pyproject.toml keeps new dependencies, and gets back the base's settings for its checks", () => {
  const base = '[tool.pytest]\naddopts = "-q"\n';
  const dependencies = '[project]\ndependencies = [ "six" ]\n';
  const gutted = `${dependencies}[tool.pytest]\naddopts = "--collect-only"\n[tool.ruff]\nselect = []\n`;

  expect(withCheckSettingsOf(base, gutted, 'pyproject.toml').replace(/\n+/g, '\n')).toBe(dependencies + base);
  expect(withCheckSettingsOf(base, `# kept\n${dependencies}${base}`, 'pyproject.toml')).toContain('# kept');
  expect(withCheckSettingsOf(base, '[broken', 'pyproject.toml')).toBeUndefined();
});
