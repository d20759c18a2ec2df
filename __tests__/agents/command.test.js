import { readdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { bench, hat, KEY, NO_KEYS } from './agent-harness.js';

const running = (agent_command, config) => bench({ config: { agent: 'command', agent_command, ...config } });
const custom = (more, args = []) => hat({ backend: { custom: { command: 'sh', promptMode: 'arg', ...more }, args } });

test('the command gets the prompt and its role, and its last object is the answer', async () => {
  const shell = `cat > prompt; env > env; echo '{"verdict":"SHIP"}'; printf 'So: {\n "verdict": "REVISE",\n "cost_usd": 0.25\n}\nBye'`;
  const { review, read, host } = await running(shell, { reviewer_model: 'careful' });

  const result = await review({ prompt: 'Judge it.', iteration: 4, budgetUsd: 0.1 + 0.2 });

  expect(result).toMatchObject({ kind: 'ended', answer: { verdict: 'REVISE' }, usage: { costUsd: 0.25, tokens: 0 } });
  expect(read('prompt')).toBe('Judge it.');
  expect(read('env').split('\n')).toEqual(
    expect.arrayContaining(['RALPH_ROLE=reviewer', 'RALPH_ITERATION=4', 'RALPH_MODEL=careful', 'RALPH_BUDGET_USD=0.3']),
  );
  expect(read('env')).not.toMatch(new RegExp(`RALPH_HAT|${KEY}`));
  expect(readdirSync(host.launcher.sharedDir)).toEqual([]);
});

test('it needs agent_command and no key', async () => {
  await (await running('true', NO_KEYS)).agent.prepare();

  await expect((await running(undefined)).agent.prepare()).rejects.toThrow('Set agent_command');
});

test('standard error is never the answer', async () => {
  const { review } = await running(`echo '{"verdict":"SHIP"}' >&2; echo Hmm`);

  expect(await review()).toMatchObject({ kind: 'ended', answer: undefined, text: 'Hmm' });
});

test.each(['-1', '"3"', '1e999', 'null'])('a cost of %s is no price', async (cost) => {
  const { call } = await running(`echo '{"cost_usd": ${cost}}'`);

  expect((await call()).usage.costUsd).toBe('unpriced');
});

test('a failure passes, gives no answer and still costs', async () => {
  const { review } = await running(`echo '{"verdict":"SHIP","cost_usd":2}'; echo broke >&2; exit 3`);

  expect(await review()).toEqual({
    kind: 'failed',
    failure: { kind: 'transient', message: 'agent_command exited with code 3: broke' },
    usage: { costUsd: 2, tokens: 0 },
  });
});

test('a program that is killed is charged as one that was cut off', async () => {
  const { call } = await running('kill -KILL $$');

  expect((await call()).usage.costUsd).toBe('unreported');
});

test('a missing program is fatal', async () => {
  const { call } = await running('no-such-agent');

  expect((await call()).failure).toEqual({ kind: 'fatal', message: expect.stringContaining('no-such-agent') });
  expect((await call({ hat: custom({ command: 'no-such-agent' }) })).failure.kind).toBe('fatal');
});

test.each([0, 1])('a usage limit is recognised when the command exits with %i', async (code) => {
  const { review } = await running(`echo "You've hit your limit · resets 3pm (UTC)"; exit ${code}`);

  expect((await review()).failure).toMatchObject({ kind: 'usage-limit', resetsAt: expect.any(Number) });
});

test('the deadline cuts it off', async () => {
  const { call } = await running('exec sleep 60');

  expect(await call({ timeoutMs: 50 })).toMatchObject({ kind: 'cut-off', by: 'time' });
});

test('closing the agent ends a call', async () => {
  const { agent, call } = await running('exec sleep 60');
  const result = call();

  await agent.close();

  expect(await result).toMatchObject({ kind: 'cut-off', by: 'stop' });
});

test('the answer is found after much output', async () => {
  const { call } = await running(
    `yes '{"noise": "${'x'.repeat(200)}"} }' | head -n 50000; echo '{"status":"COMPLETE"}'`,
  );

  const result = await call();

  expect(result.answer).toEqual({ status: 'COMPLETE' });
  expect(result.text.length).toBeLessThan(20_000);
});

test('a custom back end takes its prompt as an argument or on standard input', async () => {
  const { call } = await running('false');
  const echo = ['-c', 'echo "$RALPH_ROLE|$RALPH_HAT|$*|$(cat)"', 'sh'];

  const byArgument = await call({ prompt: 'Go $(now)', hat: custom({ promptFlag: '-p' }, echo) });
  const byInput = await call({ prompt: 'Go', hat: custom({ promptMode: 'stdin' }, echo) });

  expect([byArgument.text, byInput.text]).toEqual(['builder|builder|-p Go $(now)|', 'builder|builder||Go']);
});

test('a prompt too long for an argument is refused, with the fix', async () => {
  const { call } = await running('false');

  const { failure } = await call({ prompt: 'é'.repeat(70_000), hat: custom() });

  expect(failure).toEqual({ kind: 'fatal', message: expect.stringContaining('prompt_mode: stdin') });
});

test("the settings file's custom program is the worker, and never a gate", async () => {
  const workerBackend = { custom: { command: 'echo', promptMode: 'stdin' }, args: ['from the file'] };
  const { call, review } = await bench({
    config: { agent: 'command', agent_command: 'echo from agent', workerBackend },
  });

  expect([(await call()).text, (await review()).text]).toEqual(['from the file', 'from agent']);
});
