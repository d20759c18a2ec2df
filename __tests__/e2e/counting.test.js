import { expect, test } from '@jest/globals';
import { reviewer, setUp, worker } from '../support/action.js';

const refused = (number) => [worker.writes(`try-${number}.js`), reviewer.revises(`Flaw ${number}.`)];

test('the limit holds for a request, until a person raises it or says more', async () => {
  const { github, runAction } = await setUp({ inputs: { max_iterations: 2 } });
  const issue = github.openIssue({ body: 'Add slugify' });
  await runAction(issue.labelled(), [...refused(1), ...refused(2)]);

  const relabelled = await runAction(issue.labelled());
  expect(relabelled).toMatchObject({ status: 'MAX_ITERATIONS', exitCode: 0, roles: [] });
  expect(issue.statusComment.body).toMatch(/To go on, .* higher `max_iterations`/);

  const raised = await runAction(github.dispatched({ issue_number: 1, max_iterations: 3 }), refused(3));
  expect(raised.outputs).toMatchObject({ final_status: 'MAX_ITERATIONS', iterations: '3' });
  expect(raised.prompts.worker[0]).toMatch(/Wrote try-2\.js[^]*Flaw 2\./);

  const edited = await runAction(issue.edited('Add slugify\nStrip accents'), [
    ...refused(4),
    worker.writes('slug.js'),
    reviewer.ships(),
  ]);
  expect(edited.outputs).toMatchObject({ final_status: 'SHIPPED', iterations: '5', cost_usd: '1.1' });
  expect(edited.prompts.worker[0]).toContain('+Strip accents');
  expect(github.pullRequests).toHaveLength(1);
  expect(issue.comments.filter(({ body }) => body.includes('ralph-ledger'))).toHaveLength(1);
});

test('shipped work is not paid for again, and with the artifact gone only the branch and the count remain', async () => {
  const { github, runAction } = await setUp();
  const issue = github.openIssue();
  const event = issue.labelled();
  await runAction(event, [...refused(1), worker.writes('slug.js'), reviewer.ships()]);
  github.commit({ files: { 'later.txt': 'The base moves on.' } });

  const repeated = await runAction(event);
  expect(repeated).toMatchObject({ status: 'SHIPPED', roles: [], outputs: { iterations: '2', pr_number: '2' } });

  github.deleteArtifacts();
  const afresh = await runAction(issue.labelled(), [worker.writes('more.js'), reviewer.ships()]);
  expect(afresh.log).toContain('No previous context artifact found');
  expect(afresh.outputs).toMatchObject({ final_status: 'SHIPPED', iterations: '3', cost_usd: '0.8' });
  expect(afresh.prompts.worker[0]).not.toMatch(/Flaw 1|Wrote/);
  expect(github.filesAt('ralph/issue-1')).toEqual(['README.md', 'later.txt', 'more.js', 'slug.js', 'try-1.js']);
});

test('an artifact that is older than the ledger does not make the request new again', async () => {
  const { github, runAction } = await setUp({ inputs: { max_iterations: 1 } });
  const issue = github.openIssue();
  await runAction(issue.labelled(), refused(1));
  github.faults.failUploads();
  await runAction(issue.edited('Strip accents'), refused(2));

  const again = await runAction(issue.labelled(), [reviewer.revises('Flaw 2.')]);

  expect(again.outputs).toMatchObject({ final_status: 'MAX_ITERATIONS', iterations: '2' });
  expect(again.prompts.worker).toEqual([]);
});
