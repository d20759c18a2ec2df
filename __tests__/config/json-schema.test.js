import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import Ajv from 'ajv';
import { parse } from 'yaml';
import { STARTER_HATS } from '../../src/config/hats/starter.js';
import { resolveSettings } from '../../src/config/resolve.js';
import { KNOWN_KEYS, readSettingsFile } from '../../src/config/files/settings-file.js';
import { NAMES_IN_FILE, NAMES_NOT_IN_FILE } from '../../src/config/settings.js';
import { UserError } from '../../src/errors.js';
import { fixture } from '../agenda/formats/saved-forms.js';

const schema = JSON.parse(readFileSync(new URL('../../ralph.schema.json', import.meta.url), 'utf8'));
const validate = new Ajv({ allowUnionTypes: true }).compile(schema);

const schemaAccepts = (text) => validate(parse(text, { merge: true }));

function readerAccepts(text) {
  try {
    const file = readSettingsFile(text, 'ralph.yml');
    resolveSettings(...file.layers);
    file.hats({ agent: 'claude' });
    return true;
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

const disagreementsIn = (texts) => texts.filter((text) => schemaAccepts(text) !== readerAccepts(text));
const withHat = (keys, more = '') => `hats: { writer: { triggers: [draft], ${keys} } }\n${more}`;

test.each([
  '',
  'hats: []',
  'checks: [npm test, true]\nmax_iterations: "12"\nagent_version: 2.10\nfresh: "True"\nsign_commits: false',
  'allowed_hosts: [auto, "*.example.com", localhost:5432]',
  'allowed_hosts: "example.com # see https://example.com/docs"',
  'memories: { enabled: true }\ntasks: {}\nverbose: true\nevent_loop: { cooldown_delay_seconds: 2 }',
  'shared: &shared { triggers: [a] }\nhats: { writer: { <<: *shared, concurrency: 2 } }',
  withHat('backend: codex, timeout: 99999999, extra_instructions: [a, [b]]', 'event_loop: { max_iterations: 99999 }'),
  withHat('backend: { type: custom, command: ./agent, args: [-n, 1] }', 'core: { scratchpad: notes.md }'),
  STARTER_HATS,
  fixture('hats/ralph.yml'),
])('the schema and the reader both accept good file %#', (text) => {
  expect([schemaAccepts(text), readerAccepts(text)]).toEqual([true, true]);
});

test.each([
  '- agent',
  'max_iteration: 3',
  'max-cost-usd: 3',
  'workerModel: opus',
  'max_cost: 3',
  'hat: {}',
  'agent: claud',
  'checks:\n  - echo a: b',
  'allowed_hosts: [https://example.com]',
  'allowed_hosts: off',
  'hats: [writer]',
  'hats: { writer: { instructions: Write } }',
  'hats: { writer: { triggers: [] } }',
  withHat('backend_args: --fast'),
  withHat('', 'cli: { prompt_mode: file }'),
  ...NAMES_NOT_IN_FILE.map((name) => `${name}: value`),
])('the schema and the reader both refuse %j', (text) => {
  expect([schemaAccepts(text), readerAccepts(text)]).toEqual([false, false]);
});

const VALUES = ['', '""', 'word', 'auto', 'true', '"false"', '0', '1', '"2"', '2.5', '-1', '3x', '2000000'];
const SHAPES = ['[]', '[a, 1]', '[""]', '[{ a: b }]', '{ a: b }'];
const withEachValue = (write) => [...VALUES, ...SHAPES].map(write);

test('they agree on every kind of value for every setting', () => {
  const files = NAMES_IN_FILE.flatMap((name) => withEachValue((value) => `${name}: ${value}`));

  expect(disagreementsIn(files)).toEqual([]);
});

test('they agree on every kind of value in the sections for hats', () => {
  const keysOf = (section) => Object.keys(section.properties);
  const { event_loop: loop, core, hats } = schema.properties;
  // A default topic must also be in `publishes`, which a schema cannot say.
  const hatKeys = keysOf(hats.anyOf[0].additionalProperties).filter((key) => key !== 'default_publishes');
  const inHat = (key, value) => `hats:\n  writer:\n    <<: { triggers: [a] }\n    ${key}: ${value}`;
  const inSection = (name, section) =>
    keysOf(section.anyOf[0]).flatMap((key) => withEachValue((value) => withHat('', `${name}:\n  ${key}: ${value}`)));

  const files = [
    ...hatKeys.flatMap((key) => withEachValue((value) => inHat(key, value))),
    ...inSection('event_loop', loop),
    ...inSection('core', core),
  ];

  expect(disagreementsIn(files)).toEqual([]);
});

test('they agree on a letter dropped, doubled or swapped at the start of any word, or at the end of any key', () => {
  const typosOf = (key) =>
    Array.from(key.matchAll(/(?<=^|_)[a-z](?=[a-z])|[a-z](?=[a-z]$)/g), ({ index }) => {
      const [before, letter, next, after] = [key.slice(0, index), key[index], key[index + 1], key.slice(index + 2)];
      return [letter, letter + next + next, next + letter].map((middle) => `${before}${middle}${after}:`);
    }).flat();

  expect(disagreementsIn(KNOWN_KEYS.flatMap(typosOf))).toEqual([]);
});

test('an editor can show what each key means, its default and its choices', () => {
  expect(Object.keys(schema.properties).filter((key) => !schema.properties[key].description)).toEqual([]);
  expect(schema.properties.max_cost_usd.default).toBe(25);
  expect(schema.properties.sandbox.anyOf[0].enum).toEqual(['auto', 'bubblewrap', 'container', 'none']);
});
