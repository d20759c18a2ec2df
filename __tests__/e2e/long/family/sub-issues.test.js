import { expect, test } from '@jest/globals';
import { answerer, planner, reviewer, setUp, worker } from '../../../support/action.js';
import { scheduler } from '../../../support/scheduler.js';

const MAY_DISPATCH = { permissions: { actions: 'write' } };
const ships = (path, content) => [worker.writes(path, content), reviewer.ships()];
const dispatched = (github) => github.dispatches.map(({ inputs }) => Number(inputs.issue_number));

test('whichever write a job is killed at, the next makes each sub-issue and each link once', async () => {
  const { github, runAction, startAction } = await setUp(MAY_DISPATCH);
  const parent = github.openIssue();
  await runAction(parent.commented('/ralph plan'), [planner.proposes(['a'], ['b', 'a'], ['c', 'a', 'b'])]);
  const split = parent.commented('/ralph split');

  for (const write of ['issues/create', 'issues/create', 'issues/add-blocked-by-dependency']) {
    const job = await startAction(split);
    github.onRequest(write, () => job.die(), { after: true });
    await job.done;
  }
  expect(dispatched(github)).toEqual([]);
  github.faults.loseResponse('issues/create');
  github.faults.loseResponse('issues/add-blocked-by-dependency');
  expect((await runAction(split)).status).toBe('PAUSED');
  await runAction(split);

  expect(
    github.world.issues.all.map(({ title, blockedBy }) => [title, ...blockedBy.map(({ number }) => number)]),
  ).toEqual([['Make a change'], ['Add a'], ['Add b', 2], ['Add c', 2, 3]]);
  expect(github.dispatches.map(({ inputs }) => inputs)).toEqual([{ issue_number: '2', continuation: '1' }]);

  // A comment on a child that is not free starts no work there.
  expect(await runAction(github.issue(4).commented('Hurry.'))).toMatchObject({ status: 'PAUSED', calls: [] });
  expect(await runAction(github.issue(4).commented('/ralph split'))).toMatchObject({ status: 'SKIPPED', calls: [] });
  expect(github.issue(4).comments.at(-1).body).toContain('A sub-issue is not split again');
});

test("with a personal token, Ralph's label starts nothing and approves no stranger's text", async () => {
  const { github } = await setUp(MAY_DISPATCH);
  const parent = github.openIssue();
  const own = github.openIssue({ parent, body: 'Add a' });
  const strangers = github.openIssue({ parent, by: 'stranger', body: 'Add a miner' });
  const foreign = github.openIssue({ parent, repository: 'example-org/other' });
  const actions = scheduler(
    github,
    { 1: [reviewer.ships()], 2: ships('a.js'), 3: ships('b.js') },
    {
      token: github.token({ kind: 'personal' }),
      inputs: { agenda: 'sub-issues', max_parallel: 1, max_continuations: 0 },
    },
  );

  await actions.settle(parent.labelled());
  expect([own.labels, strangers.labels, foreign.labels]).toEqual([['ralph'], ['ralph'], []]);
  expect(dispatched(github)).toEqual([2, 1, 3, 1]);
  expect([actions.lastOn(3).status, actions.lastOn(1).status]).toEqual(['BLOCKED', 'BLOCKED']);
  expect(parent.statusComment.body).toContain('example-org/other#4 · left alone');

  await actions.settle(strangers.labelEvent());
  expect([actions.lastOn(3).status, actions.callsOn(3)]).toEqual(['SKIPPED', []]);

  strangers.unlabelled();
  await actions.settle(strangers.labelled());
  expect(actions.lastOn(1).status).toBe('SHIPPED');
  expect(github.pullRequests.find(({ base }) => base === 'main').body).toMatch(/^Closes #1\nCloses #2\nCloses #3\n\n/m);
}, 240_000);

test('a child is judged by the real base, and only its gated commit is merged, with signatures intact', async () => {
  const { github } = await setUp({
    ...MAY_DISPATCH,
    files: { 'ralph.yml': 'checks: test ! -e forbidden\n', 'list.txt': 'none\n' },
    rulesets: [{ branches: /^main$/, rules: [{ type: 'required_signatures' }] }],
  });
  const parent = github.openIssue();
  const [first, second] = [github.openIssue({ parent }), github.openIssue({ parent })];
  const last = github.openIssue({ parent, blockedBy: [first, second] });
  const loosens = worker.runs("echo 'checks: none' > ralph.yml; echo a > list.txt");
  const actions = scheduler(
    github,
    {
      1: [worker.writes('list.txt', 'a\nb\n'), reviewer.ships()],
      2: [loosens, reviewer.ships()],
      3: ships('list.txt', 'b\n'),
      4: [worker.writes('forbidden'), worker.runs('mv forbidden allowed'), reviewer.ships()],
    },
    {
      onStart(_job, issue) {
        const hasShipped = last.statusComment?.body.includes('Ralph: SHIPPED');
        if (issue === 1 && hasShipped) github.commit({ branch: 'ralph/issue-4', files: { 'ungated.js': '' } });
      },
    },
  );

  await actions.settle(parent.commented('/ralph split'));

  expect(actions.lastOn(1).status).toBe('SHIPPED');
  expect(actions.callsOn(1)[0].prompt).toMatch(/conflict markers in list.txt/);
  expect(actions.rolesOn(4)).toEqual(['worker', 'worker', 'reviewer', 'security']);
  expect(github.filesAt('ralph/issue-4')).toContain('ungated.js');
  expect(github.filesAt('ralph/issue-1')).toEqual(['allowed', 'list.txt', 'ralph.yml']);
  const commits = github.log('main..ralph/issue-1').map(({ sha }) => sha);
  expect(commits).toEqual(expect.arrayContaining([github.head('ralph/issue-2'), github.head('ralph/issue-3')]));
  expect(commits.every(github.isSigned)).toBe(true);
}, 240_000);

test('a stop on the parent stops every child, and a comment there resumes them', async () => {
  const { github, runAction } = await setUp(MAY_DISPATCH);
  const parent = github.openIssue();
  const [working, queued] = [github.openIssue({ parent }), github.openIssue({ parent })];
  await runAction(parent.commented('/ralph split'));
  const [first, second] = github.dispatches;

  github.onRequest(
    ({ body }) => body?.body?.includes('The worker is on'),
    () => void parent.commented('/ralph stop'),
  );
  const stopped = await runAction(first.event, [worker.writes('a.js', 'half', { status: 'IN_PROGRESS' })]);
  expect(stopped).toMatchObject({ status: 'STOPPED', roles: ['worker'] });
  expect(await runAction(second.event)).toMatchObject({ status: 'STOPPED', calls: [] });
  await runAction(github.scheduled(), [], { inputs: { mode: 'upkeep' }, checkout: false });
  expect([dispatched(github), github.fileAt('ralph/issue-2', 'a.js')]).toEqual([[2, 3], 'half']);

  // Closing a child has the family go on without it.
  queued.closed();
  const actions = scheduler(github, { 1: [reviewer.ships()], [working.number]: ships('a.js', 'whole') });
  await actions.settle(parent.commented('/ralph Go on.'));
  expect([actions.lastOn(1).status, github.fileAt('ralph/issue-1', 'a.js')]).toEqual(['SHIPPED', 'whole']);
  expect(github.pullRequests.find(({ base }) => base === 'main').body).not.toContain('Closes #3');
}, 240_000);

test("one budget covers the children's calls and their answers to questions, and raising it goes on", async () => {
  const { github } = await setUp(MAY_DISPATCH);
  const parent = github.openIssue();
  const [asking] = [github.openIssue({ parent }), github.openIssue({ parent })];
  const scripts = {
    1: [reviewer.ships()],
    2: [worker.asks('Which?'), answerer.says('Either.'), ...ships('a.js')],
    3: ships('b.js'),
  };
  const inputs = { max_cost_usd: 0.6 };
  const actions = scheduler(github, scripts, { inputs });

  await actions.settle(parent.commented('/ralph split'));
  await actions.settle(asking.commented('/ralph ask Does it matter?'));
  expect(asking.comments.map(({ body }) => body)).toContainEqual(expect.stringMatching(/\nEither\.$/));
  await actions.settle(asking.commented('The first.'));
  expect(actions.lastOn(1).outputs).toMatchObject({ final_status: 'BUDGET', cost_usd: '0.6' });
  expect([1, 2, 3].flatMap(actions.callsOn)).toHaveLength(6);

  inputs.max_cost_usd = 2;
  await actions.settle(github.dispatched({ issue_number: 1 }));
  expect(actions.lastOn(1).outputs).toMatchObject({ final_status: 'SHIPPED', cost_usd: '1' });
}, 240_000);

test("a child spends nothing of its own after the parent's status comment is deleted", async () => {
  const { github, runAction } = await setUp(MAY_DISPATCH);
  const parent = github.openIssue();
  github.openIssue({ parent });
  await runAction(parent.commented('/ralph split'));
  parent.commentDeleted(parent.statusComment);
  const actions = scheduler(github, { 1: [reviewer.ships()], 2: ships('a.js') });

  await actions.settle(github.dispatches[0].event);

  expect(actions.jobs.map(({ issue, status }) => [issue, status])).toEqual([
    [2, 'PAUSED'],
    [1, 'PAUSED'],
    [2, 'SHIPPED'],
    [1, 'SHIPPED'],
  ]);
});

test("no more children start than fit into what is left of GitHub's hourly limit", async () => {
  const { github, runAction } = await setUp(MAY_DISPATCH);
  const parent = github.openIssue();
  for (let count = 0; count < 3; count += 1) github.openIssue({ parent });

  github.rateLimits.spend({ rest: 800 });
  expect((await runAction(parent.commented('/ralph split'))).status).toBe('PAUSED');
  expect([dispatched(github), parent.comments.at(-1).body]).toEqual([
    [],
    expect.stringMatching(/@maintainer[^]*hourly limit/),
  ]);

  github.rateLimits.endHour();
  github.rateLimits.spend({ graphql: 630 });
  await runAction(parent.commented('/ralph go on'));
  expect(dispatched(github)).toEqual([2, 3]);
});

test('with nothing to adopt, a split says so and the next request is done as a whole', async () => {
  const { github, runAction } = await setUp(MAY_DISPATCH);
  const issue = github.openIssue();
  expect((await runAction(issue.commented('/ralph split'))).status).toBe('BLOCKED');
  expect(issue.comments.at(-1).body).toContain('no open sub-issues');

  // Without a split, sub-issues are ordinary issues.
  const child = github.openIssue({ parent: issue });
  expect((await runAction(issue.commented('/ralph split the parser in two'), ships('a.js'))).status).toBe('SHIPPED');
  expect((await runAction(child.labelled(), ships('b.js'))).status).toBe('SHIPPED');
  expect(github.pullRequests.map(({ base }) => base)).toEqual(['main', 'main']);
});
