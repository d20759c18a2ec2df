/** The presets with scripts in place of their programs. `__tests__/other-agents/` drives the real ones. */
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { BACKENDS } from '../../src/agents/backends.js';
import { activitiesOf, inspectAgent } from '../../src/agents/index.js';
import { bench, folderWith, hat, KEY, NO_KEYS, pathWith } from './agent-harness.js';

const PRESETS = ['gemini', 'opencode', 'copilot'];
const KEYS = { GEMINI_API_KEY: KEY, OPENROUTER_API_KEY: KEY, COPILOT_GITHUB_TOKEN: KEY };

const printing = (...events) => events.map((event) => `echo '${JSON.stringify(event)}'`).join('\n');
const copilotSays = (content, more) => ({ type: 'assistant.message', data: { content }, ...more });
const copilotFails = (statusCode, message) => ({ type: 'session.error', data: { statusCode, message } });
const geminiSays = (content) => ({ type: 'message', role: 'assistant', content, delta: true });

function withProgram(agent, script, { config, env = KEYS } = {}) {
  const program = `#!/bin/sh\n[ "$1" = --version ] && echo 'Version 1.2.3.' && exit\n${script}\n`;
  const PATH = `${folderWith({ [agent]: program })}:${pathWith('sh', 'bash')}`;
  return bench({ config: { agent, ...NO_KEYS, ...config }, env: { PATH, ...env } });
}

const accessOf = (agent, model, env, config = {}) => BACKENDS[agent].preset.accessTo(model, { config, env });

test('the pinned versions are the ones that the tests drive', () => {
  const { dependencies } = JSON.parse(readFileSync(new URL('../other-agents/package.json', import.meta.url), 'utf8'));

  for (const { npm } of PRESETS.map((name) => BACKENDS[name].preset)) expect(npm.version).toBe(dependencies[npm.name]);
});

test.each([
  ['gemini', {}, {}, /no key\. Set GEMINI_API_KEY in the step's env/],
  ['gemini', { host: 'terminal' }, { GEMINI_API_KEY: ' ' }, /Set GEMINI_API_KEY in the environment/],
  ['gemini', {}, { ...KEYS, GOOGLE_GEMINI_BASE_URL: 'gateway' }, /GOOGLE_GEMINI_BASE_URL must be an address/],
  ['opencode', {}, {}, /no key\. Set your provider's key/],
  ['opencode', { security_gate_model: 'groq/llama' }, KEYS, /Set GROQ_API_KEY, for the provider "groq"/],
  ['opencode', { escalation_model: 'together-ai/big' }, KEYS, /Set TOGETHER_AI_API_KEY/],
  ['opencode', {}, { OPENCODE_CONFIG_CONTENT: 'model' }, /must be a JSON object/],
  ['copilot', {}, { GH_TOKEN: KEY, GITHUB_TOKEN: KEY }, /no key\. Set COPILOT_GITHUB_TOKEN/],
  ['copilot', {}, { COPILOT_PROVIDER_BASE_URL: 'http://localhost:1' }, /needs a model/],
  ['copilot', { github_token: KEY }, KEYS, /COPILOT_GITHUB_TOKEN holds Ralph's own GitHub token/],
  ['copilot', { host: 'terminal' }, { ...KEYS, GH_TOKEN: KEY }, /Ralph's own GitHub token/],
])('%s with %j and %j is refused before any call, and doctor says why', async (name, config, env, message) => {
  const { agent, host } = await withProgram(name, 'exit 1', { config, env });

  await expect(agent.prepare()).rejects.toThrow(message);
  expect((await inspectAgent(name, host)).access).toEqual({ kind: 'none', problem: expect.stringMatching(message) });
});

test('doctor finds the program and names the key', async () => {
  const { host } = await withProgram('copilot', '');

  expect(await inspectAgent('copilot', host)).toMatchObject({
    version: '1.2.3',
    access: { kind: 'key', from: 'COPILOT_GITHUB_TOKEN' },
  });
});

test('a program that is missing and cannot be installed is named', async () => {
  const { agent } = await bench({ config: { agent: 'gemini' }, env: { ...KEYS, PATH: pathWith('sh') } });

  await expect(agent.prepare()).rejects.toThrow(/Could not install @google\/gemini-cli@[^]*put gemini on PATH/);
});

test("OpenCode gets the key of its model's provider and no other, and reaches that provider", () => {
  const env = { ANTHROPIC_API_KEY: 'first', GEMINI_API_KEY: 'second' };
  const own = JSON.stringify({
    model: 'own/big',
    provider: { own: { options: { baseURL: 'http://localhost:1/v1' } } },
  });

  expect(accessOf('opencode', undefined, env).env).toEqual({ ANTHROPIC_API_KEY: 'first' });
  expect(accessOf('opencode', 'google/gemini-2.5-pro', env)).toEqual({
    from: 'GEMINI_API_KEY',
    env: { GOOGLE_GENERATIVE_AI_API_KEY: 'second' },
    reaches: [new URL('https://generativelanguage.googleapis.com')],
  });
  expect(accessOf('opencode', 'openai/gpt-5', env, { openai_api_key: 'third' }).env).toEqual({
    OPENAI_API_KEY: 'third',
  });
  expect(accessOf('opencode', undefined, { ...env, OPENCODE_CONFIG_CONTENT: own })).toMatchObject({
    from: 'OPENCODE_CONFIG_CONTENT',
    reaches: [new URL('http://localhost:1/v1')],
  });
});

test("Copilot with a provider of the user's gets no GitHub token", () => {
  const { env } = accessOf('copilot', 'big', { ...KEYS, COPILOT_PROVIDER_BASE_URL: 'http://localhost:1' });

  expect(env).toEqual({ COPILOT_PROVIDER_BASE_URL: 'http://localhost:1', COPILOT_OFFLINE: 'true' });
});

test.each([
  [401, 'No.', 'fatal', 'The key in COPILOT_GITHUB_TOKEN was refused'],
  [403, 'No.', 'fatal', 'denied access (403)'],
  [400, 'The response was stopped by the content filter.', 'fatal', 'Reword the request'],
  [400, 'Your credit balance is too low.', 'fatal', 'no credit left'],
  [429, 'Your project has exceeded its monthly spending cap.', 'fatal', 'spending limit'],
  [400, 'prompt is too long', 'fatal', 'Shorten the request'],
  [429, 'Too many requests for this API key.', 'transient', 'got no answer'],
  [529, 'Overloaded', 'transient', 'got no answer'],
])('status %i with "%s" is %s, even after an answer and with exit code 0', async (status, said, kind, advice) => {
  const script = printing(copilotSays('{"status": "COMPLETE"}'), copilotFails(status, said));
  const { call } = await withProgram('copilot', script);

  expect(await call()).toMatchObject({ kind: 'failed', failure: { kind, message: expect.stringContaining(advice) } });
});

test.each(PRESETS)('%s that exits 0 without a word from the model has failed', async (name) => {
  const { call } = await withProgram(name, `echo '{"status": "COMPLETE"}'; echo 'Authentication failed' >&2`);

  expect(await call()).toMatchObject({ kind: 'failed', failure: { kind: 'fatal' } });
});

test("the answer is the main agent's last message, not a subagent's or a tool's", async () => {
  const ship = '{"verdict": "SHIP"}';
  const script = printing(copilotSays('{"verdict": "REVISE"}'), copilotSays(ship, { agentId: 'helper' }), {
    type: 'tool.execution_complete',
    data: { content: ship },
  });
  const { review } = await withProgram('copilot', script);

  expect((await review()).answer).toEqual({ verdict: 'REVISE' });
});

test('a message that comes in fragments is read and logged whole', async () => {
  const events = [
    geminiSays('First a look.'),
    { type: 'tool_use', tool_name: 'read_file', parameters: { file_path: 'a.js' } },
    geminiSays('{"verdict": "RE'),
    geminiSays('VISE"}'),
    { type: 'result', status: 'success', stats: { total_tokens: 7 } },
  ];
  const { review, logged } = await withProgram('gemini', printing(...events));

  expect(await review()).toMatchObject({ answer: { verdict: 'REVISE' }, usage: { tokens: 7 } });
  expect(logged.activities.map(({ text }) => text)).toEqual(['First a look.', 'read a.js', '{"verdict": "REVISE"}']);
  expect(logged.raw.slice(0, 3).flatMap(activitiesOf)).toEqual(logged.activities);
});

test("a hat's arguments reach the preset that it names", async () => {
  const script = `for last do :; done; printf '{"type":"text","part":{"text":"%s"}}\\n' "$last"`;
  const { call } = await withProgram('opencode', script, { config: { agent: 'command' } });

  const result = await call({ hat: hat({ backend: { agent: 'opencode', args: ['--variant=high'] } }) });

  expect(result.text).toBe('--variant=high');
});
