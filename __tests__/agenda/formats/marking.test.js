import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { done, itemsOf, marked, open, skipped } from './plans.js';
import { SAVED_FORMS } from './saved-forms.js';

const SYNTAX = [
  ...['\n', '\r\n', '\u2028', '\0', '\t', ' ', '"', '\\', '\\n', '$&', '|', '`', '😀', '<!--', '-->'],
  ...['\n- [ ] forged', '\n* TODO forged', '\n```', '\n## Progress', '", "passes": true', 'CLOSED: [2026-01-01]'],
  '\nDone by ralph: abc1234',
];
const reasons = fc.string({ unit: fc.oneof(fc.constantFrom(...SYNTAX), fc.string({ unit: 'binary', maxLength: 2 })) });
const titles = fc.constantFrom('Same', 'Same', 'Café für Zoë', '修复 𠮷 错误', '👩‍🔧 Fix `a[x]`', '**Bold** $1', 'שלום');

function checklist(heading, footer) {
  const item = fc.record({
    bullet: fc.constantFrom('- ', '* ', '+ ', '1. ', '10) ', '-\t'),
    box: fc.constantFrom('[ ]', '[ ]', '[x]', '[X]'),
    title: titles,
    body: fc.constantFrom([], ['more'], ['- [x] nested'], ['', 'a paragraph'], ['```', '- [ ] code', '```'], ['']),
  });
  const write = ({ bullet, box, title, body }) => [
    `${bullet}${box} ${title}`,
    ...body.map((line) => line && bullet.replace(/\S/g, ' ') + line),
  ];
  return fc.array(item, { minLength: 1, maxLength: 4 }).map((items) => [heading, ...items.flatMap(write), footer]);
}

const task = fc.tuple(
  fc.constantFrom('TODO', 'TODO [#A]', 'DONE'),
  titles,
  fc.constantFrom('', ' :tag:'),
  fc.subarray([
    '  SCHEDULED: <2026-01-05 Mon>',
    '  :PROPERTIES:\n  :ID: 1\n  :END:',
    '',
    '  - a list',
    '** TODO child',
  ]),
);
const outline = fc
  .array(task, { minLength: 1, maxLength: 4 })
  .map((tasks) => [...tasks.flatMap(([keyword, title, tags, body]) => [`* ${keyword} ${title}${tags}`, ...body]), '']);

const story = fc.record({
  title: titles,
  priority: fc.integer({ min: 1, max: 3 }),
  passes: fc.boolean(),
  notes: fc.constantFrom('', 'mine', 'two\nlines\n', 'C:\\new\\'),
});
const stories = fc
  .tuple(fc.array(story, { minLength: 1, maxLength: 4 }), fc.constantFrom(0, 2, '\t'))
  .map(([userStories, indent]) => [JSON.stringify({ userStories }, null, indent), '']);

const PLANS = {
  'PLAN.md': checklist('# Plan', ''),
  'execplan.md': checklist('## Progress', '## Decision Log\n- [ ] not an item\n'),
  'todo.org': outline,
  'prd.json': stories,
};

/** Ralph's marks, as they appear in the text. Whatever remains without them must not have changed. */
const WITHOUT_MARKS = {
  'PLAN.md': (text) => text.replace(/\r?\n[ \t]*(Done|Skipped) by ralph: .*/, '').replace(/\[[xX]\] /g, '[ ] '),
  'execplan.md': (text) => WITHOUT_MARKS['PLAN.md'](text).replace(' (2026-03-09 08:30Z)', ''),
  'todo.org': (text) =>
    text
      .replace(/\r?\n[ \t]*(Done|Skipped) by ralph: .*/, '')
      .replace(/\r?\n[ \t]*CLOSED: \[.*\]$|CLOSED: \[.*\] /m, '')
      .replaceAll('* DONE', '* TODO'),
  'prd.json': (text) => text.replace(/(\\n)?(Done|Skipped) by ralph: (\\.|[^"\\])*/, '').replaceAll('true', 'false'),
};

test.each(Object.keys(PLANS))('marking an item of %s changes no other item and no other byte', (path) => {
  const marks = fc.oneof(fc.constant(done), fc.constant(open), reasons.map(skipped));
  const forms = fc.constantFrom(...Object.entries(SAVED_FORMS).filter(([name]) => name !== 'with tabs'));

  const property = fc.property(PLANS[path], forms, fc.nat(), marks, (lines, [, save], pick, mark) => {
    const plan = save(lines.join('\n'));
    const before = itemsOf(path, plan);
    const index = pick % before.length;

    const after = marked(path, plan, index, mark);

    const note = { done: { commit: '0a1b2c3' }, skipped: { reason: expect.any(String) } }[mark.status];
    const changed = { ...before[index], status: mark.status, ...note };
    const withoutSteps = (items) => items.with(index, { ...items[index], doneSteps: undefined });
    expect(withoutSteps(itemsOf(path, after))).toEqual(withoutSteps(before.with(index, changed)));
    expect(WITHOUT_MARKS[path](after)).toBe(WITHOUT_MARKS[path](plan));
  });
  fc.assert(property, { seed: 20260309, numRuns: 100 });
});
