import { expect, test } from '@jest/globals';
import { atTerminal, reviewer, worker } from '../../cli/terminal-harness.js';

const ships = () => [worker.writes('a.js'), reviewer.ships()];

test('a ralph.yml without hats gives the request, the limit and the guardrails', async () => {
  const user = atTerminal({
    'ralph.yml': 'event_loop: { prompt_file: job.md, max_iterations: 40 }\ncore: { guardrails: [Keep the schema] }\n',
    'job.md': 'Add totals',
  });

  const result = await user.run([], ships());

  expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining('(1 of 40)') });
  expect(result.prompts.worker[0]).toMatch(/Keep the schema[^]*Add totals/);
});

test('a prompt file that is not there does not stand in the way of a plan', async () => {
  const user = atTerminal({ 'ralph.yml': 'event_loop: { prompt_file: PROMPT.md }\n', 'plan.md': '- [ ] One\n' });

  expect((await user.ralph(['run', '--plan', 'plan.md', '--dry-run'])).stdout).toContain('Carry out the plan');
});

test('-p is always text, and cannot stand beside another request', async () => {
  const user = atTerminal();

  expect((await user.ralph(['run', '-p', 'notes.md', '--dry-run'])).stdout).toContain('Request: notes.md');
  expect((await user.ralph(['run', '-p', 'Add', 'totals', '--dry-run'])).stderr).toContain('two requests');
});

test("status and context see ito's state before the first run, and cleared notes stay cleared", async () => {
  const history = [{ timestamp: 1, duration: 2000, completionPromiseFound: false, fileChangesCount: 3 }];
  const user = atTerminal({
    '.ito/.state/ralph/default/state.json': JSON.stringify({ iteration: 1, history }),
    '.ito/.state/ralph/default/context.md': 'Use cents.\n',
  });

  expect((await user.ralph(['status'])).stdout).toContain('after 1 iteration in ito');
  expect((await user.ralph(['context', 'show'])).stdout).toBe('Use cents.\n');
  await user.ralph(['context', 'add', 'Round down.']);
  expect((await user.ralph(['context', 'show'])).stdout).toBe('Use cents.\n\nRound down.\n');
  await user.ralph(['context', 'clear']);
  const result = await user.run(['Add totals'], ships());

  expect(result.stdout).toContain('Iteration 2');
  expect(result.prompts.worker[0]).not.toContain('Use cents.');
  expect(user.read('.ito/.state/ralph/default/context.md')).toBe('Use cents.\n');
});
