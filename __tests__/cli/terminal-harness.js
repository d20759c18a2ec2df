/**
 * Someone at a terminal, with a repository and a HOME of their own. They run the bundle in dist/.
 *
 *   const user = atTerminal({ 'README.md': '' });
 *   const result = await user.run(['Add slugify'], [worker.writes('slug.js'), reviewer.ships()]);
 *
 * A result has `code`, `stdout`, `stderr` and `output` (both), and after `run` also `roles` and `prompts.<role>`.
 */
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { afterEach } from '@jest/globals';
import { createScratch } from '../support/scratch.js';
import { quote, scriptedAgent, step } from '../support/script.js';

export { answerer, reviewer, step, worker, writing } from '../support/script.js';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const DIST = join(process.env.RALPH_ACTION_PATH ?? PROJECT, 'dist');
export const PLAIN_PATH = `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`;

const cleanUps = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

export function atTerminal(files = { 'README.md': '# Example\n' }, { cloneOf, cloneFlags = [] } = {}) {
  const scratch = createScratch();
  cleanUps.push(scratch.remove);
  const [home, repo] = [scratch.folder('home'), scratch.folder('my repo')];
  const env = { HOME: home, PATH: PLAIN_PATH, GIT_CONFIG_NOSYSTEM: '1' };
  writeFileSync(join(home, '.gitconfig'), '[user]\n\tname = User\n\temail = user@example.com\n');

  const git = (...args) => execFileSync('git', args, { cwd: repo, env, encoding: 'utf8', stdio: 'pipe' }).trim();

  function write(texts) {
    for (const [path, text] of Object.entries(texts)) {
      mkdirSync(dirname(join(repo, path)), { recursive: true });
      writeFileSync(join(repo, path), text);
    }
  }

  function commit(texts) {
    write(texts);
    git('add', '--', ...Object.keys(texts));
    git('commit', '--quiet', '--message', `Edit ${Object.keys(texts).join(', ')}`);
  }

  /** `options` are `env`, `cwd`, `input`, and `program` in place of the bundle. */
  function start(args, options = {}) {
    const [file, ...first] = options.program ?? [process.execPath, join(DIST, 'cli.js')];
    const child = spawn(file, [...first, ...args], { cwd: options.cwd ?? repo, env: { ...env, ...options.env } });
    const said = { stdout: '', stderr: '', output: '' };
    for (const name of ['stdout', 'stderr']) {
      child[name].setEncoding('utf8').on('data', (text) => {
        said[name] += text;
        said.output += text;
      });
    }
    child.stdin.on('error', () => undefined).end(options.input);
    const done = once(child, 'close').then(([code]) => ({ code, ...said }));
    cleanUps.push(() => (child.kill('SIGTERM') ? done : undefined));

    async function waitFor(text) {
      while (!said.output.includes(text)) {
        if (child.exitCode !== null) throw new Error(`It ended without saying "${text}":\n${(await done).output}`);
        await sleep(20);
      }
    }
    return { child, done, waitFor, said };
  }

  /** `ralph run`, or `options.command`, with an agent that follows a script. It has no sandbox unless one is asked for. */
  function startRun(args, steps = [], options = {}) {
    const agent = scriptedAgent(scratch.folder('agent'), steps);
    const flags = ['--agent=command', `--agent-command=${agent.command}`, `--sandbox-writable=${agent.folder}`];
    const started = start([options.command ?? 'run', ...flags, '--sandbox=none', ...args], options);
    const done = started.done.then((result) => {
      const prompts = {};
      for (const { role, prompt } of agent.calls()) (prompts[role] ??= []).push(prompt);
      return { ...result, prompts, roles: agent.calls().map(({ role }) => role) };
    });
    return { ...started, done };
  }

  /** A worker that does something, says its process id at the `verbose` level, and then waits to be let go. */
  function waitingWorker(shell) {
    const signal = join(scratch.folder('signal'), 'go');
    const wait = `echo "agent $$ is waiting"; until [ -e ${quote(signal)} ]; do sleep 0.05; done`;
    const letGo = () => writeFileSync(signal, '');
    cleanUps.push(letGo);
    return { step: step('worker', `${shell}\n${wait}`, { status: 'COMPLETE' }), letGo, folder: dirname(signal) };
  }

  if (cloneOf) {
    git('clone', '--quiet', '--single-branch', ...cloneFlags, cloneOf, '.');
  } else {
    git('init', '--quiet', '--initial-branch=main');
    commit(files);
  }

  return {
    scratch,
    home,
    repo,
    env,
    git,
    write,
    commit,
    start,
    startRun,
    waitingWorker,
    ralph: (args, options) => start(args, options).done,
    run: (...args) => startRun(...args).done,
    read: (path) => readFileSync(join(repo, path), 'utf8'),
    has: (path) => existsSync(join(repo, path)),
    filesOn: (branch) => git('ls-tree', '-r', '--name-only', branch).split('\n'),
    folderOf(name = 'default', states = join(home, '.local/state')) {
      const [project] = readdirSync(join(states, 'ralph'));
      return join(states, 'ralph', project, name);
    },
  };
}
