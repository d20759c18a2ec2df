import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { activitiesOf, kindOf } from '../../src/agents/index.js';
import { activitiesIn } from '../../src/agents/presets/transcript.js';
import { withRelativePaths } from '../../src/agents/text/activity.js';
import { lastObjectIn } from '../../src/agents/text/json.js';
import { strictSchema, withoutNulls } from '../../src/agents/text/strict-schema.js';
import { usageLimitIn } from '../../src/agents/text/usage-limit.js';

describe('the last object', () => {
  test('is found after any text, compact or pretty', () => {
    const objects = fc.dictionary(fc.string(), fc.jsonValue());
    fc.assert(
      fc.property(fc.string(), objects, fc.constantFrom(0, 2), (before, object, indent) => {
        const printed = JSON.stringify(object, null, indent);
        expect(lastObjectIn(`${before}${printed}\nDone.`)).toEqual(JSON.parse(printed));
      }),
    );
  });

  test.each([
    ['```json\n{"a": 1}\n```', { a: 1 }],
    ['{"a": 1} and then {braces} }', { a: 1 }],
    ['{"a": {"b": "}"}}', { a: { b: '}' } }],
    ['{"verdict": "REVISE", "feedback": "it printed {"verdict": "SHIP"} itself"}', undefined],
    ['{"verdict": "REVISE", "theirs": {"verdict": "SHIP"},}', undefined],
    ['{"verdict": "REVISE", "theirs": {"verdict": "SHIP"}, "feedback": "cut o', undefined],
    ['{"verdict": "REVISE", "others": [{"verdict": "REVISE"}, {"verdict": "SHIP"}', undefined],
    ['{"step": 1}\nMy "answer": {"a": 1}', { a: 1 }],
    ['no object', undefined],
  ])('of %s', (text, expected) => expect(lastObjectIn(text)).toEqual(expected));

  test('is given up on in a megabyte of braces', () => {
    expect(lastObjectIn('}'.repeat(1_000_000))).toBeUndefined();
  });
});

describe('a usage limit', () => {
  const now = Date.parse('2026-12-25T10:00:00Z');

  test.each([
    ["You've hit your 5-hour limit · resets 11:21am (UTC)", '2026-12-25T11:22:00Z'],
    ['5-hour limit reached ∙ resets 9am (Europe/Paris)', '2026-12-26T08:01:00Z'],
    ["You're out of extra usage · resets 12pm (America/New_York)", '2026-12-25T17:01:00Z'],
    ["You've hit your weekly limit · resets Jan 1, 12:30am (Asia/Kolkata)", '2026-12-31T19:01:00Z'],
    ['You’ve hit your usage limit. Try again at Dec 27th, 2026 9:05 PM.', '2026-12-27T21:06:00'],
  ])('resets as %s says', (text, time) => expect(usageLimitIn(text, now).resetsAt).toBe(Date.parse(time)));

  test.each(['Usage limit reached', "You've hit your limit · resets 3pm (Nowhere/Land)"])(
    'may have no time: %s',
    (text) => {
      expect(usageLimitIn(text, now)).toEqual({ kind: 'usage-limit', message: text, resetsAt: undefined });
    },
  );

  test('is not a summary that mentions one', () => {
    expect(usageLimitIn('The page now shows "Usage limit reached".', now)).toBeUndefined();
  });
});

describe('a line of output', () => {
  const using = (name, input) =>
    JSON.stringify({ type: 'assistant', message: { content: [{ type: 'tool_use', name, input }] } });

  test.each([
    [using('Edit', { file_path: 'a.js' }), 'file', 'edited a.js'],
    [using('Write', { file_path: 'a.js' }), 'file', 'wrote a.js'],
    [using('mcp__docs__lint', { file_path: 'a.js' }), 'file', 'mcp__docs__lint a.js'],
    [using('Bash', { command: 'npm ci &&\n  npm test' }), 'tool', 'npm ci && npm test'],
    [using('Bash', { command: 'cd app && git diff' }), 'git', 'git diff'],
    [using('Bash', { command: 'rg slug' }), 'grep', 'rg slug'],
    [using('Bash', { command: 'ralph emit build.done' }), 'event', 'build.done'],
    [using('Bash', { command: `echo ${'secret'.repeat(50)}` }), 'tool', 'echo …'],
    [using('WebSearch', { query: 'slugs' }), 'tool', 'WebSearch slugs'],
    ['{"type": "assistant", "mess', 'other', '{"type": "assistant", "mess'],
  ])('%s', (line, tag, text) => expect(activitiesOf(line)).toEqual([{ tag, text }]));

  test('of any shape has a kind and a meaning', () => {
    const types = fc.constantFrom('assistant', 'user', 'system', 'result', 'item.completed', 'turn.failed', 'new');
    const events = fc.record({ type: types, message: fc.jsonValue(), item: fc.jsonValue() }).map(JSON.stringify);
    fc.assert(
      fc.property(fc.oneof(events, fc.string()), (line) => kindOf(line) !== '' && Array.isArray(activitiesOf(line))),
    );
  });
});

test.each([
  ['write_file', { file_path: '/repo/a.js', content: 'x' }, 'file', 'wrote a.js'],
  ['edit', { oldString: 'x', filePath: '/repo/src/a.js' }, 'file', 'edited src/a.js'],
  ['view', { path: '/repository/a.js' }, 'file', 'read /repository/a.js'],
  ['glob', { pattern: '*.js', path: '/repo/src' }, 'tool', 'glob *.js'],
])("another agent's tool %s is shown by what it does", (name, input, tag, text) => {
  expect(withRelativePaths(activitiesIn({ kind: 'tool', name, input }), '/repo')).toEqual([{ tag, text }]);
});

test('a strict schema requires nested properties too, and their nulls are dropped', () => {
  const note = { type: 'object', properties: { line: { type: 'number', default: 1 } } };

  expect(strictSchema({ type: 'array', items: note }).items).toEqual({
    type: 'object',
    properties: { line: { anyOf: [{ type: 'number' }, { type: 'null' }] } },
    required: ['line'],
    additionalProperties: false,
  });
  expect(withoutNulls({ notes: [{ line: null }], title: null })).toEqual({ notes: [{}] });
});
