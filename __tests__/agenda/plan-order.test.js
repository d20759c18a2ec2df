import { describe, expect, test } from '@jest/globals';
import { issuePlan } from '../../src/agenda/formats/index.js';
import { isFailingTest } from '../../src/agenda/plan/test-first.js';
import { World } from '../loop/fake-ports.js';
import { asks, times, writes } from '../loop/scripted-turns.js';

const itemsIn = (run, role = 'worker') => run.prompts(role).map((prompt) => /<item>\n(.*)/.exec(prompt)?.[1]);
const statuses = (world) => world.state.plan.items.map((item) => item.status);
const inFile = (text, plan = 'PLAN.md') => new World({ files: { [plan]: text }, plan });
const checklist = (...titles) => titles.map((title) => `- [ ] ${title}\n`).join('');

describe('a test that must fail', () => {
  // The checks fail while a file holds this word.
  const red = writes({ 'lend.test.js': 'bug' });
  const green = writes({ 'lend.test.js': 'passes', 'lend.js': 'lend' });

  test.each([
    ['Write a failing test for lend()', true],
    ['**Step 1: Add a test that fails**', true],
    ['Add tests for the fix (must fail)', true],
    ['Run the tests and watch them fail', true],
    ['RED: lending twice is refused', true],
    ['Fix the failing tests', false],
    ['Write a failing test, then implement lend()', false],
    ['Add a test that lending fails without a card', false],
    ['Add tests for lend()', false],
  ])('%j is one: %s', (title, expected) => {
    expect(isFailingTest({ title, text: title })).toBe(expected);
  });

  test('is judged with the item that makes it pass', async () => {
    const world = inFile(checklist('Write a failing test', 'Write lend()', 'Document it'));
    const run = await world.run({ worker: [red, green, writes({ 'lend.md': 'text' })] });

    expect([run.status, ...statuses(world)]).toEqual(['SHIPPED', 'done', 'done', 'done']);
    expect(run.prompts('reviewer')).toHaveLength(3);
    expect(run.prompts('reviewer')[0]).toContain('Write a failing test\n\nWrite lend()');
    expect(run.prompts('worker')[1]).not.toContain('refused');
  });

  test("waits for the last item of its user story, as its section's introduction says", async () => {
    const tests = `## Tests\n\nWrite these first, and ensure they FAIL.\n\n${checklist('T1 [US1] Contract test for lend')}`;
    const world = inFile(`${tests}## Code\n${checklist('T2 [US1] Model', 'T3 [US1] Endpoint', 'T4 [US2] Return')}`);
    const run = await world.run({ worker: [red, writes({ 'model.js': '1' }), green, writes({ 'return.js': '1' })] });

    expect([run.status, run.prompts('worker').length, run.prompts('reviewer').length]).toEqual(['SHIPPED', 4, 3]);
  });

  test("is done as soon as its story makes it pass, and a person's step costs it nothing", async () => {
    const code = checklist('T2 [US2] Endpoint', 'T3 [US2] Manual test', 'T4 [US2] Logging');
    const world = inFile(`## Tests for User Story 2\n${checklist('T1 [US2] Contract test for lend')}## Code\n${code}`);
    await world.run({ worker: [red, green, asks('A person must'), writes({ 'log.js': '1' })] });

    expect(statuses(world)).toEqual(['done', 'done', 'skipped', 'done']);
  });

  test('is not judged with an approval that comes between', async () => {
    const world = inFile(checklist('Write a failing test', 'Get approval', 'Write lend()'));
    await world.run({ worker: [red, green, asks('A person must')] });

    expect(statuses(world)).toEqual(['done', 'skipped', 'done']);
  });

  test('goes into the patch with an item that cannot make it pass, and the rest goes on', async () => {
    const world = inFile(checklist('Write a failing test', 'Write lend()', 'Document it'));
    const run = await world.run({ worker: [red, asks('How?'), writes({ 'lend.md': 'text' })] });

    expect([run.status, ...statuses(world)]).toEqual(['BLOCKED', 'skipped', 'skipped', 'done']);
    expect(world.patches).toEqual([expect.stringContaining('lend.test.js')]);
  });

  test('that nothing follows stays on the branch, which does not ship', async () => {
    const world = inFile(checklist('Document it', 'Write a failing test'));
    const run = await world.run({ worker: [writes({ 'lend.md': 'text' }), ...times(3, red)] });

    expect(run.message).toContain('The test stays on the branch');

    expect([run.status, world.repository.files()['lend.test.js']]).toEqual(['BLOCKED', 'bug']);
  });
});

test('an item is skipped with the one that it depends on, and opens again with it', async () => {
  const tasks = [
    { id: 1, title: 'Lend' },
    { id: 2, title: 'Return', dependencies: [1] },
    { id: 3, title: 'Remind', dependencies: [2] },
    { id: 4, title: 'List' },
  ];
  const world = inFile(JSON.stringify({ tasks }, null, 2), 'tasks.json');
  const first = await world.run({ worker: [asks('Which?'), writes({ 'list.js': '1' })] });
  expect([first.status, ...statuses(world)]).toEqual(['BLOCKED', 'skipped', 'skipped', 'skipped', 'done']);

  const plan = world.repository.files()['tasks.json'];
  world.repository.pushToBranch({ 'tasks.json': plan.replace('Skipped by ralph: Which?', '') });
  const second = await world.run({ worker: ['a', 'b', 'c'].map((name) => writes({ [name]: name })) });

  expect([second.status, ...itemsIn(second)]).toEqual(['SHIPPED', '1: Lend', '2: Return', '3: Remind']);
});

test('only the final review gets the criteria', async () => {
  const run = await inFile('- [ ] Lend\n\n## Success criteria\n\n- [ ] It is quick\n').run({
    worker: [writes({ a: '' })],
  });

  expect(run.prompts('reviewer').map((prompt) => prompt.includes('It is quick'))).toEqual([false, true]);
});

test("an issue's steps that a state knows as items are not done again once they are read as tasks", async () => {
  const body = `## Plan\n### Task 1: Lend\n${checklist('One', 'Two')}### Task 2: Return\n${checklist('Three', 'Four')}`;
  const world = new World({ body: `## Plan\n${checklist('One', 'Two', 'Three', 'Four')}`, max_iterations: 3 });
  await world.run({ worker: ['a', 'b', 'c'].map((name) => writes({ [name]: name })) });

  world.body = body;
  const run = await world.run({ worker: [writes({ d: 'd' })] });

  expect([run.status, ...itemsIn(run)]).toEqual(['SHIPPED', issuePlan(body).items[1].title]);
  expect(run.prompts('worker')[0]).toContain('done already:\n- Three');
});
