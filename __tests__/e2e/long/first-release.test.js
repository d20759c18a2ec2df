/** The first release's own bundle begins the work, and today's goes on from what it stored. */
import { join } from 'node:path';
import { beforeAll, expect } from '@jest/globals';
import { atTerminal } from '../../cli/terminal-harness.js';
import { testIf } from '../../process/launcher-harness.js';
import { answerer, reviewer, setUp, worker } from '../../support/action.js';
import { hasFirstRelease, unpackFirstRelease } from '../../support/first-release.js';

const test = testIf(hasFirstRelease);
const SENT_BACK = [worker.writes('slug.js'), reviewer.revises('Strip accents')];
const MENDED = [worker.writes('accents.js'), reviewer.ships()];

let release;
beforeAll(() => void (release = hasFirstRelease && unpackFirstRelease()));

async function begunByRelease(steps, pushRules) {
  const { github, runAction } = await setUp();
  github.settings.pushRules = pushRules;
  const issue = github.openIssue({ body: 'Add slugify', labels: ['ralph'] });
  issue.commented('/ralph context Keep it small');
  const first = await runAction(issue.labelled(), steps, { actionPath: release, inputs: { max_iterations: 1 } });
  return { github, issue, runAction, first };
}

test('its artifact brings back the feedback, the notes, the count and the spend', async () => {
  const { github, issue, runAction, first } = await begunByRelease(SENT_BACK);
  expect(first.status).toBe('MAX_ITERATIONS');

  const result = await runAction(issue.labelled(), MENDED);

  expect(result.outputs).toMatchObject({ final_status: 'SHIPPED', iterations: '2', cost_usd: '0.5' });
  for (const text of ['Strip accents', 'Keep it small', 'Wrote slug.js.']) {
    expect(result.prompts.worker[0]).toContain(text);
  }
  expect(github.pullRequests).toHaveLength(1);
  expect(issue.comments).toHaveLength(2);
});

test('its ledger alone brings back the count and the spend', async () => {
  const { github, issue, runAction } = await begunByRelease(SENT_BACK);
  github.deleteArtifacts(() => true);

  const result = await runAction(issue.labelled(), [...MENDED, reviewer.ships()]);

  expect(result.status).toBe('SHIPPED');
  expect(Number(result.outputs.cost_usd)).toBeCloseTo(0.2 + result.calls.length * 0.1);
  expect(Number(result.outputs.iterations)).toBe(1 + result.prompts.worker.length);
});

test('an issue that it jammed on a refused push recovers on the next comment', async () => {
  const writesDump = worker.runs('echo code > slug.js; seq 1000 > dump.txt');
  const { github, issue, runAction, first } = await begunByRelease([writesDump], { maxFileBytes: 1000 });
  expect(first.status).toBe('ERROR');

  const result = await runAction(issue.commented('Go on'), [worker.runs('rm dump.txt'), reviewer.ships()]);

  expect(result.status).toBe('SHIPPED');
  expect(github.filesAt('ralph/issue-1')).toEqual(['README.md', 'slug.js']);
});

test("a local run's folder opens with its feedback, and with the edits of a worker that was killed", async () => {
  const user = atTerminal();
  const program = [process.execPath, join(release, 'dist/cli.js')];
  const killed = user.waitingWorker('echo half > half.js');
  const first = user.startRun(['Add slugify', '--log-level=verbose'], [...SENT_BACK, killed.step], { program });
  await first.waitFor('is waiting');
  first.child.kill('SIGKILL');
  killed.letGo();
  await first.done;

  const result = await user.run([], MENDED);

  expect(result.code).toBe(0);
  expect(result.prompts.worker[0]).toContain('Strip accents');
  expect(user.filesOn('ralph/default')).toEqual(['README.md', 'accents.js', 'half.js', 'slug.js']);
});

test('the comments that it handled keep their meaning, with or without its artifact, and later ones have the new', async () => {
  const { github, runAction } = await setUp({ permissions: { actions: 'write' } });
  const issue = github.openIssue({ labels: ['ralph'] });
  for (const body of ['/ralph reset and start over', '/ralph ask Why?', '/ralph help', '/ralph Use dashes']) {
    issue.commented(body);
  }
  await runAction(issue.labelled(), MENDED, { actionPath: release });
  const [pull] = github.pullRequests;
  pull.commented('An old remark.');
  pull.commented('/ralph Dropped then.');
  await runAction(pull.commented('/ralph-review Be brief'), [worker.writes('b.js'), reviewer.ships()], {
    actionPath: release,
  });
  github.notifications.length = 0;

  const continues = () => runAction(github.dispatched({ issue_number: 1, continuation: 1 }), [reviewer.ships()]);
  expect(await runAction(issue.labelled())).toMatchObject({ status: 'SHIPPED', calls: [] });
  github.deleteArtifacts();
  expect((await continues()).roles).toEqual(['reviewer', 'security']);
  expect(github.notifications).toEqual([]);

  const asked = await runAction(issue.commented('/ralph ask And now?'), [answerer.says('Done.')]);
  expect(asked.roles).toEqual(['answerer']);
  expect(asked.prompts.answerer[0]).toContain('/ralph Use dashes');
});

test('a plan that it left within a task goes on with that task, and lists what is left out', async () => {
  const task = (name, ...steps) => `### ${name}\n\n${steps.map((step) => `- [ ] ${step}\n`).join('')}\n`;
  const plan = `# Loans\n\n${task('Task 1: Lend', 'One', 'Two')}${task('Task 2: Return', 'Three', 'Four', 'Five')}${task('Future work', 'Fines')}`;
  const { github, runAction } = await setUp({ files: { 'PLAN.md': plan }, inputs: { plan: 'PLAN.md' } });
  const issue = github.openIssue();
  const item = (path) => [worker.writes(path), reviewer.ships()];
  const old = await runAction(issue.labelled(), [...['1', '2', '3'].flatMap(item), ...SENT_BACK], {
    actionPath: release,
    inputs: { max_iterations: 4 },
  });
  expect(old.status).toBe('MAX_ITERATIONS');

  const { status, prompts } = await runAction(issue.labelled(), [...MENDED, reviewer.ships()]);

  expect([status, prompts.worker]).toEqual([
    'SHIPPED',
    [expect.stringMatching(/Task 2: Return[^]*already:\n- Three\n/)],
  ]);
  expect(prompts.reviewer[0]).toMatch(/\+\+\+ b\/slug\.js/);
  expect(github.fileAt('ralph/issue-1', 'PLAN.md').match(/\[ \] .*/g)).toEqual(['[ ] Fines']);
  expect(issue.statusComment.body).toContain('Fines: it is an idea for later');
});
