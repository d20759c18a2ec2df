import { execFileSync } from 'node:child_process';
import { describe, expect, test } from '@jest/globals';
import { subjectStyleOf } from '../../src/config/subject-style.js';
import { commitMessage } from '../../src/report/commit-message.js';
import { pullTitle, styled } from '../../src/report/titles.js';
import { GIT_ENV } from '../stand-ins/github/model/repository.js';

const styleOf = (...subjects) => subjectStyleOf(subjects.map((subject) => ({ author: 'maintainer', subject })));
const HISTORIES = {
  none: styleOf('Initial commit', 'Update README.md', '1.0.1', 'Add a parser'),
  conventional: styleOf('feat: read dates (#4)', 'fix(ui): trim names', 'deps: update zod', 'Tidy up'),
  sentences: styleOf('Read dates', 'Trim names (#3)', 'Drop Node 16', 'fix: a typo'),
  'lower case': styleOf('read dates', 'trim names', 'drop Node 16'),
  areas: styleOf('net/http: read dates', 'test: trim names', 'build: drop Node 16', 'os: close files'),
  tickets: styleOf('ABC-1 Read dates', 'ABC-2 Trim names', 'ABC-3 Drop Node 16'),
};

describe('a subject', () => {
  test.each([
    ['none', 'Add slugify', 'feat: add slugify'],
    ['none', 'API crashes on start', 'fix: API crashes on start'],
    ['none', 'Docs(readme)!: Say more', 'docs(readme)!: Say more'],
    ['none', '  Two\r\nlines 🎉', 'chore: two lines 🎉'],
    ['conventional', 'deps: update yaml', 'deps: update yaml'],
    ['sentences', 'feat(slug)!: add slugify', 'Add slugify'],
    ['sentences', 'fix: handle empty names', 'Handle empty names'],
    ['sentences', 'fix: crash on empty names', 'Fix crash on empty names'],
    ['sentences', 'chore: parseInt is gone', 'parseInt is gone'],
    ['sentences', 'revert: Add slugify', 'Revert add slugify'],
    ['lower case', 'Add slugify', 'add slugify'],
    ['areas', 'fix(net/url): escape spaces', 'net/url: escape spaces'],
    ['areas', 'test: cover spaces', 'test: cover spaces'],
    ['areas', 'text: escape spaces', 'text: escape spaces'],
    ['tickets', 'ABC-9 Add slugify', 'ABC-9 Add slugify'],
    ['tickets', 'feat(slug): add slugify', 'Add slugify'],
  ])('after a history of %s, %j becomes %j', (history, given, subject) => {
    expect(styled(given, HISTORIES[history])).toBe(subject);
  });

  test('follows people, and not the bots that outnumber them', () => {
    const bots = Array(20).fill({ author: 'updater[bot]', subject: 'chore(deps): update zod' });
    const people = ['Read dates', 'Trim names', 'Drop Node 16'].map((subject) => ({ author: 'maintainer', subject }));
    expect(subjectStyleOf([...bots, ...people]).form).toBe('plain');
  });
});

describe("a draft's title", () => {
  const titleOf = (text, { isBug, ...state } = {}) =>
    pullTitle({ request: { isBug, pieces: [{ kind: 'title', text }] }, ...state }, {});

  test.each([
    ['Support digits in slugs', { isBug: true }, 'fix: support digits in slugs'],
    ['Support digits in slugs', { changeType: 'fix' }, 'fix: support digits in slugs'],
    ['[BUG] Digits in slugs', {}, 'fix: digits in slugs'],
    ['Slugify drops digits', {}, 'fix: slugify drops digits'],
    ['TypeError with an empty name', {}, 'fix: TypeError with an empty name'],
    ['Digits vanish', {}, 'chore: digits vanish'],
    ['Feature request: Dark mode', {}, 'feat: dark mode'],
    ['Add error handling', {}, 'feat: add error handling'],
  ])('for %j and %j is %j', (text, state, title) => expect(titleOf(text, state)).toBe(title));

  test('ends between two words, within 100 characters', () => {
    expect(titleOf(`Add ${'word '.repeat(40)}`)).toMatch(/^(?=.{90,100}$)feat: add( word)+…$/);
  });
});

describe('a commit message', () => {
  const options = { trailers: { 'Ralph-Iteration': '2' }, style: undefined, signOff: undefined };
  const trailersOf = (input) =>
    execFileSync('git', ['interpret-trailers', '--parse'], { input, env: GIT_ENV, encoding: 'utf8' })
      .trim()
      .split('\n');
  const BOT = 'helper[bot] <1+helper[bot]@users.noreply.github.com>';

  test.each([
    `feat: add it\n\nBecause.\n\nCo-authored-by: ${BOT}\nRefs: #4\n`,
    `feat: add it\r\n\r\nCo-authored-by: ${BOT}\r\nRefs: #4`,
    `feat: add it\nCo-authored-by: ${BOT}\nRefs:\u0020#4\nRalph-Iteration: 99`,
    `feat!: add it\n\nBREAKING CHANGE: the flag is gone\nCo-authored-by: ${BOT}\nRefs: #4`,
  ])("keeps the worker's trailers as trailers: %j", (given) => {
    const message = commitMessage(given, { ...options, signOff: BOT });

    expect(trailersOf(message)).toEqual([
      `Co-authored-by: ${BOT}`,
      'Refs: #4',
      'Ralph-Iteration: 2',
      `Signed-off-by: ${BOT}`,
    ]);
    expect(message.includes('\n\nBREAKING CHANGE: the flag is gone\n')).toBe(given.includes('BREAKING'));
  });

  test('has the whole of a long subject in its body', () => {
    const long = `fix: ${'word '.repeat(30)}end`;
    const [subject, body] = commitMessage(long, options).split('\n\n');
    expect([subject.length <= 100, body]).toEqual([true, long]);
  });

  test('leaves a paragraph that only starts like a trailer in the body', () => {
    const message = commitMessage('fix: it\n\nNote: this is slow\nand stays so.', options);
    expect(message).toBe('fix: it\n\nNote: this is slow\nand stays so.\n\nRalph-Iteration: 2\n');
  });
});
