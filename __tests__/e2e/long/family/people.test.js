/** What maintainers do to a family while it runs. */
import { expect, test } from '@jest/globals';
import { planner, reviewer, setUp, worker } from '../../../support/action.js';

const ships = (path, content) => [worker.writes(path, content), reviewer.ships()];

async function family(settings) {
  const { github, runAction } = await setUp({ permissions: { actions: 'write' }, ...settings });
  const dispatchesFor = (issue) => github.dispatches.filter(({ inputs }) => inputs.issue_number === String(issue));
  const runOn = (issue, steps) => runAction(dispatchesFor(issue).at(-1).event, steps);
  return { github, runAction, dispatchesFor, runOn, parent: github.openIssue() };
}

test("a child that is still queued when the parent's pull request is merged spends nothing", async () => {
  const { github, runAction, runOn, parent } = await family({ inputs: { merge_strategy: 'squash-merge' } });
  const [, queued] = [github.openIssue({ parent }), github.openIssue({ parent })];
  await runAction(parent.commented('/ralph split'));
  await runOn(2, ships('a.js'));
  await runOn(1);
  github.pullRequests.find(({ base }) => base === 'main').merged();

  expect(await runOn(3)).toMatchObject({ status: 'SKIPPED', calls: [] });
  expect(queued.comments.at(-1).body).toContain('To have it done alone');
  expect((await runAction(queued.commented('/ralph Do it.'), ships('b.js'))).status).toBe('SHIPPED');
});

test("changes that are requested on a child's pull request are made before it is merged", async () => {
  const { github, runAction, runOn, parent } = await family();
  github.openIssue({ parent, title: 'Add the parser' });
  await runAction(parent.commented('/ralph split'));
  await runOn(2, ships('a.js', 'first'));
  github.pullRequests[0].reviewed({ body: 'Handle NaN.' });

  expect((await runOn(1)).status).toBe('PAUSED');
  expect((await runOn(1)).log).toContain('SKIPPED: The sub-issues stand as the last run left them');
  expect((await runOn(2, ships('a.js', 'second'))).prompts.worker[0]).toContain('Handle NaN.');
  const last = await runOn(1, [reviewer.ships()]);
  expect([last.status, github.fileAt('ralph/issue-1', 'a.js')]).toEqual(['SHIPPED', 'second']);
  expect(last.prompts.reviewer[0]).toMatch(/<linked>[^]*Add the parser[^]*their changes are wanted.*: #2\./);
});

test('upkeep finds a parent that has no label, and a child that is closed in the queue is not required', async () => {
  const { github, runAction, runOn, dispatchesFor, parent } = await family();
  await runAction(parent.commented('/ralph plan'), [planner.proposes(['a'], ['b'])]);
  await runAction(parent.commented('/ralph split'));
  github.world.runs.get(dispatchesFor(2)[0].event.runId).status = 'completed';
  github.issue(3).closed();

  await runAction(github.scheduled(), [], { inputs: { mode: 'upkeep' }, checkout: false });
  await runOn(1);
  expect(dispatchesFor(2)).toHaveLength(2);
  await runOn(2, ships('a.js'));
  const last = await runOn(1, [reviewer.ships()]);

  expect(last.status).toBe('SHIPPED');
  expect(last.prompts.reviewer[0]).toContain('is not required: #3 (item 2 of the plan).');
  expect(parent.statusComment.body).toContain('1 of 1 done, and 1 closed');
});
