import { describe, expect, test } from '@jest/globals';
import { formatOf, issuePlan } from '../../../src/agenda/formats/index.js';
import { done, itemsOf, lines, marked, open, skipped } from './plans.js';
import { SAVED_FORMS } from './saved-forms.js';

const path = 'PLAN.md';
const planOf = (text, name = path) => formatOf(name, text).read(text, name);
const shown = ({ items, leftOut }) => [
  ...items.map(({ status, title }) => `${status} ${title}`),
  ...leftOut.map(({ title, reason }) => `${title}: ${reason}`),
];
const reading = (...each) => shown(planOf(lines(...each)));

describe('a box', () => {
  test.each(['[-]', '[~]', '[/]', '[>]', '\\[ \\]'])('marked %s is open, and can be finished', (box) => {
    const plan = lines(`- ${box} Lend`);

    expect([reading(plan), reading(marked(path, plan, 0, done))]).toEqual([['open Lend'], ['done Lend']]);
  });

  test('that is a link or a tag is none', () => {
    expect(reading('- [ ] Lend', '- [x](https://example.com)', '- [P] tag')).toEqual(['open Lend']);
  });

  test.each([
    ['- [ ]* Return', 'Return: it is optional'],
    ['> - [ ] Return', 'Return: it is quoted'],
    ['[ ] Return', 'Return: it is not a list item with a box'],
    ['## More\n\n    - [ ] Return', 'Return: it is indented so far that it is code'],
    ['| a | b |\n|---|---|\n| [ ] | Return |', '| [ ] | Return |: it is in a table'],
    ['## Future work\n- [ ] Return', 'Return: it is an idea for later'],
    ['**Out of scope:**\n- [ ] Return', 'Return: it is an idea for later'],
    ['## Post-Completion\n- [ ] Return', 'Return: it is for after the merge'],
  ])('in %j is left out with its reason', (text, expected) => {
    expect(reading('- [ ] Lend', '', text)).toEqual(['open Lend', expected]);
  });

  test.each(['Future-proof the loans', 'Deferred loading', 'Ideas board'])('under %j is work', (heading) => {
    expect(reading(`## ${heading}`, '- [ ] Lend')).toEqual(['open Lend']);
  });

  test('has its headings, their introduction and the text below it, none of which is in its key', () => {
    const plan = lines(
      '# Loans',
      '## Setup',
      'Use SQLite.',
      '',
      '- [ ] Lend',
      '',
      'Put it in lend.js.',
      '',
      '- [ ] Return',
    );

    expect(itemsOf(path, plan)[0]).toMatchObject({
      key: itemsOf(path, '- [ ] Lend')[0].key,
      text: 'Lend\n\nPut it in lend.js.',
      context: 'Loans > Setup\nUse SQLite.',
    });
  });

  test('that is open below a ticked one is an item, before and after it is finished', () => {
    const plan = lines('- [x] Remind', '  - [x] by mail', '  - [ ] by phone');

    expect(reading(plan)).toEqual(['done Remind', 'open by phone']);
    expect(reading(marked(path, plan, 1, done))).toEqual(['done Remind', 'done by phone']);
  });

  test('below one that Ralph has done is done with it', () => {
    expect(reading('- [x] Remind', '  Done by ralph: 0a1b2c3', '  - [ ] by phone')).toEqual(['done Remind']);
  });

  test('holds those that are numbered under it, and finishing it ticks all that are not optional', () => {
    const plan = lines(
      '- [ ] 2. Remind',
      '- [x] 2.1 by mail',
      '- [ ] 2.2 by phone',
      '- [ ]* 2.3 by fax',
      '- [ ] 21. Lend',
    );

    expect(reading(plan)).toEqual(['open 2. Remind', 'open 21. Lend', '2.3 by fax: it is optional']);
    expect(itemsOf(path, plan)[0].doneSteps).toEqual(['2.1 by mail']);
    expect(marked(path, plan, 0, done)).toBe(
      plan.replace('[ ] 2. ', '[x] 2. ').replace('[ ] 2.2 by phone', '[x] 2.2 by phone\n  Done by ralph: 0a1b2c3'),
    );
  });
});

describe('a task heading', () => {
  const SHAPES = {
    'with steps': ['### Task 1: Lend', '', '- [ ] Test it', '', '```', '- [ ] code', '```', '', '- [ ] Write it'],
    'with a status line': ['### Task 1: Lend', '- **Action**: Write it', '- **Status**: [ ] pending', '- **Files**: a'],
    'with an escaped status line': ['### Task 1: Lend', '', '- **Status**: \\[ \\] pending'],
    'with a worded status and steps': ['### Task 1: Lend', '**Status:** pending', '', '- [ ] Write it'],
    'with a box of its own': ['### [ ] Task 1: Lend', 'Write it.'],
    'with only text': ['### Task 1: Lend', '', 'Write it.', '', '#### Notes', 'None.'],
    'with only a rule': ['### Task 1: Lend', '---'],
  };

  describe.each(Object.entries(SHAPES))('%s', (_shape, section) => {
    const plan = lines('# Loans', '', ...section, '', '### Task 2: Return', '', '- [ ] Write it');

    test.each(Object.entries(SAVED_FORMS))('is one item that keeps its key through every mark, %s', (_form, save) => {
      const saved = save(plan);
      const [first, second] = itemsOf(path, saved);
      expect([first, second]).toMatchObject([{ title: 'Task 1: Lend', status: 'open' }, { status: 'open' }]);

      for (const mark of [done, skipped('which <b>?')]) {
        const after = marked(path, saved, 0, mark);
        const note = mark === done ? { commit: '0a1b2c3' } : { reason: 'which <b>?' };
        expect(itemsOf(path, after)).toMatchObject([{ key: first.key, status: mark.status, ...note }, second]);
        expect(marked(path, after, 0, open)).toBe(saved);
      }
    });
  });

  test.each([
    ['[x] complete', 'done Task 1: Lend'],
    ['✅ Done', 'done Task 1: Lend'],
    ['[>] in-progress', 'open Task 1: Lend'],
    ['Incomplete', 'open Task 1: Lend'],
    ['[-] shelved (not needed)', 'Task 1: Lend: it is marked as shelved'],
  ])('with the status %j reads as %j', (status, expected) => {
    expect(reading('## Task 1: Lend', `- **Status**: ${status}`, '## Task 2: Return')).toContain(expected);
  });

  test.each([
    ['Task 1: Show a ✓ beside paid loans', ''],
    ['Task 1: Add the tab - Completed', ''],
    ['Task 1: Add the field', '- status: completed, pending or refunded'],
    ['Task 1: Refuse it', '- Status: 404 with an empty body'],
  ])('%j with the line %j is open, and keeps its words', (title, line) => {
    const plan = lines(`## ${title}`, line);

    expect(itemsOf(path, plan)).toMatchObject([{ status: 'open', text: `${title}\n${line}`.trim() }]);
    expect(marked(path, plan, 0, done)).toBe(lines(`## ${title}`, 'Done by ralph: 0a1b2c3', line));
  });

  test.each([
    ['## Task 2: Add XML (CANCELLED)', 'Task 2: Add XML (CANCELLED): it is marked as cancelled'],
    ['## Task 2: Add XML\n**Status**: Skipped, not needed', 'Task 2: Add XML: it is marked as skipped'],
    ['## More\n- [ ] ~~Add XML~~', '~~Add XML~~: it is struck out'],
    ['### Out of scope\n- [ ] Add XML', 'Add XML: it is an idea for later'],
  ])('is not joined by %j, which stays as it is', (text, expected) => {
    const plan = lines('## Task 1: Lend', '- [ ] Write it', text);

    expect(reading(plan)).toEqual(['open Task 1: Lend', expected]);
    expect(marked(path, plan, 0, done)).toContain(text);
  });

  test('takes in its box of an overview', () => {
    const plan = lines('- [ ] Task 1: Lend', '## Task 1: Lend', '- [ ] Write it');

    expect(reading(plan)).toEqual(['open Task 1: Lend']);
    expect(marked(path, plan, 0, done)).not.toContain('[ ]');
  });

  test('is not one that only names a story', () => {
    expect(reading('## User Story 1', '- [x] T001 Lend', '## User Story 1 + 2 Parallel')).toEqual(['done T001 Lend']);
  });

  test.each(['T00', 'US-00'])('may depend on one with an id like %s2', (id) => {
    expect(reading(`## ${id}1 Return`, `Dependencies: ${id}2`, `## ${id}2 Lend`)[0]).toBe(`open ${id}2 Lend`);
  });

  test('comes after the tasks that it depends on', () => {
    const { items } = planOf(lines('## Task 1: Return', '- **Dependencies**: Task 2, Wave 1', '## Task 2: Lend'));

    expect(items).toMatchObject([{ title: 'Task 2: Lend' }, { title: 'Task 1: Return', needs: [items[0].key] }]);
  });

  test('that only describes a box of a list is part of that item', () => {
    const plan = lines('- [x] Task 1', '- [ ] Task 2', '## Task 1: Lend', '## Task 2: Return', 'Within a week.');

    expect(itemsOf(path, plan)).toMatchObject([
      { status: 'done' },
      { text: expect.stringContaining('Within a week.') },
    ]);
  });

  test('that is the title of a checklist is no item', () => {
    expect(reading('# Task 7: Loans', '- [ ] Lend', '- [ ] Return')).toEqual(['open Lend', 'open Return']);
  });
});

test('criteria go to the final review, unless they are all that there is', () => {
  const criteria = lines('## Success criteria', '- [ ] It is quick', '- No data is lost');

  expect(planOf(`## Task 1: Lend\n${criteria}`)).toMatchObject({
    items: [{ title: 'Task 1: Lend' }],
    criteria: ['- [ ] It is quick\n- No data is lost'],
  });
  expect(planOf(criteria)).toMatchObject({ items: [{ title: 'It is quick' }], criteria: [] });
});

test.each(['Implementation plan', 'Implementation Steps', 'TODO', 'Sub-tasks', 'Task list'])(
  "an issue's checklist counts under %j, and its other open boxes are listed",
  (heading) => {
    const body = lines(
      '- [x] I searched',
      `## ${heading}`,
      '- [ ] Lend',
      '',
      '- [] Return',
      '## Test plan',
      '- [ ] Try',
    );

    expect(shown(issuePlan(body))).toEqual([
      'open Lend',
      'Try: it is not under a heading such as "Plan" or "Tasks"',
      'Return: its box is mistyped',
    ]);
  },
);

test('an ExecPlan may have a label in place of its Progress heading', () => {
  const plan = lines('# Loans ExecPlan', '', 'Progress:', '- [ ] Lend', '', 'To check:', '- [ ] Try');

  expect(shown(planOf(plan, 'docs/loans.md'))).toEqual(['open Lend', 'Try: it is not under "Progress"']);
});

describe('steps that have no boxes', () => {
  const steps = ['## Step 1: Lend', 'Add the button.', '## Step 2: Return', 'Add the form.'];

  test.each(['Acceptance criteria', 'Future work'])('are the items when the only boxes are under "%s"', (heading) => {
    const { items, leftOut } = planOf(lines(...steps, `## ${heading}`, '- [ ] It is fast'));

    expect(items.map(({ title }) => title)).toEqual(['Step 1: Lend', 'Step 2: Return']);
    expect(leftOut.map(({ title }) => title)).toEqual(['It is fast']);
  });

  test('do not become items once Ralph has begun on the criteria', () => {
    const begun = marked(path, lines('## Acceptance criteria', '- [ ] It lends', '- [ ] It is fast'), 0, done);

    expect(reading(...steps, begun)).toEqual(['done It lends', 'open It is fast']);
  });
});
