/** A small project with a real bug, and what the scripted model does about it. */
import { answer, tool } from '../stand-ins/model/index.js';
import { edit } from './file-tools.js';

const testOf = ([name, given, wanted]) => `test('${name}', () => assert.equal(slugify('${given}'), '${wanted}'));`;

const FIRST_SPACE = ".replace(' ', '-')";
const SPACES = ".replaceAll(' ', '-')";
const LOWER = '.toLowerCase()';
const HYPHENS = ".replace(/[^a-z0-9]+/g, '-')";
const TRIM = ".replace(/^-|-$/g, '')";
const UNACCENT = ".normalize('NFD').replace(/\\p{M}/gu, '')";

const TWO_WORDS = ['joins two words', 'Hello World', 'hello-world'];
const PUNCTUATION = ['drops punctuation', 'Ready, set, go', 'ready-set-go'];
const EDGES = ['has no hyphen at either end', ' Go! ', 'go'];
const ACCENTS = ['strips accents', 'Crème brûlée', 'creme-brulee'];

export const files = {
  'package.json': `${JSON.stringify({ name: 'slug', type: 'module', scripts: { test: 'node --test' } }, null, 2)}\n`,
  'slug.js': `export function slugify(text) {\n  return text\n    ${LOWER}\n    ${FIRST_SPACE};\n}\n`,
  'slug.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import { slugify } from './slug.js';

${testOf(TWO_WORDS)}
`,
};

export const issue = {
  title: 'slugify breaks on more than two words',
  body: '`slugify("Ready, set, go")` gives `ready,-set, go`. A slug should hold only letters and digits, with single hyphens between words.',
};
export const editedBody = `${issue.body}\n\nAccents should go too: "Crème brûlée" is \`creme-brulee\`.`;

/** The worker puts `steps` in place of `step` in the function, and may add a test below an earlier one. */
const works = ({ replaces: [step, ...steps], addsTest, ...report }) => [
  ...edit('slug.js', step, steps.join('\n    ')),
  ...(addsTest ? edit('slug.test.js', testOf(addsTest[0]), addsTest.map(testOf).join('\n')) : []),
  answer({ status: 'COMPLETE', caveats: '', ...report }),
];
const ships = (feedback) => [
  [answer({ verdict: 'SHIP', feedback, pr_title: 'fix: make slugs from any text' })],
  [answer({ verdict: 'PASS' })],
];

export const script = [
  [
    tool('Grep', { pattern: 'slugify' }),
    ...works({
      replaces: [FIRST_SPACE, SPACES],
      addsTest: [TWO_WORDS, PUNCTUATION],
      summary: 'Replaced every space.',
      commit_message: 'fix: replace every space',
    }),
  ],
  works({
    replaces: [SPACES, HYPHENS],
    summary: 'Replaced punctuation too.',
    commit_message: 'fix: replace punctuation',
  }),
  [answer({ verdict: 'REVISE', feedback: '" Go! " becomes "-go-". Hyphens belong only between words.' })],
  works({
    replaces: [HYPHENS, HYPHENS, TRIM],
    addsTest: [PUNCTUATION, EDGES],
    summary: 'Trimmed hyphens at the ends.',
    commit_message: 'fix: trim hyphens',
  }),
  ...ships('`slugify` now joins any run of letters and digits with single hyphens.'),
  works({
    replaces: [LOWER, UNACCENT, LOWER],
    addsTest: [EDGES, ACCENTS],
    summary: 'Stripped accents.',
    caveats: 'Letters that have no accent to strip, such as ß and ø, are treated as punctuation.',
    commit_message: 'feat: strip accents',
  }),
  ...ships('`slugify` now strips accents, and joins any run of letters and digits with single hyphens.'),
];
