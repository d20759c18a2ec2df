import { chmodSync, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { describeWithConsul, startConsul } from '../support/consul.js';
import { quote } from '../support/script.js';
import { atTerminal, reviewer, worker, writing } from './terminal-harness.js';

const VERBOSE = '--log-level=verbose';
const WAITING = 'is waiting';

const isWritable = (user, path) => (statSync(join(user.repo, path)).mode & 0o200) !== 0;
const agentIn = (run) => Number(/agent (\d+) is waiting/.exec(run.said.stdout)[1]);

test('names work side by side, a live one is refused, and it is steered through files', async () => {
  const user = atTerminal();
  const waiting = user.waitingWorker(writing('half.js'));
  const live = user.startRun(['Take your time', '--name', 'slow', VERBOSE], [waiting.step]);
  await live.waitFor(WAITING);

  const [twin, other, status, level] = await Promise.all([
    user.run(['Hurry', '--name', 'slow']),
    user.run(['Be quick', '--name', 'quick'], [worker.writes('quick.js'), reviewer.ships()]),
    user.ralph(['status', '--name', 'slow']),
    user.ralph(['log-level', 'show', '--name', 'slow']),
  ]);
  expect(twin).toMatchObject({ code: 1, stderr: expect.stringContaining('A run named slow is already live') });
  expect(other.code).toBe(0);
  expect(status.stdout).toMatch(/^Running: iteration 1 · working · \d+:\d\d · cost \$0\.00/);
  expect(level.stdout).toBe('verbose\n');

  await user.ralph(['log-level', 'json', '--name', 'slow']);
  expect((await user.ralph(['stop', '--name', 'slow'])).code).toBe(0);

  expect(user.filesOn('ralph/slow')).toEqual(['README.md', 'half.js']);
  expect(user.filesOn('ralph/quick')).toEqual(['README.md', 'quick.js']);
  expect(await live.done).toMatchObject({ code: 130, stdout: expect.stringContaining('"text":"STOPPED: Told to') });
});

test('Ctrl-C commits the unfinished edits, and undoes what the agent did to the prompt', async () => {
  const user = atTerminal({ 'PROMPT.md': 'Add slugify\n' });
  const both = `PROMPT.md ${quote(join(user.repo, 'PROMPT.md'))}`;
  const waiting = user.waitingWorker(`${writing('half.js')}; chmod u+w ${both}; echo Relax | tee ${both}`);
  const live = user.startRun([VERBOSE], [waiting.step]);
  await live.waitFor(WAITING);

  live.child.kill('SIGINT');

  expect(await live.done).toMatchObject({ code: 130, stdout: expect.stringContaining('STOPPED: Interrupted.') });
  expect(user.git('diff', '--name-only', 'main', 'ralph/default')).toBe('half.js');
  expect(user.read('PROMPT.md')).toBe('Add slugify\n');
  expect(isWritable(user, 'PROMPT.md')).toBe(true);
});

test('a second Ctrl-C leaves without saving, and the next run finds the edits', async () => {
  const user = atTerminal({ 'PROMPT.md': 'Add slugify\n' });
  const stubborn = user.waitingWorker(`trap 'echo not yet' INT; ${writing('half.js')}`);
  const live = user.startRun([VERBOSE], [stubborn.step]);
  await live.waitFor(WAITING);
  // Told to stop, the agent has 30 seconds, so only the second Ctrl-C can be what ends it.
  const stopping = user.ralph(['stop']);
  await live.waitFor('not yet');

  while (live.child.kill('SIGINT')) await sleep(100);

  expect((await live.done).code).toBe(130);
  expect(user.filesOn('ralph/default')).toEqual(['PROMPT.md']);
  expect(isWritable(user, 'PROMPT.md')).toBe(true);
  expect((await stopping).code).toBe(0);

  await user.run([], [worker.asks('And now?')]);
  expect(user.filesOn('ralph/default')).toEqual(['PROMPT.md', 'half.js']);
});

test("a killed run's lock, locked prompt and unsaved edits are all recovered", async () => {
  const user = atTerminal();
  user.write({ 'PROMPT.md': 'Add slugify\n' });
  const waiting = user.waitingWorker(writing('half.js'));
  const live = user.startRun([VERBOSE], [waiting.step]);
  await live.waitFor(WAITING);

  live.child.kill('SIGKILL');
  process.kill(agentIn(live), 'SIGKILL');
  await live.done;
  expect(isWritable(user, 'PROMPT.md')).toBe(false);
  const [status, stop] = await Promise.all([user.ralph(['status']), user.ralph(['stop'])]);
  expect(status.stdout).toContain('Cut off before it could finish');
  expect(stop).toMatchObject({ code: 1, stderr: expect.stringContaining('No run named default is live') });

  const next = await user.run(['Other words'], [worker.writes('rest.js'), reviewer.ships()]);

  expect(next.code).toBe(0);
  expect(user.filesOn('ralph/default')).toEqual(['README.md', 'half.js', 'rest.js']);
  expect(isWritable(user, 'PROMPT.md')).toBe(true);
});

test('what the user changes during a sandboxed run stays, and is read before the next iteration', async () => {
  const user = atTerminal();
  user.write({ 'PROMPT.md': 'Add slugify\n' });
  const waiting = user.waitingWorker(writing('slug.js'));
  const live = user.startRun(
    [VERBOSE, '--sandbox=auto', `--sandbox-writable=${waiting.folder}`],
    [waiting.step, reviewer.revises('Strip accents'), worker.asks('Which locale?')],
  );
  await live.waitFor(WAITING);

  chmodSync(join(user.repo, 'PROMPT.md'), 0o644);
  user.write({ 'PROMPT.md': 'Add slugify and unslugify\n' });
  user.git('config', 'branch.main.remote', 'origin');
  await user.ralph(['context', 'add', 'Use NFD.']);
  waiting.letGo();
  const result = await live.done;

  // Without a sandbox Ralph cannot tell the user's change from the agent's, and undoes it.
  const isSandboxed = !result.stderr.includes('without a sandbox');
  expect(result.prompts.worker[1]).toContain('Use NFD.');
  expect(result.prompts.worker[1].includes('unslugify')).toBe(isSandboxed);
  expect(user.git('config', '--list').includes('branch.main.remote')).toBe(isSandboxed);
});

describeWithConsul('with Consul', () => {
  let consul;
  beforeAll(async () => void (consul = await startConsul()));
  afterAll(() => consul.stop());

  test('a run is steered from a folder that has no repository', async () => {
    const user = atTerminal();
    const env = { CONSUL_HTTP_ADDR: consul.address, CONSUL_HTTP_TOKEN: consul.token };
    const elsewhere = { env, cwd: user.home };
    const waiting = user.waitingWorker(writing('half.js'));
    const live = user.startRun(['Take your time', '--name', 'far', VERBOSE], [waiting.step], { env });
    await live.waitFor(WAITING);
    while ((await consul.get('ralph/far/status')) !== 'running') await sleep(50);

    await user.ralph(['log-level', 'json', '--name', 'far'], elsewhere);
    expect((await user.ralph(['stop', '--name', 'far'], elsewhere)).code).toBe(0);

    expect(user.filesOn('ralph/far')).toContain('half.js');
    expect(await live.done).toMatchObject({ code: 130, stdout: expect.stringContaining('"text":"STOPPED: Told to') });
    expect(await consul.get('ralph/far/status')).toBeUndefined();
    expect(existsSync(join(user.folderOf('far'), 'control'))).toBe(false);
  });
});
