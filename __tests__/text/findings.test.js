import { expect, test } from '@jest/globals';
import { findingsOf } from '../../src/loop/findings/index.js';

const touched = (status, ...paths) => paths.map((path) => ({ path, status }));

function patchOf(path, lines) {
  const count = (sign) => lines.filter((line) => !line.startsWith(sign)).length;
  const header = [`diff --git a/${path} b/${path}`, `--- a/${path}`, `+++ b/${path}`];
  return [...header, `@@ -1,${count('+')} +1,${count('-')} @@`, ...lines, ''].join('\n');
}

function findingsIn(edits) {
  const patch = Object.entries(edits).map(([path, lines]) => patchOf(path, lines));
  return findingsOf({ files: touched('modified', ...Object.keys(edits)), patch: patch.join('') }, []);
}

test('tests and their fixtures are told from other files by path', () => {
  const tests = ['a.test.ts', 'x/test_a.py', 'a_test.go', 'tests/a.rs', 'ATest.java', 'spec/a.rb', 'x/testdata/.a'];
  const files = [...touched('added', ...tests, 'src/latest.js', 'contest.py'), ...touched('deleted', 'b.test.js')];

  expect(findingsOf({ files, patch: '' }, [])).toMatchObject({ tests, deletedTests: ['b.test.js'], checkConfig: [] });
});

test('removed cases are named, but not ones that were moved or edited', () => {
  const { deletedTests } = findingsIn({
    'a b.test.js': ["-test('gone', () => {});", "+// test('gone', () => {});", '-it("moved", f);', "-it('edited', f);"],
    'b.test.js': ["+it('moved', f);", "+it('edited', g);"],
    'test_a.py': ['-def test_py():'],
    'a_test.go': ['-func TestGo(t *testing.T) {'],
    'src/lib.rs': ['-#[test]', ' fn rust() {}'],
    'ATest.java': ['-@Test', '-void java() {}'],
  });

  expect(deletedTests).toEqual([
    'a b.test.js: gone',
    'test_a.py: test_py',
    'a_test.go: TestGo',
    'src/lib.rs: rust',
    'ATest.java: java',
  ]);
});

test('only new skips are reported', () => {
  const findings = findingsIn({
    'a.test.js': ["-it('a', f);", "+  it.only('a', f);", "-xit('b', f);", "+  xit('b', f);"],
    'test_a.py': ['+@pytest.mark.skip', '+model.fit(x)'],
    'src/lib.rs': ['+#[ignore]', '+items.iter().skip(1)'],
  });

  expect(findings).toMatchObject({
    skippedTests: ["a.test.js: it.only('a', f);", 'test_a.py: @pytest.mark.skip', 'src/lib.rs: #[ignore]'],
    deletedTests: [],
  });
});

test.each([
  [true, ['   "scripts": {', '-    "test": "jest"', '+    "test": "true"']],
  [true, ['     "lint": "eslint",', '+    "pretest": "exit 0",']],
  [true, ['   "jest": {', '+    "testPathIgnorePatterns": [', '+      "a"']],
  [false, ['   "scripts": {', '   },', '   "devDependencies": {', '+    "jest": "^30.0.0"']],
  [false, ['-    "jest": "^29.0.0"', '+    "jest": "^30.0.0"']],
  [false, ['+  "description": "A test",']],
])('package.json steers the checks: %s for %j', (steers, lines) => {
  expect(findingsIn({ 'package.json': lines }).checkConfig).toEqual(steers ? ['package.json'] : []);
});

test('configuration, and files that a check names, are reported', () => {
  const config = ['jest.config.js', 'x/conftest.py', '.github/workflows/ci.yml', 'ralph.yml', 'bin/check.sh'];
  const files = touched('modified', ...config, 'check.sh');

  expect(findingsOf({ files, patch: '' }, ['sh "./bin/check.sh" && true']).checkConfig).toEqual(config);
});

test('a patch may be cut anywhere', () => {
  const files = touched('modified', 'a.test.js');
  const patch = patchOf('a.test.js', ["+it.skip('a', f);", '+one', '-two', ' three']);

  for (let length = 0; length <= patch.length; length++) {
    const { skippedTests } = findingsOf({ files, patch: `${patch.slice(0, length)}\n[cut]` }, []);
    if (length >= patch.indexOf('+one')) expect(skippedTests).toHaveLength(1);
  }
});

test('long lists are bounded, except the tests to run', () => {
  const paths = Array.from({ length: 50 }, (_, index) => `${index}.test.js`);

  expect(findingsOf({ files: touched('added', ...paths), patch: '' }, []).tests).toEqual(paths);
  expect(findingsOf({ files: touched('deleted', ...paths), patch: '' }, []).deletedTests.at(-1)).toBe('and 30 more');
});
