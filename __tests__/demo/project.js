/** A small project with a real bug, and what the scripted model does about it. */
import { answer, run, tool, write } from '../stand-ins/model/index.js';

const source = (...steps) =>
  `export function slugify(text) {\n  return text\n${steps.map((step) => `    ${step}`).join('\n')};\n}\n`;
const tests = (...cases) =>
  [
    "import assert from 'node:assert/strict';\nimport test from 'node:test';\nimport { slugify } from './slug.js';\n",
    ...cases.map(([name, given, wanted]) => `test('${name}', () => assert.equal(slugify('${given}'), '${wanted}'));`),
    '',
  ].join('\n');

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
  'slug.js': source(LOWER, ".replace(' ', '-')"),
  'slug.test.js': tests(TWO_WORDS),
};

export const issue = {
  title: 'slugify breaks on more than two words',
  body: '`slugify("Ready, set, go")` gives `ready,-set, go`. A slug should hold only letters and digits, with single hyphens between words.',
};
export const editedBody = `${issue.body}\n\nAccents should go too: "Crème brûlée" is \`creme-brulee\`.`;

const works = (summary, commit_message, steps, cases) => [
  tool('Grep', { pattern: 'slugify' }),
  write('slug.js', source(...steps)),
  write('slug.test.js', tests(...cases)),
  run('git diff --stat'),
  answer({ status: 'COMPLETE', summary, commit_message }),
];
const ships = (feedback) => [
  [answer({ verdict: 'SHIP', feedback, pr_title: 'fix: make slugs from any text' })],
  [answer({ verdict: 'PASS' })],
];

export const script = [
  works(
    'Replaced every space.',
    'fix: replace every space',
    [LOWER, ".replaceAll(' ', '-')"],
    [TWO_WORDS, PUNCTUATION],
  ),
  works('Replaced punctuation too.', 'fix: replace punctuation', [LOWER, HYPHENS], [TWO_WORDS, PUNCTUATION]),
  [answer({ verdict: 'REVISE', feedback: '" Go! " becomes "-go-". Hyphens belong only between words.' })],
  works('Trimmed hyphens at the ends.', 'fix: trim hyphens', [LOWER, HYPHENS, TRIM], [TWO_WORDS, PUNCTUATION, EDGES]),
  ...ships('`slugify` now joins any run of letters and digits with single hyphens.'),
  works(
    'Stripped accents.',
    'feat: strip accents',
    [UNACCENT, LOWER, HYPHENS, TRIM],
    [TWO_WORDS, PUNCTUATION, EDGES, ACCENTS],
  ),
  ...ships('`slugify` now strips accents, and joins any run of letters and digits with single hyphens.'),
];
