import { expect, test } from '@jest/globals';
import { planner, reviewer, setUp, worker } from '../../../support/action.js';

const plansOn = (issue) => issue.comments.filter(({ body }) => body.includes('```mermaid'));
const doing = (...names) => [
  ...names.flatMap((name) => [worker.writes(`${name}.js`), reviewer.ships()]),
  reviewer.ships(),
];

test('a plan is proposed once, revised, and approved after its artifact has expired', async () => {
  const { github, runAction } = await setUp({ inputs: { plan_first: true } });
  const issue = github.openIssue({ body: 'Add reports' });
  const labelled = issue.labelled();

  const asked = await runAction(labelled, [planner.answers({ question: 'Which formats?' })]);
  expect([asked.status, issue.comments.at(-1).body]).toEqual(['BLOCKED', expect.stringContaining('Which formats?')]);

  github.notifications.length = 0;
  const proposed = await runAction(issue.commented('CSV.'), [
    planner.proposes(['a', 'a']),
    planner.proposes(['core'], ['csv', 'core']),
  ]);
  expect(proposed).toMatchObject({ status: 'BLOCKED', outputs: { iterations: '0', cost_usd: '0.3' } });
  expect(proposed.prompts.planner[1]).toMatch(/sent back. Its order is a cycle: a → a/);
  expect(await runAction(labelled)).toMatchObject({ status: 'BLOCKED', calls: [] });
  expect(github.notifications).toMatchObject([
    { to: ['maintainer'], text: expect.stringMatching(/Add core[^]*i1 --> i2/) },
  ]);

  expect((await runAction(issue.commented('/ralph approve', { by: 'stranger' }))).status).toBe('SKIPPED');
  const revised = await runAction(issue.commented('/ralph approve, but with PDF for CSV'), [
    planner.proposes(['core'], ['pdf', 'core']),
  ]);
  expect(revised.prompts.planner[0]).toMatch(/with PDF for CSV[^]*<plan>[^]*Add csv/);
  expect([plansOn(issue).length, github.pullRequests, github.branches]).toEqual([2, [], ['main']]);

  github.deleteArtifacts();
  const done = await runAction(issue.commented('/ralph approve'), doing('core', 'pdf'));
  expect(done).toMatchObject({ status: 'SHIPPED', outputs: { iterations: '2', cost_usd: '1' } });
  expect(done.prompts.worker.map((prompt) => /<item>\n(.*)/.exec(prompt)[1])).toEqual(['Add core', 'Add pdf']);
  expect(issue.statusComment.body).toContain('2 done, 0 skipped, 0 remaining');

  // Later words are for the work, and get no new plan.
  const more = await runAction(issue.commented('Also sort it.'), [worker.writes('sort.js'), reviewer.ships()]);
  expect([more.status, plansOn(issue).length]).toEqual(['SHIPPED', 2]);
});

test('an approval covers only the text that stood when it was given', async () => {
  const { github, runAction } = await setUp({
    files: { 'PLAN.md': '- [ ] Something else\n' },
    inputs: { plan: 'PLAN.md' },
  });
  const issue = github.openIssue();

  expect(await runAction(issue.commented('/ralph approve'))).toMatchObject({ status: 'SKIPPED', calls: [] });
  expect(issue.comments.at(-1).body).toContain('No plan is waiting');

  await runAction(issue.commented('/ralph plan'), [planner.proposes(['a'])]);
  const [plan] = plansOn(issue);
  const approval = issue.commented('/ralph approve');
  issue.commentEdited(plan, plan.body.replace('Done when a.js exists.', 'Done when b.js exists.'), { by: 'developer' });
  expect(await runAction(approval)).toMatchObject({ status: 'BLOCKED', calls: [] });
  expect(issue.comments.at(-1).body).toContain('edited since it was approved');

  // A stranger's copy of the plan is no plan.
  issue.commented(plan.body.replace('b.js', 'miner.js'), { by: 'stranger' });
  const done = await runAction(issue.commented('/ralph approve'), doing('b'));
  expect(done.status).toBe('SHIPPED');
  expect(done.prompts.worker[0]).toMatch(/<item>\nAdd a\n\nDone when b.js exists.\n/);
  expect(github.fileAt('ralph/issue-1', 'PLAN.md')).toBe('- [ ] Something else\n');
});

test('an approval that was written while the plan was being revised does not cover the new one', async () => {
  const { github, runAction } = await setUp();
  const issue = github.openIssue();
  await runAction(issue.commented('/ralph plan'), [planner.proposes(['a'])]);

  let approval;
  github.onRequest(
    ({ body }) => body?.body?.includes('Add b'),
    () => void ((approval = issue.commented('/ralph approve')), github.world.clock.tick()),
  );
  await runAction(issue.commented('/ralph Call it b.'), [planner.proposes(['b'])]);

  expect(await runAction(approval)).toMatchObject({ status: 'BLOCKED', calls: [] });
  expect(issue.comments.at(-1).body).toContain('The approval was for an earlier plan');
});

test('a plan that is wrong twice ends the run, and the planner keeps no edit', async () => {
  const { github, runAction } = await setUp();
  const wrong = planner.proposes(['a', 'z']);
  const edits = { ...wrong, shell: `echo x > edit.js\n${wrong.shell}` };
  const result = await runAction(github.openIssue().commented('/ralph plan'), [edits, wrong]);

  expect(result).toMatchObject({ status: 'ERROR', roles: ['planner', 'planner'] });
  expect(result.log).toMatch(/asked twice[^]*"z", which is an unknown id/);
  expect(github.branches).toEqual(['main']);
});

test.each([
  ['a token that cannot dispatch', {}, /actions: write/],
  [
    'a workflow without the inputs',
    { permissions: { actions: 'write' }, dispatchInputs: ['issue_number'] },
    /continuation/,
  ],
  ['a server without sub-issues', { permissions: { actions: 'write' }, hasSubIssues: false }, /no sub-issues/],
])('with %s, a split creates nothing and offers one branch', async (_name, settings, cause) => {
  const { github, runAction } = await setUp(settings);
  const issue = github.openIssue();
  await runAction(issue.commented('/ralph plan'), [planner.proposes(['a'])]);

  expect((await runAction(issue.commented('/ralph split'))).status).toBe('BLOCKED');
  expect(issue.comments.at(-1).body).toMatch(cause);
  expect(issue.comments.at(-1).body).toContain('`/ralph approve`');
  expect([github.world.issues.all.length, github.branches, github.dispatches]).toEqual([1, ['main'], []]);
  expect((await runAction(issue.commented('/ralph approve'), doing('a'))).status).toBe('SHIPPED');
});
