import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { emit } from '../../src/agents/index.js';
import { bench, folderWith, hat } from './agent-harness.js';

async function wearing(publishes, agent_command) {
  const { call } = await bench({ config: { agent: 'command', agent_command } });
  return call({ hat: hat({ publishes }) });
}

test('events come back in order, with their payloads exact', async () => {
  const result = await wearing(
    undefined,
    `ralph emit a.one; ralph emit --json a.two '{"é": "%s\\n"}'; ralph emit a.three "two
lines" more`,
  );

  expect(result.text).toBe('Event emitted: a.one\nEvent emitted: a.two\nEvent emitted: a.three');
  expect(result.emitted).toEqual([
    { topic: 'a.one', payload: '' },
    { topic: 'a.two', payload: '{"é": "%s\\n"}' },
    { topic: 'a.three', payload: 'two\nlines more' },
  ]);
});

test('the script needs no program but the shell', async () => {
  const { emitted } = await wearing(['done'], 'PATH=${PATH%%:*} ralph emit done');

  expect(emitted).toHaveLength(1);
});

test.each([
  ['ralph emit build', 'may not publish build. Allowed topics: build.done build.failed'],
  ['ralph emit "*"', 'may not publish *'],
  ['ralph emit "build.done build.failed"', 'Usage: ralph emit'],
  ['ralph emit', 'Usage: ralph emit'],
  ['ralph emit build.done "$(yes | head -c 70000)"', 'at most 65536 bytes'],
  ['ralph wave emit x', 'ralph wave is not available here'],
])('%s is refused', async (command, reason) => {
  const result = await wearing(['build.done', 'build.failed'], `${command} 2>&1; echo "exit $?"`);

  expect(result.text).toContain(reason);
  expect(result).toMatchObject({ text: expect.stringMatching(/exit 1$/), emitted: [] });
});

test.each([
  ['build.*', ['build.done']],
  ['*.done', ['build.done', 'test.done']],
  ['*', ['build.done', 'test.done', 'build', 'build.a.b']],
])('a hat that declares %s may publish %j', async (pattern, topics) => {
  const { emitted, text } = await wearing(
    [pattern],
    'touch build.x; for topic in build.done test.done build build.a.b; do ralph emit $topic; done; true',
  );

  expect(emitted.map(({ topic }) => topic)).toEqual(topics);
  expect(text.split('\n')).toHaveLength(topics.length);
});

test('a hat that declares no topic may publish none', async () => {
  expect((await wearing([], 'ralph emit done 2>&1; true')).text).toContain('Allowed topics: none');
});

test('writing the file directly gets round neither the topics nor the count', async () => {
  const { emitted } = await wearing(
    ['ok'],
    `(printf 'other\\0x\\0'; yes ok | head -n 999 | tr '\\n' '\\0') > "$RALPH_EVENTS"`,
  );

  expect(new Set(emitted.map(({ topic }) => topic))).toEqual(new Set(['ok']));
  expect(emitted.length).toBeLessThanOrEqual(100);
});

test.each([`printf 'a\\0b\\0' > real; ln -s "$PWD/real"`, 'mkfifo', 'mkdir'])(
  'only a regular file is read, not the result of %s',
  async (make) => {
    expect(await wearing(undefined, `${make} "$RALPH_EVENTS"`)).toMatchObject({ kind: 'ended', emitted: [] });
  },
);

test("the command line's emit does the same, and says so outside a run", async () => {
  const file = join(folderWith(), 'events');

  expect(await emit(['done', 'all'], { RALPH_EVENTS: file })).toMatchObject({
    exitCode: 0,
    stdout: 'Event emitted: done\n',
  });
  expect(readFileSync(file, 'utf8')).toBe('done\0all\0');
  expect(await emit(['done'], {})).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('during a run') });
});
