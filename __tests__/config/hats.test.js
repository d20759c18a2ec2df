import { describe, expect, test } from '@jest/globals';
import { resolveSettings } from '../../src/config/resolve.js';
import { readSettingsFile } from '../../src/config/files/settings-file.js';
import { STARTER_HATS } from '../../src/config/hats/starter.js';
import { hatFor, matches } from '../../src/config/hats/topics.js';
import { fixture } from '../agenda/formats/saved-forms.js';

const read = (text) => readSettingsFile(text, 'ralph.yml');
const withOneHat = (rest) => read(`hats: { a: { triggers: [go] } }\n${rest}`);
const handbook = read(fixture('hats/ralph.yml'));

test('hats are read with their anchors, merge keys and event notes', () => {
  expect(handbook.hats()).toMatchObject({
    startingEvent: 'draft.start',
    completionPromise: 'LOOP_COMPLETE',
    requiredEvents: ['draft.approved'],
    guardrails: ['Change only the handbook'],
    hats: [
      {
        id: 'writer',
        name: 'Writer',
        instructions:
          'Write a chapter.\nKeep it brief.\n\nWrite «short» sentences. ✍️\n\nWhen you publish draft.ready: Name the file.',
        defaultPublishes: 'draft.ready',
        timeoutMs: 90_000,
      },
      {
        name: 'critic',
        instructions: 'When you receive draft.ready: Read it twice.',
        maxActivations: 3,
        disallowedTools: ['Edit'],
        backend: { agent: 'claude', args: ['--model', 'opus'] },
      },
    ],
  });
});

test('the event loop implies settings, which those at the top level beat', () => {
  const settings = resolveSettings(...handbook.layers, handbook.hatLayer);

  expect(settings).toMatchObject({ max_iterations: 12, max_runtime_minutes: 10, max_cost_usd: 4, agent: 'codex' });
  expect(handbook.hats().backend).toBeUndefined();
  expect(resolveSettings(withOneHat('').hatLayer).max_iterations).toBe(100);
});

test("a hat's arguments are added to the shared custom back end", () => {
  const { backend, hats } = read(`
cli: { backend: custom, command: my-agent, args: [run], prompt_flag: -p }
hats: { a: { triggers: go, backend_args: [--fast] } }`).hats();

  expect(backend).toEqual({
    agent: 'command',
    custom: { command: 'my-agent', promptMode: 'arg', promptFlag: '-p' },
    args: ['run'],
  });
  expect(hats[0].backend).toEqual({ ...backend, args: ['run', '--fast'] });
});

test('the specifications become a guardrail', () => {
  expect(withOneHat('core: { specs_dir: specs/ }').hats().guardrails).toEqual([expect.stringContaining('specs/')]);
});

test.each([
  ['', '.ralph/agent/scratchpad.md'],
  ['core: { scratchpad: ./notes.md }', 'notes.md'],
  ['core: { guardrails: [Read .agent/scratchpad.md] }', '.agent/scratchpad.md'],
  ['core: { scratchpad: ../notes.md }', '.ralph/agent/scratchpad.md'],
  ['core: { scratchpad: { enabled: false, path: notes.md } }', undefined],
])('with %j the scratchpad is %s', (rest, path) => {
  expect(withOneHat(rest).hats().scratchpad).toBe(path);
});

test.each([
  ['Run `ralph wave emit a` and then `ralph tools interact progress hi`.', 'ralph wave, ralph tools interact'],
  ['ralph tools task finish 1', 'ralph tools task finish'],
  ['When stuck, run ralph loops retry', 'ralph loops'],
  ['Use `ralph tools task` and `ralph tools memory add x`, then ralph emit done. Tell ralph about it.', undefined],
])('a hat that says %j gets a warning about %s', (instructions, commands) => {
  const warnings = [];

  read(`hats: { a: ${JSON.stringify({ triggers: 'go', instructions })} }`).hats({
    warn: (text) => warnings.push(text),
  });

  expect(warnings).toEqual(commands ? [expect.stringContaining(`ralph.yml:1: hat "a" calls ${commands}, which`)] : []);
});

test.each([
  ['  b:\n    triggers:\n      - go', 'ralph.yml:5: hat "b" shares the trigger "go" with hat "a"'],
  ['  b: { triggers: [task.start] }', 'ralph.yml:3: hat "b" is triggered by "task.start", which is reserved'],
  ['  b:', 'ralph.yml:3: hat "b" would never run'],
  ['  b: { triggers: x, default_publishes: y }', 'ralph.yml:3: hat "b" publishes "y" by default but does not declare'],
  ['  b: { triggers: x, timeout: soon }', /^ralph.yml:3: hats.b.timeout must be a number .*, got "soon"$/],
  ['  b: { triggers: x, backend: custom }', 'ralph.yml:3: a custom back end needs a program'],
  ['cli:\n  backend: kiro', /^ralph.yml:4: the back end "kiro" is not supported.*"custom"/],
  ['core:\n  guardrails:\n    - Rule: be kind', /^ralph.yml:5: core.guardrails must be a list of text.*quote/],
])('the mistake in %j stops only a run that uses hats', (rest, message) => {
  const file = read(`hats:\n  a: { triggers: [go] }\n${rest}`);

  expect(() => resolveSettings(...file.layers)).not.toThrow();
  expect(() => file.hats()).toThrow(message);
});

test('hats in a list are refused and not overlooked', () => {
  expect(() => read('hats: [writer]').hats()).toThrow("ralph.yml:1: hats must be a mapping from each hat's id");
});

test('in the starter, every event but the promise reaches a hat', () => {
  const file = read(STARTER_HATS);
  const loop = file.hats();
  const topics = [loop.startingEvent, ...loop.hats.flatMap((hat) => hat.publishes)];

  expect(topics.filter((topic) => !hatFor(loop, topic))).toEqual([loop.completionPromise]);
  expect(file.warnings).toEqual([]);
});

describe('routing', () => {
  test.each([
    ['build.*', 'build.done', true],
    ['*.done', 'build.done', true],
    ['*', 'a.b.c', true],
    ['build.*', 'build', false],
    ['build.*', 'build.a.b', false],
    ['build', 'builder', false],
  ])('%s against %s is %s', (pattern, topic, expected) => {
    expect(matches(pattern, topic)).toBe(expected);
  });

  test('an exact trigger beats a wildcard, which beats the lone star', () => {
    const loop = { hats: ['*', '*.*', 'build.*', 'build.done'].map((id) => ({ id, triggers: [id] })) };

    const chosen = ['build.done', 'build.failed', 'test.done', 'other'].map((topic) => hatFor(loop, topic).id);

    expect(chosen).toEqual(['build.done', 'build.*', '*.*', '*']);
  });
});
