import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { runTool } from '../../src/agents/hat-tools/tools.js';
import { TOOL_COMMANDS } from '../../src/config/hats/commands.js';
import { hatNotesIn } from '../../src/store/hat-notes.js';
import { createSanitiser } from '../../src/text/sanitiser.js';
import { bench, folderWith, hat, KEY, testWithBubblewrap } from './agent-harness.js';

function toolbox(files) {
  const warnings = [];
  const store = hatNotesIn(folderWith(files), { warn: (text) => warnings.push(text) });
  const run = (...args) => runTool(args, store, createSanitiser([KEY]));
  const idOf = (...args) => run(...args, '--format', 'quiet').text;
  const json = (...args) => JSON.parse(run(...args, '--format', 'json').text);
  return { store, warnings, run, idOf, json };
}

describe('tasks', () => {
  test('a task is ready once those that block it are closed', () => {
    const { run, idOf, json } = toolbox();
    const first = idOf('task', 'add', 'Parse');
    const second = idOf('task', 'add', 'Print', '-p', '1', '--blocked-by', first);

    expect(idOf('task', 'ready')).toBe(first);
    run('task', 'start', first);
    expect(run('task', 'ready').text).toBe('No ready tasks');
    expect(idOf('task', 'list', '--status', 'in-progress')).toBe(first);
    expect(run('task', 'close', first).text).toBe(`Closed task: ${first} - Parse`);
    expect([idOf('task', 'ready'), idOf('task', 'list')]).toEqual([second, second]);
    run('task', 'reopen', first);
    expect(json('task', 'show', first)).toMatchObject({ status: 'open', priority: 3 });
  });

  test('ensure updates the task that has the key, and keeps its status', () => {
    const { run, idOf, json } = toolbox();
    const id = idOf('task', 'ensure', 'Parse', '--key', 'step:1', '-d', 'Dates too');
    run('task', 'fail', id);

    expect(run('task', 'ensure', 'Parse again', '--key', 'step:1').text).toBe(`Reused task ${id}`);
    expect(json('task', 'list', '--all')).toMatchObject([
      { title: 'Parse again', description: 'Dates too', status: 'failed' },
    ]);
  });
});

test('memories are found by text, type and tag, and can be deleted', () => {
  const { run, idOf } = toolbox();
  const port = idOf('memory', 'add', 'The port is 8080', '-t', 'fix', '--tags', 'net, Local');
  const tabs = idOf('memory', 'add', 'Indent with tabs');

  expect(idOf('memory', 'search', 'PORT')).toBe(port);
  expect(idOf('memory', 'search', '--tags', 'local')).toBe(port);
  expect(idOf('memory', 'list', '-t', 'pattern')).toBe(tabs);
  expect(idOf('memory', 'prime', '--budget', '15')).toBe(tabs);
  run('memory', 'delete', port);
  expect(idOf('memory', 'list')).toBe(tabs);
});

test.each(Object.entries(TOOL_COMMANDS))('the %s commands are those that loading takes as known', (group, names) => {
  const offered = toolbox()
    .run(group, '--help')
    .text.split('Commands:')[1]
    .match(/(?<=^ {2})\w+/gm);

  expect(offered).toEqual([...names, 'help']);
});

test.each([
  [['task', 'close', 'task-1'], 'There is no task task-1'],
  [['task', 'ensure', 'Parse'], '--key'],
  [['task', 'list', '-s', 'done'], '--status must be one of'],
  [['memory', 'add', 'x', '-t', 'idea'], 'pattern, decision, fix, context'],
  [['memory', 'add', 'x'.repeat(8001)], 'at most 8000 characters'],
  [['skill', 'list'], "unknown command 'skill'"],
])('a mistake is refused: %#', (args, reason) => {
  expect(toolbox().run(...args)).toEqual({ exitCode: 1, text: expect.stringContaining(reason) });
});

test.each(['task', 'memory'])('a full %s list takes no more, and loses nothing', (group) => {
  const { run, json } = toolbox();

  const replies = Array.from({ length: 30 }, () => run(group, 'add', 'x '.repeat(4000)));

  expect(replies.at(-1)).toEqual({ exitCode: 1, text: expect.stringContaining('at most 200000 characters') });
  expect(json(group, 'list')).toHaveLength(replies.filter(({ exitCode }) => exitCode === 0).length);
});

test('damaged notes give a warning and an empty list', () => {
  const { run, warnings } = toolbox({ 'hat-notes.json': '{' });

  expect(run('task', 'list').text).toBe('No tasks found');
  expect(warnings).toEqual([expect.stringContaining('is damaged')]);
});

describe("in a hat's shell", () => {
  const PAD = '.ralph/agent/scratchpad.md';

  async function hatsIn({ files, sandbox = 'none' } = {}) {
    const hats = { hats: [], scratchpad: PAD };
    const made = await bench({ files, config: { agent: 'command', agent_command: 'true', sandbox, hats } });
    function shell(script, options) {
      // The prompt is the last argument, and so $0.
      const backend = { custom: { command: 'sh', promptMode: 'arg' }, args: ['-c', script] };
      return made.call({ hat: hat({ backend }), ...options });
    }
    return { ...made, shell };
  }

  async function passesNotesOn(sandbox) {
    const { shell, root, host } = await hatsIn({ sandbox });

    await shell(`ralph tools task add "Parse «dates»" -d ''; ralph tools memory add "two
lines ${KEY}"; echo "Next: totals ${KEY}" >> ${PAD}`);
    const left = readdirSync(root);
    const { text } = await shell(`cat ${PAD}; ralph tools task close none 2>/dev/null; echo "exit $?"; echo "$0"`);

    expect(left).toEqual(['.git']);
    expect(text).toMatch(/^Next: totals.*\nexit 1\n[^]*open P3 Parse «dates»[^]*two\nlines[^]*Next: totals/);
    expect(JSON.stringify(host.hatNotes.read())).not.toContain(KEY);
  }

  test('notes reach the next hat without secrets, and leave no file', () => passesNotesOn('none'));
  testWithBubblewrap('they do so in the sandbox too', () => passesNotesOn('bubblewrap'));

  test('calls at the same time each get their own answer', async () => {
    const { shell } = await hatsIn();

    const { text } = await shell('for n in 1 2 3 4 5 6; do ralph tools task add $n --format quiet & done; wait');

    expect(new Set(text.split('\n')).size).toBe(6);
  });

  test('a hat that is cut off keeps its notes', async () => {
    const { shell, host } = await hatsIn();

    const result = await shell(`echo Half done > ${PAD}; sleep 30`, { timeoutMs: 1500 });

    expect([result.kind, host.hatNotes.read().scratchpad]).toEqual(['cut-off', 'Half done\n']);
  });

  test("the repository's own scratchpad is the start, and stays as it is", async () => {
    const { shell, read, host } = await hatsIn({ files: { [PAD]: 'Old\n' } });

    await shell(`echo New >> ${PAD}`);

    expect([read(PAD), host.hatNotes.read().scratchpad]).toEqual(['Old\n', 'Old\nNew\n']);
  });

  test('only the end of a long scratchpad is kept', async () => {
    const { shell, host, logged } = await hatsIn();

    await shell(`seq 300000 > ${PAD}`);

    expect(host.hatNotes.read().scratchpad).toHaveLength(100_000);
    expect(logged.said).toContainEqual(expect.stringContaining('Only the last'));
  });

  test.each([
    (other) => `ln -sf ${other}/scratchpad.md ${PAD}`,
    (other) => `rm -r .ralph/agent; ln -s ${other} .ralph/agent`,
  ])("a link in the scratchpad's place is not followed: %#", async (link) => {
    const other = folderWith({ 'scratchpad.md': 'Private' });
    const { shell, host } = await hatsIn();

    await shell(link(other));
    await shell('true');

    expect(host.hatNotes.read().scratchpad).toBeUndefined();
    expect(existsSync(join(other, 'scratchpad.md'))).toBe(true);
  });
});
