import { expect, test } from '@jest/globals';
import { answerer, atTerminal, reviewer, step, worker } from './terminal-harness.js';

const ASK = { command: 'ask' };
const stateOf = async (user) => JSON.parse((await user.ralph(['status', '--json'])).stdout);

test("a question about a run's work is answered on standard output, and only the spend changes", async () => {
  const user = atTerminal();
  await user.run(['Add slugify'], [worker.writes('slug.js', 'dashes\n'), reviewer.ships()]);
  user.commit({ 'later.js': '' });
  const standing = () => [user.git('for-each-ref'), user.git('worktree', 'list'), user.git('status', '--porcelain')];
  const [before, gitBefore] = [await stateOf(user), standing()];
  const reads = step('answerer', `printf '{"answer": "It has %s.", "cost_usd": 0.1}' "$(cat slug.js)"; rm slug.js`);

  const result = await user.run(['What', 'is', 'in', 'it?'], [reads], ASK);

  expect(result).toMatchObject({ code: 0, stdout: 'It has dashes.\n', roles: ['answerer'] });
  expect(result.prompts.answerer[0]).toMatch(/Add slugify[^]*What is in it\?/);
  expect(await stateOf(user)).toEqual({ ...before, spend: { ...before.spend, calls: 4, costUsd: 0.4 } });
  expect(standing()).toEqual(gitBefore);
});

test('a question before any run counts against its budget', async () => {
  const user = atTerminal();
  expect((await user.run(['Why?'], [answerer.says('Because.')], ASK)).stdout).toBe('Because.\n');

  const refused = await user.run(['Why?', '--max-cost-usd=0.1'], [], ASK);
  const run = await user.run(['Add slugify', '--max-cost-usd=0.1']);

  expect(refused).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('raise `max_cost_usd`') });
  expect(run).toMatchObject({ code: 2, roles: [], stdout: expect.stringContaining('Spent $0.10') });
});
