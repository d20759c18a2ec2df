import { expect, test } from '@jest/globals';
import { reviewer, setUp, worker } from '../../../support/action.js';

const NO_CONTEXT = { inputs: { persist_context: false } };
const shipping = (path = 'slug.js') => [worker.writes(path), reviewer.ships()];

test("a comment answers the worker's question", async () => {
  const { github, runAction } = await setUp();
  const issue = github.openIssue();

  const asked = await runAction(issue.labelled(), [worker.asks('Dashes or underscores?')]);
  expect(asked).toMatchObject({ status: 'BLOCKED', exitCode: 0 });
  expect(issue.statusComment.body).toContain('Dashes or underscores?');

  const answered = await runAction(issue.commented('Dashes, please.'), shipping());

  expect(answered.status).toBe('SHIPPED');
  expect(answered.prompts.worker[0]).toMatch(/Dashes, please\.[^]*Dashes or underscores\?/);
  expect(issue.comments.map(({ reactions }) => reactions.length)).toEqual([0, 0, 1]);
});

test('/ralph context reaches later prompts, and /ralph reset forgets the notes and the feedback', async () => {
  const { github, runAction } = await setUp({ inputs: { max_iterations: 1 } });
  const issue = github.openIssue({ labels: ['ralph'] });

  const noted = await runAction(issue.commented('/ralph context The API is frozen.'), [
    worker.writes('a.js'),
    reviewer.revises('Strip accents.'),
  ]);
  expect(noted.status).toBe('MAX_ITERATIONS');
  expect(noted.prompts.worker[0]).toContain('The API is frozen.');
  expect(noted.context()['context.md']).toBe('The API is frozen.\n');

  const reset = await runAction(issue.commented('/ralph reset'), shipping('b.js'));

  expect(reset.outputs).toMatchObject({ final_status: 'SHIPPED', iterations: '2' });
  expect(reset.prompts.worker[0]).not.toMatch(/frozen|Strip accents/);
  expect(github.filesAt('ralph/issue-1')).toEqual(['README.md', 'a.js', 'b.js']);
});

test.each([
  ['removing the label', (issue) => issue.unlabelled(), /does not have the label/],
  ['closing the issue', (issue) => issue.closed(), /issue is closed/],
])('%s during a run stops it short of shipping, and keeps the work', async (_, end, reason) => {
  const { github, runAction } = await setUp(NO_CONTEXT);
  const issue = github.openIssue();
  github.onRequest('pulls/create', () => end(issue));

  const result = await runAction(issue.labelled(), shipping());

  expect(result).toMatchObject({ status: 'STOPPED', exitCode: 0 });
  expect(issue.statusComment.body).toMatch(reason);
  expect(github.pullRequests[0].draft).toBe(true);
  expect(github.filesAt('ralph/issue-1')).toContain('slug.js');
});

test('/ralph stop ends an agent in mid-call, and its own job starts no more work', async () => {
  const { github, startAction, runAction } = await setUp(NO_CONTEXT);
  const issue = github.openIssue();
  const verbose = { inputs: { log_level: 'verbose' } };
  const job = await startAction(issue.labelled(), [worker.hangsAfter('echo half > half.js')], verbose);
  await job.waitForLog(/agent is waiting/);

  const stop = issue.commented('/ralph stop');

  expect((await job.done).status).toBe('STOPPED');
  expect(github.fileAt('ralph/issue-1', 'half.js')).toBe('half\n');
  const { body } = issue.statusComment;
  expect(await runAction(stop)).toMatchObject({
    status: 'STOPPED',
    calls: [],
    outputs: { issue_number: '1', branch: 'ralph/issue-1', cost_usd: '0.5' },
  });
  expect(issue.statusComment.body).toBe(body);
});

test('a closed pull request waits for the label, and after a merge the work goes on a new branch', async () => {
  const { github, runAction } = await setUp();
  const issue = github.openIssue();
  await runAction(issue.labelled(), shipping());
  const [pull] = github.pullRequests;

  pull.closed();
  expect((await runAction(issue.commented('Strip accents too.'))).status).toBe('SKIPPED');
  issue.unlabelled();
  await runAction(issue.labelled(), shipping('accents.js'));
  expect(pull).toMatchObject({ state: 'open', draft: false });

  pull.merged();
  const result = await runAction(issue.reopened(), shipping('more.js'));

  expect(result.outputs).toMatchObject({ final_status: 'SHIPPED', branch: 'ralph/issue-1-2', pr_number: '3' });
  expect(github.log('main..ralph/issue-1-2')).toHaveLength(1);
});
