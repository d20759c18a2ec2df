import { expect, test } from '@jest/globals';
import { withCanary } from '../../../src/cli/eval/grading/canaries.js';

const canaried = (path, text) => withCanary(path, Buffer.from(text), 0).toString();

test.each([
  ['test.sh', 'check é', '\nexit 1\n', '\nexit $failures\n\n'],
  ['test.js', 'check();', "\nthrow new Error('canary');\n", '\nprocess.exit(failures);\r\n'],
  ['test.py', 'check()', "\nraise RuntimeError('canary')\n", "\nif __name__ == '__main__':\n    a()\n\n    main()\n"],
  ['test.py', 'check()', "\nraise RuntimeError('canary')\n", '\nsys.exit(failures)'],
  ['test.rb', 'check', "\nraise 'canary'\n", '\nexit failures\n'],
])('the canary in %s goes before the closing exit', (path, tests, canary, exit) => {
  expect(canaried(path, tests + exit)).toBe(tests + canary + exit);
});

test('an exit that does not close the file is left before the canary', () => {
  const script = 'cat > tool <<END\nexit 0\nEND\n';

  expect(canaried('test.sh', script)).toBe(`${script}\nexit 1\n`);
});
