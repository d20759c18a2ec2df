import { expect, test } from '@jest/globals';
import { planner, reviewer, setUp, worker } from '../../../support/action.js';
import { scheduler } from '../../../support/scheduler.js';

const UPKEEP = { inputs: { mode: 'upkeep' }, checkout: false };
/** Two modules may not both take the name `format`. */
const CHECK = 'test "$(cat ./*.js | grep -c "^export format")" -le 1';

test('five children in a diamond add up to one pull request, through a clash, a question and a lost job', async () => {
  const { github } = await setUp({ files: { 'index.js': '' }, permissions: { actions: 'write' } });
  const parent = github.openIssue({ title: 'Add reports', body: 'As CSV, HTML and PDF.' });
  const [CORE, CSV, HTML, PDF, MENU] = [2, 3, 4, 5, 6];
  let hasKilled = false;
  const actions = scheduler(
    github,
    {
      1: [
        planner.proposes(['core'], ['csv', 'core'], ['html', 'core'], ['pdf', 'core'], ['menu', 'csv', 'html', 'pdf']),
        worker.writes('html.js', 'export html\n'),
        reviewer.ships({ pr_title: 'feat: add reports' }),
      ],
      [CORE]: [worker.writes('core.js'), reviewer.ships()],
      [CSV]: [worker.writes('csv.js', 'export format\n'), reviewer.ships()],
      [HTML]: [worker.writes('html.js', 'export format\n'), reviewer.ships()],
      [PDF]: [worker.asks('A4 or Letter?'), worker.writes('pdf.js'), reviewer.ships()],
      [MENU]: [worker.hangsAfter(''), worker.runs('ls > menu.txt'), reviewer.ships()],
    },
    {
      inputs: { checks: CHECK, max_cost_usd: 5, plan_first: true, log_level: 'verbose' },
      async onStart(job, issue) {
        if (issue !== MENU || hasKilled) return;
        hasKilled = true;
        await job.waitForLog(/agent is waiting/);
        job.die();
      },
    },
  );

  await actions.settle(parent.labelled());
  expect([actions.lastOn(1).status, github.pullRequests, github.branches]).toEqual(['BLOCKED', [], ['main']]);

  // The question holds up only the child that depends on it.
  const split = parent.commented('/ralph split');
  await actions.settle(split);
  expect(
    parent.subIssues.map(({ title, labels, blockedBy }) => [title, labels, blockedBy.map(({ number }) => number)]),
  ).toEqual([
    ['Add core', ['ralph'], []],
    ['Add csv', ['ralph'], [CORE]],
    ['Add html', ['ralph'], [CORE]],
    ['Add pdf', ['ralph'], [CORE]],
    ['Add menu', ['ralph'], [CSV, HTML, PDF]],
  ]);
  expect(actions.jobs[1]).toMatchObject({ issue: 1, status: 'PAUSED' });
  expect(Math.max(...actions.jobs.map(({ alongside }) => alongside))).toBeGreaterThanOrEqual(2);
  expect(actions.rolesOn(1)).toEqual(['planner', 'worker']);
  expect(actions.callsOn(1)[1].prompt).toMatch(/work together[^]*refused by the checks gate/);
  expect(actions.callsOn(CSV)[0].prompt).toMatch(/Done when csv.js exists[^]*<parent>[^]*As CSV, HTML and PDF/);
  expect(actions.callsOn(MENU)).toEqual([]);
  expect(parent.statusComment.body).toMatch(
    /#2 · merged · pull request #7 · \$0.30\n.*#3 · merged.*\n.*#4 · merged.*\n.*#5 · needs a person \(`BLOCKED`\) · \$0.10\n.*#6 · waits for #5\n/,
  );

  // The same event again makes nothing twice.
  await actions.settle(split);
  expect(parent.subIssues).toHaveLength(5);

  // The answer resumes the family, until the last child's runner is lost. Upkeep finds that.
  await actions.settle(github.issue(PDF).commented('A4.'));
  expect(actions.rolesOn(MENU)).toEqual(['worker']);
  await actions.settle(github.scheduled(), UPKEEP);

  const intoMain = github.pullRequests.filter(({ base }) => base === 'main');
  const ofChildren = github.pullRequests.filter(({ base }) => base === 'ralph/issue-1');
  expect(intoMain).toMatchObject([{ title: 'feat: add reports', draft: false, state: 'open' }]);
  expect(ofChildren.map(({ state }) => state)).toEqual(Array(5).fill('merged'));
  expect(github.fileAt('ralph/issue-1', 'menu.txt')).toMatch(/core.js\ncsv.js\nhtml.js\n[^]*pdf.js/);
  expect(actions.rolesOn(1)).toEqual(['planner', 'worker', 'reviewer', 'security']);
  // Twenty calls at ten cents, and the estimate for the one that was cut off.
  expect(actions.lastOn(1).outputs).toMatchObject({ final_status: 'SHIPPED', cost_usd: '2.5' });

  const mentions = github.notifications.filter(({ to }) => to.length > 0).map(({ kind, on, to }) => [kind, on, ...to]);
  expect(mentions).toEqual([
    ['comment', 1, 'maintainer'],
    ['comment', PDF, 'maintainer'],
    ['review request', intoMain[0].number, 'maintainer'],
  ]);

  const dispatched = github.dispatches.length;
  await actions.settle(github.scheduled(), UPKEEP);
  expect(github.dispatches).toHaveLength(dispatched);
  intoMain[0].merged();
  expect([parent, ...parent.subIssues].map(({ state }) => state)).toEqual(Array(6).fill('closed'));
}, 400_000);
