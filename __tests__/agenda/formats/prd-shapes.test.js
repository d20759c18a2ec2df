import { describe, expect, test } from '@jest/globals';
import { prd } from '../../../src/agenda/formats/prd.js';
import { done, itemsOf, marked, open, skipped } from './plans.js';

const path = 'prd.json';
const read = (plan) => prd.read(JSON.stringify(plan), path);
const titles = (plan) => read(plan).items.map(({ title }) => title);
const leftOut = (plan) => read(plan).leftOut.map(({ title, reason }) => `${title}: ${reason}`);
const after = (plan, index, mark) => JSON.parse(marked(path, JSON.stringify(plan), index, mark));
const NOTE = 'Done by ralph: 0a1b2c3';

describe('where the stories are', () => {
  const list = [
    { title: 'Lend', status: 'done' },
    { title: 'Return', status: 'todo' },
  ];

  test.each([
    ['stories', { stories: list }],
    ['user_stories', { user_stories: list }],
    ['features', { features: list }],
    ['a bare list', list],
    ['a wrapper', { prd: { tasks: list } }],
    ['a Task Master tag', { master: { tasks: list, metadata: {} } }],
    ['phases', { phases: list.map((task) => ({ name: 'A phase', tasks: [task] })) }],
    ['tasks beside features in prose', { features: [{ name: 'Loans' }], todos: list }],
  ])('%s', (_, plan) => {
    expect(read(plan).items).toMatchObject([
      { title: 'Lend', status: 'done' },
      { title: 'Return', status: 'open' },
    ]);
    expect(read(after(plan, 1, done)).items[1]).toMatchObject({ status: 'done', commit: '0a1b2c3' });
  });

  test('open tasks of other tags and other lists are left out', () => {
    const bugs = [{ title: 'Fix the scanner', passes: false }];

    expect(leftOut({ spike: { tasks: list }, master: { tasks: list } })).toEqual([
      'Return: it has the tag "spike", and Ralph works on "master"',
    ]);
    expect(leftOut({ userStories: list, bugs, users: [{ name: 'Librarian' }] })).toEqual([
      'Fix the scanner: it is in bugs, and Ralph works on "userStories"',
    ]);
  });

  test('a task takes its place and its status from its phase', () => {
    const phases = [
      { name: 'Desk', status: 'done', tasks: [{ title: 'Lend' }] },
      { name: 'Mail', tasks: [{ title: 'Remind', priority: 2 }] },
      { name: 'Fees', tasks: [{ title: 'Charge', priority: 1 }] },
    ];

    expect(read({ phases }).items.map(({ text }) => text)).toEqual([
      'Remind\n\nPart of: Mail',
      'Charge\n\nPart of: Fees',
    ]);
    expect(leftOut({ phases })).toEqual(['Lend: it is part of "Desk", which is marked "done"']);
  });

  test('criteria for the whole plan are kept', () => {
    expect(read({ tasks: list, success_criteria: ['No book is lost'] }).criteria).toEqual(['No book is lost']);
  });

  test('a plan of 2 MB is read and marked', () => {
    const task = (_, id) => ({ id, title: 'Lend', details: 'word '.repeat(2000), status: 'pending' });

    expect(after({ tasks: Array.from({ length: 200 }, task) }, 199, done).tasks[199].status).toBe('done');
  });
});

describe('what a story says', () => {
  test('a description alone is the title, and other fields reach the worker', () => {
    const [item] = read([{ description: 'Show the fee', steps: ['Open a loan'], files: [], passes: false }]).items;

    expect(item).toMatchObject({ title: 'Show the fee', text: 'Show the fee\n\nsteps:\n  - Open a loan' });
  });

  test('the key is the one that stored states have, whatever other fields there are', () => {
    const story = { id: 'S1', title: 'Lend', description: 'A book', acceptanceCriteria: ['It is recorded'] };
    const userStories = [{ ...story, acceptance_criteria: ['Twice'], owner: 'desk', status: 'todo' }];

    expect(read({ userStories }).items[0].key).toBe('1dc5143f0909');
  });

  test.each([[['low', undefined, 'High', 'critical']], [['P3', 'p2', 'P1 - soon', 'P0']], [[undefined, '10', 2, 1.5]]])(
    'the priorities %j rise',
    (priorities) => {
      expect(titles(priorities.map((priority, index) => ({ title: `${index}`, priority })))).toEqual([
        '3',
        '2',
        '1',
        '0',
      ]);
    },
  );
});

describe('progress', () => {
  test.each([
    [{ status: 'In Progress' }, { status: 'completed' }, { status: 'completed' }],
    [{ status: 'TODO' }, {}, { status: 'DONE' }],
    [{ state: 'failing' }, {}, { state: 'passing' }],
    [{ complete: false }, {}, { complete: true }],
    [{ passes: false, status: 'pending' }, {}, { passes: true, status: 'done' }],
    [{}, { status: 'pending' }, { status: 'done' }],
  ])('%j beside %j becomes %j', (before, neighbour, finished) => {
    const plan = [
      { title: 'Lend', ...before },
      { title: 'Return', ...neighbour },
    ];

    const result = after(plan, 0, done);

    expect(result).toEqual([{ title: 'Lend', ...finished, notes: NOTE }, plan[1]]);
    expect(read(after(result, 0, open)).items).toEqual(read(plan).items);
  });

  test('a skipped task keeps its status, and notes that are a list stay as they are', () => {
    const story = { title: 'Lend', status: 'in-progress', notes: ['Ask first'] };

    const result = after([story], 0, skipped('no scanner'));

    expect(result).toEqual([{ ...story, ralphNotes: 'Skipped by ralph: no scanner' }]);
    expect(read(result).items).toMatchObject([{ status: 'skipped', reason: 'no scanner' }]);
  });

  test("a story that passes is done, and a status that disagrees is reported unless the note is Ralph's", () => {
    const story = { title: 'Lend', passes: true, status: 'partial' };

    expect(read([story]).items[0].status).toBe('done');
    expect(leftOut([story])).toEqual(['Lend: "passes" is true, although its status is "partial"']);
    expect(leftOut([{ ...story, notes: NOTE }])).toEqual([]);
  });

  test('finishing a task finishes its open subtasks, and the worker never sees a cancelled one', () => {
    const subtasks = [
      { title: 'Scan', status: 'pending' },
      { title: 'Stamp', status: 'cancelled' },
    ];
    const plan = [{ title: 'Lend', status: 'pending', subtasks }];

    const result = after(plan, 0, done);

    expect(read(plan).items[0].text).toBe('Lend\n\nsubtasks:\n  - title: Scan\n    status: pending');
    expect(leftOut(plan)).toEqual(['Lend > Stamp: its status is "cancelled"']);
    expect(result[0].subtasks.map(({ status }) => status)).toEqual(['done', 'cancelled']);
    expect(read(result).items[0].key).toBe(read(plan).items[0].key);
  });

  test('an open subtask of a finished task is left out', () => {
    expect(leftOut([{ title: 'Lend', status: 'done', subtasks: [{ title: 'Scan', status: 'pending' }] }])).toEqual([
      'Lend > Scan: it is part of a task that is marked as done',
    ]);
  });
});

describe('dependencies', () => {
  const task = (id, dependencies = [], status = 'pending') => ({ id, title: `Task ${id}`, status, dependencies });

  test.each([{ dependsOn: ['2'] }, { depends_on: 2 }, { blockedBy: [{ id: 2 }] }, { deps: 'task 2' }, { deps: [2.1] }])(
    '%j outranks the priority',
    (dependency) => {
      const plan = [
        { id: 1, title: 'Task 1', priority: 1, ...dependency },
        { ...task(2), priority: 2, subtasks: [task(1)] },
      ];

      const [first, second] = read(plan).items;

      expect(first.title).toBe('Task 2');
      expect(second.needs).toEqual([first.key]);
    },
  );

  test('what depends on a deferred task is left out with it', () => {
    const plan = [task(1, [2]), task(2, [3]), task(3, [], 'deferred'), task(4, [3], 'done')];

    expect(titles(plan)).toEqual(['Task 4']);
    expect(leftOut(plan)).toEqual([
      '3 Task 3: its status is "deferred"',
      '2 Task 2: it depends on 3, which is left out',
      '1 Task 1: it depends on 2, which is left out',
    ]);
  });

  test('a blocked task waits for what it depends on, and is left out if it names nothing', () => {
    expect(titles([task(1, [2], 'blocked'), task(2), task(3, [], 'blocked')])).toEqual(['Task 2', 'Task 1']);
  });

  test('an unknown id is reported and holds nothing up', () => {
    expect(titles([task(1, [9])])).toEqual(['Task 1']);
    expect(leftOut([task(1, [9])])).toEqual([
      '"9", which 1 depends on: it is not in this plan, so nothing waits for it',
    ]);
  });

  test('an id that each phase uses means the task of the same phase', () => {
    const { items } = read({ phases: [{ tasks: [task(1), task(2, [1])] }, { tasks: [task(1, [2]), task(2)] }] });

    expect(items.map(({ needs }) => needs)).toEqual([undefined, [items[0].key], undefined, [items[2].key]]);
  });

  test('a cycle is an error that names it, unless a task in it is done', () => {
    const cycle = (status) => JSON.stringify([task(1, [2]), task(2, [3], status), task(3, [1])]);

    expect(() => itemsOf(path, cycle('pending'))).toThrow('prd.json: the dependencies form a cycle: 1 → 2 → 3 → 1.');
    expect(itemsOf(path, cycle('done')).map(({ title }) => title)).toEqual(['Task 2', 'Task 1', 'Task 3']);
  });
});
