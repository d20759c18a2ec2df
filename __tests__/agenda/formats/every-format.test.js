import { describe, expect, test } from '@jest/globals';
import { formatOf, PLAN_FORMATS } from '../../../src/agenda/formats/index.js';
import { UserError } from '../../../src/errors.js';
import { decodeText } from '../../../src/text/decode.js';
import { done, itemsOf, marked, open, skipped } from './plans.js';
import { asUtf16, fixture, SAVED_FORMS } from './saved-forms.js';

describe.each(['PLAN.md', 'execplan.md', 'todo.org', 'prd.json'])('%s', (path) => {
  const plan = fixture(`plans/${path}`);

  test('lists its items in the order of work, each with a key of its own', () => {
    const items = itemsOf(path, plan);

    expect(items).toMatchObject([
      { title: 'Record a loan', status: 'done' },
      { title: 'Send a 📚 reminder to Zoë', status: 'open', text: expect.stringContaining('three days before') },
      { title: 'Update the docs', status: 'open' },
      { title: 'Charge a late fee', status: 'skipped', reason: 'the amount is not decided' },
      { title: 'Update the docs', status: 'open' },
    ]);
    expect(new Set(items.map(({ key }) => key)).size).toBe(5);
  });

  test.each(Object.entries(SAVED_FORMS))('reads and marks the same %s', (_, save) => {
    expect(itemsOf(path, save(plan))).toEqual(itemsOf(path, plan));

    const words = (text) => text.replace(/^[ \t]+/gm, '');
    for (const index of [1, 4]) {
      expect(words(marked(path, save(plan), index, done))).toBe(words(save(marked(path, plan, index, done))));
    }
  });

  test('editing one item changes only its own key', () => {
    const before = itemsOf(path, plan);
    const after = itemsOf(path, plan.replace('three days', 'four days'));

    expect(after.map(({ key }, index) => key === before[index].key)).toEqual([true, false, true, true, true]);
  });

  test('a new mark replaces the one before it', () => {
    const twice = marked(path, marked(path, plan, 2, skipped('needs a decision')), 2, done);

    expect(twice).toBe(marked(path, plan, 2, done));
    expect(marked(path, twice, 2, open)).toBe(plan);
  });

  test.each([
    ['an empty file', '', `${path}:1: `],
    ['UTF-16', asUtf16(plan), 'UTF-16 text. Save the file as UTF-8.'],
    ['Latin-1', Buffer.from(plan, 'latin1'), 'Save the file as UTF-8.'],
    ['a huge file', plan.padEnd(5_000_001), 'over the limit of'],
  ])('%s is refused', (_, saved, message) => {
    const read = () => itemsOf(path, decodeText(Buffer.from(saved), path));

    expect(read).toThrow(UserError);
    expect(read).toThrow(message);
  });

  test('a replacement character is text like any other', () => {
    const withOne = plan.replace(/[^\0-\x7f]/u, '\uFFFD');

    expect(withOne).not.toBe(plan);
    expect(itemsOf(path, withOne)).toHaveLength(itemsOf(path, plan).length);
  });
});

test.each(PLAN_FORMATS)('the starter for $name is a plan in that format with work left', (format) => {
  const [[path, text]] = Object.entries(format.starter);

  expect(formatOf(path, text)).toBe(format);
  expect(format.read(text, path).items[0].status).toBe('open');
});

test.each([
  ['TODO', '- [ ] a', 'markdown'],
  ['docs/plan.md', '## Progress\n- [ ] a', 'markdown'],
  ['docs/plan.md', '## Progress\r\n- [ ] a\r\n## Decision Log', 'execplan'],
  ['.agent/execplans/loans.md', '', 'execplan'],
  ['execplan-tools/plan.md', '', 'markdown'],
  ['Work.ORG', '', 'org'],
])('%s holding %j is read as %s', (path, text, name) => {
  expect(formatOf(path, text).name).toBe(name);
});
