import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { planner } from '../support/script.js';
import { atTerminal, reviewer, worker } from './terminal-harness.js';

const PLAN = { command: 'plan' };

test('a plan is written to a file that a run then works through, under the same budget', async () => {
  const user = atTerminal();
  const planned = await user.run(['Add reports'], [planner.proposes(['csv', 'core'], ['core'])], PLAN);

  expect(planned).toMatchObject({
    code: 0,
    roles: ['planner'],
    stdout: expect.stringContaining('ralph run --plan PLAN.md'),
  });
  expect([user.git('status', '--porcelain'), user.git('branch', '--format=%(refname:short)')]).toEqual([
    '?? PLAN.md',
    'main',
  ]);
  const root = user.git('rev-parse', '--show-toplevel');
  expect(readFileSync(join(root, 'PLAN.md'), 'utf8')).toMatch(
    /Add reports[^]*- \[ \] 1: Add core[^]*- \[ \] 2: Add csv/,
  );

  const again = await user.run(['Add reports'], [], PLAN);
  expect(again).toMatchObject({ code: 1, roles: [], stderr: expect.stringContaining('PLAN.md is there already') });

  const steps = [
    worker.writes('core.js'),
    reviewer.ships(),
    worker.writes('csv.js'),
    reviewer.ships(),
    reviewer.ships(),
  ];
  const run = await user.run(['--plan', 'PLAN.md'], steps);
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining('$0.70') });
  expect(run.prompts.worker[1]).toMatch(/<item>\n2: Add csv[^]*Done when csv.js exists/);
});

test("the planner's question is printed, and no file is written", async () => {
  const user = atTerminal();
  const result = await user.run(['Add reports'], [planner.answers({ question: 'Which formats?' })], PLAN);

  expect(result).toMatchObject({ code: 3, stderr: expect.stringContaining('Which formats?') });
  expect(user.git('status', '--porcelain')).toBe('');
});
