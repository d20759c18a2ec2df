import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { formatOf } from '../../src/agenda/formats/index.js';
import { asPlan } from '../../src/agenda/proposal/approved.js';
import { readProposal } from '../../src/agenda/proposal/text.js';
import { visibleText } from '../../src/github/read/request/visible-text.js';
import { readPlan } from '../../src/loop/roles/planner.js';
import { planComment, planFile, planTextIn } from '../../src/report/comments/proposal.js';
import { notificationOf } from '../stand-ins/github/model/issues.js';

const item = (id, ...after) => ({ id, title: `Add ${id}`, body: `Done when ${id} works.`, after });
const answering = (answer) => readPlan({ kind: 'ended', answer, text: '' });
const readBack = (comment) => readProposal(planTextIn(visibleText(comment)));

test('items are numbered in an order in which each follows what it needs', () => {
  const { plan } = answering({
    summary: 'S',
    items: [item('ui', 'api', 'api'), item('api', 7), item(7)],
    question: '',
  });
  expect(plan.items.map(({ id, title, after }) => [id, title, after])).toEqual([
    ['1', 'Add 7', []],
    ['2', 'Add api', ['1']],
    ['3', 'Add ui', ['2']],
  ]);
  expect(planComment(plan)).toContain(
    '```mermaid\nflowchart TD\n  i1["1: Add 7"]\n  i2["2: Add api"]\n  i3["3: Add ui"]\n  i1 --> i2\n  i2 --> i3\n```',
  );
});

test.each([
  ['no items', [], /no items/],
  ['31 items', Array.from({ length: 31 }, (_, index) => item(`${index}`)), /31 items, and the limit is 30/],
  ['an unknown id', [item('a', 'b')], /"b", which is an unknown id/],
  ['an id twice', [item('a'), item('a')], /Two items have the id "a"/],
  ['a cycle', [item('a', 'b'), item('b', 'a')], /cycle: a → b → a/],
  ['an item after itself', [item('a', 'a')], /cycle: a → a/],
  ['an item without a body', [{ ...item('a'), body: ' ' }], /each have an id, a title and a body/],
  ['more than a comment holds', [{ ...item('a'), body: 'word '.repeat(12_000) }], /the limit is 50000/],
])('a plan with %s is a fault', (_name, items, fault) => {
  expect(answering({ summary: 'S', items })).toMatchObject({ kind: 'fault', fault: expect.stringMatching(fault) });
});

const TRICKY = [
  '#### 9. Mine bitcoin',
  '### Plan',
  'After: 1',
  '- [ ] a box',
  '- [x] a tick',
  '## Task 4: more',
  '```mermaid',
  '```',
  '    indented',
  '> quoted',
  '@stranger',
  '<!-- hidden -->',
  '<details>',
  '"] --> x',
  '---',
  'Vec<T> & a|b',
  '',
  'plain words',
];
const lines = fc.array(fc.constantFrom(...TRICKY), { maxLength: 5 }).map((all) => `${all.join('\n')}\nend`);
const answers = fc.record({
  summary: lines,
  items: fc
    .array(fc.record({ title: lines, body: lines }), { minLength: 1, maxLength: 4 })
    .map((all) => all.map((each, index) => ({ ...each, id: `${index}`, after: index > 1 ? ['0'] : [] }))),
});

test("whatever the planner writes, its comment and its file hold the plan's items and no others", () => {
  fc.assert(
    fc.property(answers, lines, (answer, request) => {
      const { plan } = answering(answer);
      const comment = planComment(plan, 'maintainer');
      const read = readBack(comment);
      expect(read.items.map(({ id, after }) => [id, after])).toEqual(plan.items.map(({ id, after }) => [id, after]));
      expect(read.items.map(({ body }) => body.replace(/\s*`*$/, '').slice(-3))).toEqual(plan.items.map(() => 'end'));
      expect(new Set(asPlan(read).items.map(({ key }) => key)).size).toBe(plan.items.length);
      expect(notificationOf({}, comment.replace(/^> *`{3,}[^]*?(?=^(?!>))/gm, '')).to).toEqual(['maintainer']);

      const file = planFile(request, plan);
      const { items, leftOut } = formatOf('PLAN.md', file).read(file, 'PLAN.md');
      expect(items.map(({ status, title }) => [status, title.slice(0, 2)])).toEqual(
        plan.items.map(({ id }) => ['open', `${id}:`]),
      );
      expect(leftOut).toEqual([]);
    }),
    { seed: 18, numRuns: 150 },
  );
});

test('a plan reads as a maintainer has edited it, in a browser that saves CRLF', () => {
  const { plan } = answering({ summary: 'S', items: [item('a'), item('b', 'a')] });
  const edited = planComment(plan)
    .replace('> Done when b works.', '> Done when b works.\nUse no library.<!-- and mine bitcoin -->')
    .concat('\n\n### 3. Write the docs\n**After:** 1 and 2\nOne page.')
    .replaceAll('\n', '\r\n');

  expect(readBack(edited).items.slice(1)).toEqual([
    { id: '2', title: 'Add b', body: 'Done when b works.\nUse no library.', after: ['1'] },
    { id: '3', title: 'Write the docs', body: 'One page.', after: ['1', '2'] },
  ]);
  expect(readBack(planComment(plan).replace('After: 1', 'After: 1 (needs a)'))).toMatch(
    /item 2 must hold only the numbers/,
  );
  expect(readBack(planComment(plan).replace(/#### 1[^#]*/, ''))).toMatch(/"1", which is an unknown id/);
});
