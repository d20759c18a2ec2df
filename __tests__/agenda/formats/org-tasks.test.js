import { describe, expect, test } from '@jest/globals';
import { org } from '../../../src/agenda/formats/org.js';
import { done, itemsOf, lines, marked, open, skipped, titlesOf } from './plans.js';
import { SAVED_FORMS } from './saved-forms.js';

const path = 'todo.org';
const NOTE = 'Done by ralph: 0a1b2c3';
const progress = (plan) => itemsOf(path, plan).map(({ title, status }) => `${title}: ${status}`);
const keys = (plan) => itemsOf(path, plan).map(({ key }) => key);
const leftOut = (plan) => org.read(plan, path).leftOut.map(({ title, reason }) => `${title}: ${reason}`);

describe('boxes', () => {
  const plan = lines(
    '* [/] Loans',
    '- [X] Lend',
    '- [ ] Remind [0/1]',
    '  by mail',
    '  1. [-] Write the text',
    '',
    '- Desk',
    '  + [~] Stamp :: with the date',
    '  + [/] Bag',
    '#+begin_example',
    '- [ ] Only an example',
    '#+end_example',
    '** [ ] Renew :desk:',
    '- [ ] Check the queue',
  );

  test.each(Object.entries(SAVED_FORMS).filter(([name]) => name !== 'with tabs'))('are items %s', (_, save) => {
    expect(progress(save(plan))).toEqual([
      'Lend: done',
      'Remind: open',
      'Stamp :: with the date: open',
      'Bag: open',
      'Renew: open',
    ]);
  });

  test('the worker reads what is below a box and the headings above it', () => {
    expect(itemsOf(path, plan)[1].text).toBe('Remind\nby mail\n1. [-] Write the text\n\nUnder: Loans');
  });

  test('finishing one ticks the boxes within it, and changes no key', () => {
    const finished = marked(path, marked(path, plan, 1, done), 4, done);

    expect(finished).toBe(
      plan
        .replace('[ ] Remind [0/1]\n  by mail\n  1. [-]', `[X] Remind [0/1]\n  by mail\n  ${NOTE}\n  1. [X]`)
        .replace('[ ] Renew :desk:\n- [ ]', `[X] Renew :desk:\n${NOTE}\n- [X]`),
    );
    expect(keys(finished)).toEqual(keys(plan));
  });

  test.each([1, 2, 3, 4])('skipping and reopening box %i restores the plan', (index) => {
    const left = marked(path, plan, index, skipped('no printer'));

    expect(itemsOf(path, left)[index]).toMatchObject({ status: 'skipped', reason: 'no printer' });
    expect(marked(path, left, index, open)).toBe(plan);
  });

  test('an open box under a ticked one is an item, also once it is done', () => {
    const nested = lines('- [X] Lend', '  - [X] Scan', '  - [ ] Stamp');

    expect(progress(nested)).toEqual(['Lend: done', 'Scan: done', 'Stamp: open']);
    expect(keys(marked(path, nested, 2, done))).toEqual(keys(nested));
    expect(progress(nested.replace('Lend', `Lend\n  ${NOTE}`))).toEqual(['Lend: done']);
  });

  test('a heading that is only a keyword is a section', () => {
    expect(titlesOf(path, lines('* TODO', '- [ ] Lend', '* NEXT STEPS', '** TODO Renew'))).toEqual(['Lend', 'Renew']);
  });
});

describe('undeclared keywords', () => {
  test.each(['NEXT', 'STRT', 'STARTED', 'IN-PROGRESS', 'WAITING', 'HOLD'])('%s is open', (keyword) => {
    const plan = lines(`* ${keyword} [#A] Lend`);

    expect(progress(plan)).toEqual(['Lend: open']);
    expect(marked(path, plan, 0, done)).toMatch(/^\* DONE \[#A\] Lend\nCLOSED/);
    expect(marked(path, plan, 0, skipped('no card'))).toContain(plan);
  });

  test('ordinary words are no keywords', () => {
    expect(titlesOf(path, lines('* Next steps', '** TODO Lend', '* Maybe later', '** TODO Renew'))).toEqual([
      'Lend',
      'Renew',
    ]);
  });

  test('in a file that declares its keywords, they are reported', () => {
    expect(leftOut(lines('#+TODO: OPEN | SHUT', '* OPEN Lend', '* NEXT Renew'))).toEqual([
      "NEXT Renew: NEXT is not a keyword in the file's #+TODO line",
    ]);
  });
});

test('what is not done and not an item is left out with the reason', () => {
  const plan = lines(
    '* Now',
    '** DONE Lend',
    '- [ ] Scan',
    '*** TODO Stamp',
    '** CANCELLED Fax',
    '** TODO COMMENT Print',
    '* Later',
    '** Charge a fee',
    '* Old :ARCHIVE:',
    '** TODO Telex',
    '** DONE Post',
  );

  expect(leftOut(plan)).toEqual([
    'Scan: it is under "Lend", which is finished',
    'Stamp: it is under "Lend", which is finished',
    'Fax: it is marked CANCELLED',
    'Print: it is marked COMMENT',
    'Charge a fee: it has neither a keyword nor a box',
    'Telex: it is under a heading that is marked ARCHIVE',
  ]);
});

describe('the keys that stored states have', () => {
  test('a task keeps its key when finishing it ticks its boxes', () => {
    const plan = lines('* TODO Lend', '- [ ] Scan', '** NEXT Stamp', '** TODO Bag');

    const finished = marked(path, plan, 0, done);

    expect(finished).toContain('- [X] Scan');
    expect([...keys(plan), ...keys(finished)]).toEqual(['da0fd73607ff', 'da0fd73607ff']);
    expect(leftOut(finished)).toEqual([]);
  });

  test('a task with a ticked box has its key with that tick as a part', () => {
    expect(itemsOf(path, lines('* TODO Lend', '- [X] Scan', '- [ ] Stamp'))[0].parts).toEqual(['f7c508a4b1e1']);
  });

  test.each(['NEXT', '[ ]'])('the tasks under a %s heading are its parts', (start) => {
    const tasks = ['** DONE Scan', '** TODO Stamp'];

    expect(itemsOf(path, lines(`* ${start} Lend`, ...tasks))[0].parts).toEqual(keys(lines('* Lend', ...tasks)));
  });
});
