import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from '@jest/globals';

const DEMO = fileURLToPath(new URL('../demo/run.js', import.meta.url));

test('the demo fails the checks, is sent back, ships, and resumes after an edit', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [DEMO]);

  const story = [
    'GitHub and the model are stand-ins',
    'Setup: ',
    'Iteration 1',
    '[file] edited slug.js',
    'Pushed',
    'Worker: Replaced every space',
    '[FAIL] `npm test` failed',
    'drops punctuation',
    'ready,-set,-go',
    'Full log: ',
    'Iteration 2',
    'npm test: failed, as it should',
    '[FAIL] review',
    'Iteration 3',
    'SHIPPED (3 iterations',
    'Restored the context',
    'Iteration 4',
    'SHIPPED (4 iterations',
    'Pull request 2: fix: make slugs from any text',
    'fail on the base with only the changed tests',
    'Closes #1',
  ];
  expect(stdout).toMatch(new RegExp(story.map((text) => text.replace(/[[\]()]/g, '\\$&')).join('[^]*')));
  expect(stdout).not.toMatch(/Pull request 3|\[tool\]|duration_ms|node:internal/);
});

test('the split demo plans, runs two children side by side, mends their clash, and ships one pull request', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, [DEMO, 'split']);

  expect(stdout).toMatch(
    /```mermaid[^]*Started #2\n.*Started #3[^]*\[FAIL\] `npm test`[^]*Columns now has[^]*Started #4[^]*Closes #1\nCloses #2\nCloses #3\nCloses #4/,
  );
}, 300_000);
