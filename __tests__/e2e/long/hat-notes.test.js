import { expect, test } from '@jest/globals';
import { reviewer, setUp, step, writing } from '../../support/action.js';

const HATS = `
event_loop: { starting_event: draft.start }
core: { scratchpad: notes/pad.md }
hats:
  writer:
    triggers: ['draft.*']
    publishes: ['draft.*']
`;

test('tasks, memories and the scratchpad reach the next job, are never committed, and go with a reset', async () => {
  const inputs = { agenda: 'hats', sandbox: 'auto' };
  const { github, runAction } = await setUp({ files: { 'ralph.yml': HATS }, inputs });
  const issue = github.openIssue({ body: 'Write the handbook.' });
  const notes = `ralph tools task ensure "Add an index" --key index; ralph tools memory add "Chapters are short"
echo "Stopped after one" > notes/pad.md; ralph emit draft.more`;

  await runAction(issue.labelled(), [step('writer', `${writing('one.md')}; ${notes}`)], {
    inputs: { max_iterations: 1 },
  });
  const finish = 'ralph tools task close $(ralph tools task ready --format quiet) && cp notes/pad.md index.md';
  const second = await runAction(issue.labelled(), [step('writer', `${finish}; echo LOOP_COMPLETE`), reviewer.ships()]);

  expect(second.status).toBe('SHIPPED');
  expect(second.prompts.writer[0]).toMatch(/draft\.more[^]*Add an index[^]*Chapters are short[^]*Stopped after one/);
  expect(second.prompts.reviewer[0]).toContain('+Stopped after one');
  expect(second.prompts.reviewer[0]).not.toMatch(/pad\.md|hat-notes/);

  const third = await runAction(issue.commented('/ralph reset'), [step('writer', 'true')], {
    inputs: { max_iterations: 1 },
  });

  expect(third.prompts.writer[0]).not.toMatch(/Chapters are short|Stopped after one/);
});
