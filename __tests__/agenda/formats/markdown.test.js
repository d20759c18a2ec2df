import { describe, expect, test } from '@jest/globals';
import { issuePlan, withoutTicks } from '../../../src/agenda/formats/index.js';
import { markdown } from '../../../src/agenda/formats/markdown.js';
import { done, itemsOf, lines, marked, skipped, titlesOf } from './plans.js';
import { fixture } from './saved-forms.js';

const path = 'PLAN.md';
const issueChecklist = (body) => issuePlan(body).items;

describe('a Markdown checklist', () => {
  test.each(['* [X]', '+ [x]', '1. [X]', '7) [x]', '-\t[x]', '-\u00A0[x]'])('%j is a ticked item', (start) => {
    expect(itemsOf(path, `${start} Lend`)).toMatchObject([{ title: 'Lend', status: 'done' }]);
  });

  test('nested lines and boxes belong to their item, without their ticks', () => {
    const [, reminder] = itemsOf(path, fixture('plans/PLAN.md'));

    expect(reminder.text).toBe(
      'Send a 📚 reminder to Zoë\nthree days before the due date\n- [ ] by mail\n- [ ] по телефону',
    );
  });

  test('boxes below a plain bullet are items', () => {
    expect(titlesOf(path, lines('- Phase 1', '  - [ ] Lend', '  - [ ] Return'))).toEqual(['Lend', 'Return']);
  });

  test('a done item names its commit after its first paragraph', () => {
    const plan = lines('1. [ ] Lend a book', '   to a member', '   - [ ] nested');

    expect(marked(path, plan, 0, done)).toBe(
      lines('1. [x] Lend a book', '   to a member', '   Done by ralph: 0a1b2c3', '   - [x] nested'),
    );
  });

  test('a reason stays on one line, opens no HTML and reads back as it was given', () => {
    const plan = marked(path, '- [ ] Lend', 0, skipped('which <details>?\n- [ ] a | b'));

    expect(plan).toBe('- [ ] Lend\n  Skipped by ralph: which \\<details>? - [ ] a \\| b');
    expect(itemsOf(path, plan)).toMatchObject([{ status: 'skipped', reason: 'which <details>? - [ ] a | b' }]);
  });

  test('a long reason is cut between characters', () => {
    const [item] = itemsOf(path, marked(path, '- [ ] Lend', 0, skipped('😀'.repeat(600))));

    expect(item.reason).toBe(`${'😀'.repeat(500)}…`);
  });

  test('the tick decides when a person has changed it and left the note', () => {
    const plan = lines('- [ ] Lend', '  Done by ralph: 0a1b2c3', '- [x] Return', '  Skipped by ralph: unclear');

    expect(itemsOf(path, plan).map(({ status }) => status)).toEqual(['open', 'done']);
  });

  test('a note that was pasted with no-break spaces is still a note', () => {
    const plan = lines('- [ ] Lend', '  Skipped by ralph: unclear'.replaceAll(/\b /g, '\u00A0'));

    expect(itemsOf(path, plan)).toMatchObject([{ text: 'Lend', status: 'skipped', reason: 'unclear' }]);
  });

  test('a file without boxes is a mistake and not a finished plan', () => {
    expect(() => itemsOf(path, '- Lend')).toThrow('PLAN.md:1: the plan has no items. Write each as a line like');
  });
});

describe("an issue's checklist", () => {
  const titles = (body) => issueChecklist(body).map(({ title }) => title);

  test.each([
    '## Plan',
    '### tasks:',
    '# 📋 **Tasks**',
    '## :memo: Plan',
    '## <a id="p"></a>[Plan](#steps)',
    'Plan\n----',
  ])('%j starts it', (heading) => {
    const body = lines('- [x] I searched', '', heading, '- [ ] Lend', '#### Then', '- [ ] Return', '# QA', '- [ ] Try');

    expect(titles(body)).toEqual(['Lend', 'Return']);
  });

  test.each(['No boxes', '- [ ] Lend', '## Test plan\n- [ ] Lend', '```\n## Plan\n```\n- [ ] Lend'])(
    '%j has none',
    (body) => {
      expect(titles(body)).toEqual([]);
    },
  );

  test('without its ticks and notes, a body is what it was before the work', () => {
    const body = '## Plan\r\n- [ ] Lend a[x]\r\n  - [ ] nested\r\n- [ ] Return\r\n\r\n```\r\n- [x] code\r\n```';
    const worked = marked(path, marked(path, body, 0, done), 1, skipped('unclear')).replace('[ ] nested', '[X] nested');

    expect(withoutTicks(worked)).toBe(body);
  });
});

test.each(['- [] Lend', '-[ ] Lend', '1. [  ] Lend'])('the mistyped box in %j is refused with its line', (typed) => {
  expect(() => markdown.read(`- [ ] Return\n\n${typed}\n`, 'PLAN.md').items).toThrow('PLAN.md:3: this box is mistyped');
});

test('an issue that is nested without end is a request like any other', () => {
  const body = `## Plan\n- [x] Lend\n\n${'> '.repeat(30_000)}deep`;

  expect([issueChecklist(body), withoutTicks(body)]).toEqual([[], body]);
});

test.each([
  ['open brackets', '[a '.repeat(20_000)],
  ['an unfenced log', '[2026-03-09] [INFO] [main] started <worker>\n'.repeat(1400)],
  ['Chinese around an address', `${'请修复这个问题'.repeat(50)}https://example.com${'，谢谢'.repeat(100)}`],
  ['a line of addresses', JSON.stringify(Array(60).fill('https://www.example.com'))],
  ['a banner in a fence', lines('```', '>'.repeat(120), '```')],
])('a checklist beside %s is read', (_what, text) => {
  const body = `## Plan\n- [x] Lend\n\n${text}`;

  expect([issueChecklist(body), itemsOf(path, body)]).toMatchObject([[{ title: 'Lend' }], [{ title: 'Lend' }]]);
  expect(withoutTicks(body)).toBe(body.replace('[x]', '[ ]'));
});

test('a checklist that fills a whole issue is read', () => {
  const items = Array.from({ length: 1000 }, (_, index) => `- [ ] Lend book ${index} ${'to a member '.repeat(3)}`);

  expect(issueChecklist(lines('## Plan', ...items))).toHaveLength(1000);
});

test('a plan file that is nested without end is refused by name', () => {
  expect(() => itemsOf(path, `- [ ] Lend\n\n${'> '.repeat(900)}deep`)).toThrow(
    'PLAN.md: its lists or quotations are nested too deeply',
  );
});
