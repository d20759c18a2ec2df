import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseCommands, parseFileCommands } from './commands.js';

const COMMAND_FILES = ['GITHUB_OUTPUT', 'GITHUB_STATE', 'GITHUB_ENV', 'GITHUB_PATH', 'GITHUB_STEP_SUMMARY'];
const PIPE_PATIENCE_MS = 5000;

/** One entry point of an action, with command files of its own in `folder`. */
export function startStep({ node, script, cwd, env, folder, onOutput }) {
  const files = Object.fromEntries(COMMAND_FILES.map((name) => [name, join(folder, name.toLowerCase())]));
  for (const file of Object.values(files)) writeFileSync(file, '');
  const read = (name) => readFileSync(files[name], 'utf8');

  const fullEnv = { ...env, ...files };
  const child = spawn(node, [script], { cwd, env: fullEnv, stdio: ['ignore', 'pipe', 'pipe'] });
  const streams = { stdout: '', stderr: '' };
  for (const name of Object.keys(streams)) {
    child[name].setEncoding('utf8').on('data', (text) => {
      streams[name] += text;
      onOutput(text);
    });
  }

  async function finish() {
    const closed = new Promise((resolve) => child.on('close', resolve));
    const [exitCode, signal] = await once(child, 'exit');
    // A descendant may hold the pipes open; the runner moves on regardless.
    await Promise.race([closed, sleep(PIPE_PATIENCE_MS, undefined, { ref: false })]);
    child.stdout.destroy();
    child.stderr.destroy();

    const commands = Object.values(streams).flatMap(parseCommands);
    const setBy = (command) =>
      Object.fromEntries(commands.filter(({ name }) => name === command).map((c) => [c.properties.name, c.message]));
    return {
      exitCode,
      signal,
      commands,
      outputs: { ...setBy('set-output'), ...parseFileCommands(read('GITHUB_OUTPUT')) },
      state: { ...setBy('save-state'), ...parseFileCommands(read('GITHUB_STATE')) },
      exportedEnv: parseFileCommands(read('GITHUB_ENV')),
      addedPath: read('GITHUB_PATH').split('\n').filter(Boolean).reverse(),
      summary: read('GITHUB_STEP_SUMMARY'),
    };
  }

  return { child, env: fullEnv, done: finish() };
}
