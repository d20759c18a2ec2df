import { expect, test } from '@jest/globals';
import { reviewer, setUp, step, worker, writing } from '../support/action.js';

const HATS = `
event_loop: { starting_event: draft.start }
core: { guardrails: [Change only the handbook] }
memories: { enabled: true }
hats:
  writer:
    triggers: [draft.start, 'review.*']
    publishes: [draft.ready]
    default_publishes: draft.ready
    instructions: Write a chapter.
  critic:
    triggers: [draft.ready]
    publishes: [review.failed]
`;

test('hats hand over by events, which wait in the state for the next run', async () => {
  const { github, runAction } = await setUp({ files: { 'ralph.yml': HATS }, inputs: { agenda: 'hats' } });
  const issue = github.openIssue({ body: 'Write the handbook.' });

  const first = await runAction(
    issue.labelled(),
    [
      step('writer', writing('chapter.md')),
      step('critic', 'ralph emit draft.ready; ralph emit review.failed "Too short"'),
    ],
    { inputs: { max_iterations: 2, sandbox: 'auto' } },
  );

  expect(first).toMatchObject({ status: 'MAX_ITERATIONS', roles: ['writer', 'critic'] });
  expect(first.prompts.writer[0]).toMatch(/Write the handbook[^]*Change only the handbook[^]*Write a chapter/);
  expect(first.log.match(/does not act on these keys: memories/g)).toHaveLength(1);

  const second = await runAction(issue.labelled(), [
    step('writer', writing('chapter.md', 'Longer.')),
    step('critic', 'echo LOOP_COMPLETE'),
    reviewer.revises('Add an index.'),
    step('coordinator', `${writing('index.md')}; echo LOOP_COMPLETE`),
    reviewer.ships(),
  ]);

  expect(second).toMatchObject({
    status: 'SHIPPED',
    roles: ['writer', 'critic', 'reviewer', 'coordinator', 'reviewer', 'security'],
  });
  expect(second.prompts.writer[0]).toMatch(/review\.failed[^]*Too short/);
  expect(second.prompts.coordinator[0]).toContain('Add an index.');
});

test("a repository's hats do not take over an issue unasked", async () => {
  const { github, runAction } = await setUp({ files: { 'ralph.yml': HATS }, inputs: { persist_context: false } });

  const result = await runAction(github.openIssue().labelled(), [worker.writes('a.js'), reviewer.ships()]);

  expect(result.roles).toEqual(['worker', 'reviewer', 'security']);
});
