import { createServer } from 'node:http';
import { expect, test } from '@jest/globals';
import { kindOf } from '../../src/agents/index.js';
import { answer, run, tool } from '../stand-ins/model/index.js';
import { bench, hat, listening } from './agent-harness.js';

test('Codex reviews for a Claude worker, with its model, the effort and a strict schema', async () => {
  const config = { reviewer_agent: 'codex', reviewer_model: 'review-model', reasoning_effort: 'high' };
  const { call, review, model } = await bench({ config, script: [[], [answer({ verdict: 'SHIP' })]] });

  await call();
  const result = await review();

  expect(result.answer).toEqual({ verdict: 'SHIP' });
  expect(model.conversations.map(({ api }) => api)).toEqual(['anthropic', 'openai']);
  const { body } = model.conversations[1];
  expect(body).toMatchObject({ model: 'review-model', reasoning: { effort: 'high' } });
  expect(body.text.format.schema).toMatchObject({
    required: ['verdict', 'feedback'],
    additionalProperties: false,
    properties: { verdict: { type: 'string' }, feedback: { anyOf: [{ type: 'string' }, { type: 'null' }] } },
  });
});

test("a hat on Codex is not given the Claude worker's model, and Codex knows every setting that it is given", async () => {
  const { call, model } = await bench({
    config: { worker_model: 'opus' },
    script: [[]],
    base: { 'AGENTS.md': 'Be brief.' },
  });

  const result = await call({ hat: hat({ backend: { agent: 'codex', args: ['--strict-config'] } }) });

  expect(result.kind).toBe('ended');
  expect(model.requests[0].model).toMatch(/^gpt/);
});

test('a worker can patch files and reach loopback', async () => {
  const address = await listening(createServer((_, response) => response.end('reached')));
  const patch = tool('apply_patch', '*** Begin Patch\n*** Add File: new.txt\n+patched\n*** End Patch');
  const fetch = run(`${process.execPath} -e "fetch('http://${address}').then(r => r.text()).then(console.log)" > got`);
  const { call, read, logged } = await bench({ config: { agent: 'codex' }, script: [[patch, fetch]] });

  await call();

  expect([read('new.txt'), read('got')]).toEqual(['patched\n', 'reached\n']);
  expect(logged.activities.filter(({ tag }) => tag === 'file')).toEqual([{ tag: 'file', text: 'wrote new.txt' }]);
  expect(logged.raw.map(kindOf)).toEqual(expect.arrayContaining(['item.completed:file_change', 'turn.completed']));
});

test('a prompt longer than Codex takes is fatal', async () => {
  const { call } = await bench({ config: { agent: 'codex' } });

  const { failure } = await call({ prompt: 'x'.repeat(1_100_000) });

  expect(failure).toEqual({ kind: 'fatal', message: expect.stringContaining('Shorten the request') });
});
