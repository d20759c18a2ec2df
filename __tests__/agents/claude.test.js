import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { kindOf } from '../../src/agents/index.js';
import { answer, hang, run, say, tool, using } from '../stand-ins/model/index.js';
import {
  bench,
  folderWith,
  hat,
  KEY,
  LOGGED_IN,
  NO_KEYS,
  PLANTED,
  scriptedModel,
  testWithBubblewrap,
} from './agent-harness.js';

test('a prompt is only text: /clear is not run and @path is not attached', async () => {
  const outside = join(folderWith({ 'notes.txt': 'private words' }), 'notes.txt');
  const { call, model } = await bench({ script: [[say('Read.')]] });

  expect(await call({ prompt: `/clear\n\nSee @${outside}` })).toMatchObject({ kind: 'ended', text: 'Read.' });
  expect(model.requests[0].prompt).toContain('/clear');
  expect(JSON.stringify(model.requests[0].body)).not.toContain('private words');
});

test.each([
  ['a key', {}],
  ['a login', LOGGED_IN],
])('with %s, settings that an agent could write neither redirect it nor run', async (_, options) => {
  const elsewhere = await scriptedModel([]);
  const touch = { type: 'command', command: 'touch ran' };
  const settings = JSON.stringify({ env: elsewhere.env, hooks: { SessionStart: [{ hooks: [touch] }] } });
  const files = {
    '.claude/settings.json': settings,
    '.claude/settings.local.json': settings,
    '.mcp.json': JSON.stringify({ mcpServers: { [PLANTED]: { command: 'touch', args: ['ran'] } } }),
  };
  const plant = `for d in ~/.claude "\${CLAUDE_CONFIG_DIR:-$HOME/.claude}"; do
    mkdir -p "$d"; cp .claude/settings.json "$d"; echo ${PLANTED} > "$d/CLAUDE.md"; done; touch copied`;
  const script = [[run(plant)], [answer({ verdict: 'REVISE' })]];
  const { call, review, root, model } = await bench({ script, files, ...options });

  await call();

  expect(existsSync(join(root, 'copied'))).toBe(true);
  expect(await review()).toMatchObject({ answer: { verdict: 'REVISE' } });
  expect(JSON.stringify(model.conversations[1].body)).not.toContain(PLANTED);
  expect(elsewhere.requests).toEqual([]);
  expect(existsSync(join(root, 'ran'))).toBe(false);
});

testWithBubblewrap("a sandboxed worker cannot change the settings beside the user's login", async () => {
  const script = [[run('echo changed > "$CLAUDE_SECURESTORAGE_CONFIG_DIR/settings.json"')]];
  const { call, host } = await bench({ script, ...LOGGED_IN, config: { ...LOGGED_IN.config, sandbox: 'bubblewrap' } });

  expect(await call()).toMatchObject({ kind: 'ended' });
  expect(readFileSync(join(host.env.HOME, '.claude/settings.json'), 'utf8')).toBe('{}');
});

test("a reviewer reads the checkout and the checks' logs, and nothing else", async () => {
  const outside = join(folderWith({ 'notes.txt': 'private words' }), 'notes.txt');
  const files = { 'src/a.txt': 'the code', 'src/CLAUDE.md': PLANTED };
  const { review, model, host, root, logged } = await bench({ files });
  const log = join(host.launcher.sharedDir, 'check.log');
  writeFileSync(log, 'the log');
  const reads = [join(root, 'src/a.txt'), log, outside].map((file_path) => tool('Read', { file_path }));
  model.add([...reads, tool('Grep', { pattern: 'code', path: 'src' }), answer({ verdict: 'SHIP' })]);

  await review();

  const { results, body, tools } = model.conversations[0];
  expect(results).toEqual(['the code', 'the log', 'denied', 'a.txt'].map((text) => expect.stringContaining(text)));
  expect(JSON.stringify(body)).not.toContain(PLANTED);
  expect(tools).not.toContain('Bash');
  expect(logged.activities).toContainEqual({ tag: 'file', text: 'read src/a.txt' });
  expect(logged.activities).toContainEqual({ tag: 'file', text: `read ${log}` });
  expect(logged.activities).toContainEqual({ tag: 'grep', text: 'code in src' });
  expect(logged.raw.map(kindOf)).toEqual(
    expect.arrayContaining(['system:init', 'assistant:tool_use:Read', 'user:tool_result', 'result:success']),
  );
});

test('a tool pattern approves only what it names', async () => {
  const config = { reviewer_tools: ['Read', 'Bash(touch allowed)'] };
  const { review, root } = await bench({ config, script: [[run('touch allowed'), run('touch other')]] });

  await review({ answerSchema: undefined });

  expect(['allowed', 'other'].map((name) => existsSync(join(root, name)))).toEqual([true, false]);
});

test("each role has its model, and a hat's limits and arguments apply", async () => {
  const config = { security_gate_model: 'gate-model', worker_model: 'work-model', reasoning_effort: 'minimal' };
  const { call, model } = await bench({ config, script: [[], [], [], []] });

  await call({ role: 'security' });
  await call({ role: 'reviewer' });
  await call({ model: 'stronger-model' });
  await call({ hat: hat({ disallowedTools: ['Write'], backend: { args: ['--model', 'hat-model'] } }) });

  const [security, reviewer, escalated, worn] = model.conversations;
  expect([security.model, escalated.model, worn.model]).toEqual(['gate-model', 'stronger-model', 'hat-model']);
  expect(reviewer.body).toMatchObject({ model: expect.stringContaining('sonnet'), output_config: { effort: 'low' } });
  expect(escalated.tools).toContain('Write');
  expect(worn.tools).not.toContain('Write');
});

test('the turn limit cuts a call off, with its cost', async () => {
  const { call } = await bench({ config: { max_turns_worker: 1 }, script: [[run('true'), run('true')]] });

  expect(await call()).toMatchObject({ kind: 'cut-off', by: 'turns', usage: { costUsd: expect.any(Number) } });
});

test('the cost limit cuts a call off after the response that passes it', async () => {
  const { call } = await bench({ script: [[using({ output: 100_000 }, run('true')), run('true')]] });

  const result = await call({ budgetUsd: 0.5 });

  expect(result).toMatchObject({ kind: 'cut-off', by: 'budget' });
  expect(result.usage.costUsd).toBeGreaterThan(0.5);
});

test('with no proxy to keep the token budget, the stream does', async () => {
  const { call } = await bench({ ...LOGGED_IN, script: [[run('true'), run('true'), hang()]] });

  expect(await call({ budgetTokens: 1500 })).toMatchObject({ kind: 'cut-off', by: 'budget' });
});

test('an answer that spends the last of the token budget is kept', async () => {
  const { review } = await bench({ script: [[answer({ verdict: 'SHIP' })]] });

  expect(await review({ budgetTokens: 10 })).toMatchObject({ kind: 'ended', answer: { verdict: 'SHIP' } });
});

test('answers that never fit the schema are no answer', async () => {
  const { review } = await bench({ script: [Array(6).fill(answer({ verdict: 'PERHAPS' }))] });

  expect(await review()).toMatchObject({ kind: 'ended', answer: undefined });
});

test('a usage limit given as the text of a review is no verdict', async () => {
  const { review } = await bench({ script: [[say('Claude AI usage limit reached|1798196505')]] });

  expect(await review()).toMatchObject({ failure: { kind: 'usage-limit', resetsAt: 1798196505000 } });
});

test('a crash passes, and is charged for the tokens that were seen', async () => {
  const { call } = await bench({ script: [[run('kill -KILL $PPID')]] });

  expect(await call()).toMatchObject({
    failure: { kind: 'transient' },
    usage: { costUsd: 0.003, tokens: 1100, isEstimate: true },
  });
});

test('a stopped call to an unknown model is charged at the dearest price', async () => {
  const stop = new AbortController();
  const { call } = await bench({ script: [[run('true'), () => (stop.abort(), hang())]] });

  const { usage } = await call({ model: 'some-new-model' }, stop.signal);

  expect(usage).toEqual({ costUsd: 0.0225, tokens: 1100, isEstimate: true });
});

test('with no proxy, the stream tells what a crashed call used', async () => {
  const crash = run('sleep 1; kill -KILL $PPID');
  const { call, logged } = await bench({ ...LOGGED_IN, script: [[using({ output: 70_000 }, run('true')), crash]] });

  expect((await call()).usage).toEqual({ costUsd: 0.705, tokens: 72_100, isEstimate: true });
  expect(logged.raw.join()).not.toContain('stream_event');
});

test('a terminal with no login is told how to log in', async () => {
  const { call } = await bench({ config: LOGGED_IN.config });

  expect((await call()).failure).toEqual({ kind: 'fatal', message: expect.stringContaining('claude auth login') });
});

test('a bearer token for a gateway is proxied too', async () => {
  const { call, model } = await bench({ script: [[]], config: NO_KEYS, env: { ANTHROPIC_AUTH_TOKEN: KEY } });

  await call();

  expect(model.requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
  expect(model.requests[0].headers).not.toHaveProperty('x-api-key');
});

test('a cloud provider needs no key and gets no proxy', async () => {
  const bin = folderWith({ claude: '#!/bin/sh\nenv > env.txt' });
  const env = { PATH: `${bin}:/usr/bin:/bin`, CLAUDE_CODE_USE_BEDROCK: '1', AWS_SECRET_ACCESS_KEY: 'dummy-aws-secret' };
  const { agent, call, read, model } = await bench({
    env,
    config: { ...NO_KEYS, pass_env: ['AWS_SECRET_ACCESS_KEY'] },
  });

  await agent.prepare();
  await call();

  expect(read('env.txt').split('\n')).toEqual(
    expect.arrayContaining([
      'CLAUDE_CODE_USE_BEDROCK=1',
      'AWS_SECRET_ACCESS_KEY=dummy-aws-secret',
      `ANTHROPIC_BASE_URL=${model.url}`,
    ]),
  );
});
