import { expect, test } from '@jest/globals';
import { resolveSettings } from '../../src/config/resolve.js';
import { readSettingsFile } from '../../src/config/files/settings-file.js';
import { UserError } from '../../src/errors.js';
import { asUtf16, fixture, SAVED_FORMS } from '../agenda/formats/saved-forms.js';

const read = (text) => readSettingsFile(text, 'ralph.yml');
const settingsOf = (text) => resolveSettings(...read(text).layers);

test.each(['', '# nothing yet\n', '---\n', 'hats:\n'])('%j sets nothing', (text) => {
  expect(settingsOf(text)).toEqual(resolveSettings());
  expect(read(text).hats()).toBeUndefined();
  expect(read(text).warnings).toEqual([]);
});

test.each(Object.entries(SAVED_FORMS))('a file reads the same %s', (_, save) => {
  const text = fixture('hats/ralph.yml');

  expect(settingsOf(save(text))).toMatchObject({ max_cost_usd: 4, checks: ['npm test'] });
  expect(read(save(text)).hats()).toEqual(read(text).hats());
  expect(read(save(text)).warnings).toEqual([]);
});

test('a version keeps its last zero', () => {
  expect(settingsOf('agent_version: 2.10').agent_version).toBe('2.10');
});

test.each([
  ['max_iteration', 'max_iterations'],
  ['max-cost-usd', 'max_cost_usd'],
  ['workerModel', 'worker_model'],
  ['max_cost', 'max_cost_usd'],
  ['chekcs', 'checks'],
  ['hat', 'hats'],
])('the typo %s is refused in favour of %s', (typo, name) => {
  expect(() => read(`\n${typo}: 3`)).toThrow(`ralph.yml:2: ${typo} is not a setting. Did you mean ${name}?`);
});

test.each([
  ['agent: codex\r\nmax_iterations: 3x', 'ralph.yml:2: max_iterations must be a whole number from 1 to 1000, got "3x"'],
  ['checks:\n  - echo a: b', 'quote an item that contains ": "'],
  ['checks: &self [*self]', 'ralph.yml:1: checks must be'],
  ['trigger_label: go', `ralph.yml:1: trigger_label cannot be set in this file. Put it under the workflow step's`],
  ['agent: codex\nagent: claude', 'ralph.yml:2: Map keys must be unique. Keep one of the two.'],
  ['checks:\n  - a\n\t- b', 'Indent every line with spaces.'],
  ['agent:\u00A0codex\nfresh: true', 'Replace the no-break space on line 1'],
  ['agent: codex\n---\nfresh: true', 'ralph.yml:2: A second document starts here'],
  ['\nplan: *missing', 'ralph.yml:2: *missing names no anchor'],
  ['- agent', 'ralph.yml:1: expected "name: value" lines'],
  [asUtf16('agent: codex'), 'Save the file as UTF-8.'],
])('%j is refused', (text, message) => {
  expect(() => settingsOf(text)).toThrow(UserError);
  expect(() => settingsOf(text)).toThrow(message);
});

test('a key is refused without being shown', () => {
  expect(() => read('openai_api_key: hunter2')).toThrow(/^ralph.yml:1: (?!.*hunter2).*Store it as a secret/);
});

test('aliases that would expand without bounds are refused', () => {
  const levels = Array.from({ length: 12 }, (_, n) => `l${n + 1}: &l${n + 1} [${`*l${n}, `.repeat(9)}]`);

  expect(() => read(['l0: &l0 [x]', ...levels].join('\n'))).toThrow('ralph.yml: its aliases cannot be expanded');
});

test('one warning lists the keys without effect, but not those that hold anchors', () => {
  const { warnings } = read(`
memories: { enabled: true }
tasks: {}
snippets: { brief: &brief Be brief }
event_loop: { cooldown_delay_seconds: 2 }
cli: { backend: claude, command: /opt/claude }
hats:
  writer: { triggers: [a], concurrency: 2, instructions: *brief }`);

  expect(warnings).toEqual([
    'ralph.yml: Ralph does not act on these keys: memories, tasks, event_loop.cooldown_delay_seconds, cli.command, hats.writer.concurrency',
  ]);
});

test('without hats, the warning lists the keys that only hats use', () => {
  expect(read('event_loop: { max_iterations: 9, starting_event: go }').warnings).toEqual([
    expect.stringMatching(/keys: event_loop.starting_event$/),
  ]);
});
