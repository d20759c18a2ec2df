import { describe, expect, test } from '@jest/globals';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { createChecks } from '../../src/checks/checks.js';
import { machine, read, scratchFolder, writeFiles } from '../process/machine.js';

const SECRET = 'hunter2-hunter2';
const MINUTE = 60_000;
const never = new AbortController().signal;
const needsDependency = { dependencies: { dep: 'file:dep' } };

/** The package managers are scripts that succeed, unless `realTools` is set. */
async function project(files = {}, { setup, realTools = false } = {}) {
  const { launcher: open, top, root } = machine();
  writeFiles(root, files);
  const manager = '#!/bin/sh\npwd; mkdir -p node_modules; test ! -e offline';
  if (!realTools) writeFiles(join(top, 'bin'), { npm: manager, pnpm: manager, yarn: manager });
  const launcher = await open({ sandbox: 'none' }, { env: { PATH: `${top}/bin:${process.env.PATH}` } });
  const streamed = [];
  const checks = createChecks({
    config: { setup },
    launcher,
    log: { stream: (...entry) => streamed.length < 10 && streamed.push(entry) },
    redact: (text) => text.replaceAll(SECRET, '***'),
  });
  const tree = { root, cwd: root };
  return {
    top,
    root,
    streamed,
    sharedDir: launcher.sharedDir,
    run: (command, { timeoutMs = MINUTE, stop = never } = {}) => checks.run(command, tree, timeoutMs, stop),
    setUp: (other = tree) => checks.setUp(other, MINUTE, never),
  };
}

describe('a check', () => {
  test('runs as in CI, and its output is streamed and saved without colours', async () => {
    const { run, streamed, sharedDir } = await project();

    const result = await run(String.raw`printf '10%%\r\033[32mCI=%s\033[0m\n' $CI`);

    expect(result).toMatchObject({ ending: 'passed', excerpt: 'CI=true' });
    expect([dirname(result.logPath), read(result.logPath)]).toEqual([sharedDir, 'CI=true\n']);
    expect(streamed).toEqual([[expect.stringContaining('\x1b[32m'), [{ tag: 'other', text: 'CI=true' }]]]);
  });

  test('can fail, time out or be stopped', async () => {
    const { run } = await project();

    expect((await run('exit 1')).ending).toBe('failed');
    expect((await run('sleep 150', { timeoutMs: 50 })).ending).toBe('timed-out');
    expect((await run('true', { stop: AbortSignal.abort() })).ending).toBe('stopped');
  });

  test('with long output is summed up by its first failure and its end', async () => {
    const { run } = await project();

    const { excerpt, logPath } = await run(
      `echo 'ok 1 - throws TypeError: bad'; seq 2000; echo 'not ok 2 - slugify'; echo 'expected a-b'; seq 2000; echo '1 failed'`,
    );

    expect(excerpt.length).toBeLessThanOrEqual(3000);
    expect(excerpt).toMatch(/^\[…\]\n1999\n2000\nnot ok 2 - slugify\nexpected a-b\n.*\[…\].*\n1 failed$/s);
    expect(read(logPath).split('\n')).toHaveLength(4005);
  });

  test('leaks no part of a secret where a line is cut or coloured', async () => {
    const { run } = await project();

    const { excerpt, logPath } = await run(
      String.raw`seq 2000; printf '%0390d${SECRET}%0100d\n' 0 0; printf 'hunter2\033[1m-hunter2'`,
    );

    expect(excerpt).toContain('0***0');
    expect(excerpt + read(logPath)).not.toContain('hunter');
  });

  test('that floods its output leaves a log of bounded size, with both ends', async () => {
    const { run } = await project();

    const log = read((await run(`echo first; yes ${'x'.repeat(999)} | head -n 20000; echo last`)).logPath);

    expect(log.length).toBeLessThan(4_100_000);
    expect([log.slice(0, 6), log.slice(-5)]).toEqual(['first\n', 'last\n']);
    const kept = log.split('\n').filter((line) => line.startsWith('x'));
    expect(new Set(kept.map((line) => line.length))).toEqual(new Set([999]));
    expect(Number(/\[(\d+) lines left out\]/.exec(log)?.[1])).toBe(20000 - kept.length);
  });

  test('that draws long progress bars holds on to their last state only', async () => {
    setFlagsFromString('--expose-gc');
    const heapInUse = () => (runInNewContext('gc')(), process.memoryUsage().heapUsed);
    let growth;
    const launcher = {
      sharedDir: scratchFolder(),
      async run({ onLine }) {
        const before = heapInUse();
        for (let bar = 0; bar < 100; bar++) onLine(`${'#'.repeat(1_000_000)}\rDownloaded package ${bar}`);
        growth = heapInUse() - before;
        return { kind: 'exited', code: 0 };
      },
    };
    const checks = createChecks({ config: {}, launcher, log: { stream() {} }, redact: (text) => text });

    expect((await checks.run('download', {}, MINUTE, never)).excerpt).toMatch(/^Downloaded package 99$/m);
    expect(growth).toBeLessThan(20_000_000);
  });
});

describe('setup, when commands are given', () => {
  test('runs once for each tree, and again when a lock file changes', async () => {
    const { setUp, top, root } = await project({}, { setup: ['echo run >> ../runs', 'touch Cargo.lock'] });
    const base = { root: join(top, 'base'), cwd: join(top, 'base') };
    mkdirSync(base.root);

    expect(await setUp()).toMatchObject({ command: 'touch Cargo.lock', ending: 'passed' });
    writeFiles(root, { 'main.rs': 'edited' });
    expect(await setUp()).toBeUndefined();
    writeFiles(root, { 'Cargo.lock': 'edited' });
    await setUp();
    await setUp(base);

    expect(read(top, 'runs')).toBe('run\n'.repeat(3));
  });

  test('runs again in a tree that was made anew at the same path', async () => {
    const { setUp, root } = await project({}, { setup: ['sleep 0.02'] });
    await setUp();

    rmSync(root, { recursive: true });
    mkdirSync(root);

    expect(await setUp()).toBeDefined();
  });

  test('stops at the first failure, and is tried again next time', async () => {
    const { setUp, root } = await project({}, { setup: ['test -e fixed', 'echo done'] });

    expect(await setUp()).toMatchObject({ command: 'test -e fixed', ending: 'failed' });
    writeFiles(root, { fixed: '' });
    expect(await setUp()).toMatchObject({ command: 'echo done', ending: 'passed' });
  });

  test('is not held up by a lock file that is a pipe', async () => {
    const { setUp, root } = await project({}, { setup: ['true'] });
    execFileSync('mkfifo', [join(root, 'yarn.lock')]);

    expect((await setUp()).ending).toBe('passed');
  });

  test('does nothing when there are none', async () => {
    const { setUp } = await project({ 'package.json': needsDependency }, { setup: [] });

    expect(await setUp()).toBeUndefined();
  });
});

describe('setup, when unset', () => {
  test.each([
    [['package-lock.json'], 'npm ci --no-audit --no-fund'],
    [['pnpm-lock.yaml'], 'pnpm install --frozen-lockfile'],
    [['yarn.lock'], 'yarn install --frozen-lockfile'],
    [['yarn.lock', '.yarnrc.yml'], 'yarn install --immutable'],
  ])('installs by %j', async (names, command) => {
    const files = Object.fromEntries(names.map((name) => [name, '']));
    const { setUp } = await project({ 'package.json': needsDependency, ...files });

    expect(await setUp()).toMatchObject({ command, ending: 'passed' });
  });

  test('installs with npm and writes no lock file where there is none', async () => {
    const files = { 'package.json': needsDependency, 'dep/package.json': { name: 'dep' }, '.npmrc': 'offline=true' };
    const { setUp, root } = await project(files, { realTools: true });

    expect((await setUp()).ending).toBe('passed');
    expect(readdirSync(root).sort()).toEqual(['.git', '.npmrc', 'dep', 'node_modules', 'package.json']);
  });

  test.each([
    ['no manifest', {}],
    ['no dependencies', { 'package.json': { scripts: { test: 'node --test' } } }],
  ])('does nothing with %s', async (_, files) => {
    expect(await (await project(files)).setUp()).toBeUndefined();
  });

  test("leaves an earlier step's packages alone until the manifest changes", async () => {
    const { setUp, root } = await project({ 'package.json': needsDependency, 'node_modules/dep/index.js': '' });

    expect(await setUp()).toBeUndefined();
    writeFiles(root, { 'package.json': { dependencies: { other: '1' } } });
    expect((await setUp()).ending).toBe('passed');
  });

  test('does not take what a failed install left for a finished one', async () => {
    const { setUp } = await project({ 'package.json': needsDependency, offline: '' });

    expect([(await setUp()).ending, (await setUp()).ending]).toEqual(['failed', 'failed']);
  });

  test("installs a workspace's package from the workspace's root", async () => {
    const files = { 'package.json': { workspaces: ['app'] }, 'yarn.lock': '', 'app/package.json': needsDependency };
    const { setUp, root } = await project(files);

    const result = await setUp({ root, cwd: join(root, 'app') });

    expect(result).toMatchObject({ command: 'yarn install --frozen-lockfile', excerpt: root });
  });
});
