/**
 * Has a small process start short commands. Node starts a child by forking, which takes time in proportion to the
 * parent's memory: from a job's process, longer than most git commands then take to run.
 */
import { fork } from 'node:child_process';
import { scrubEnvironment } from './environment.js';
import type { HostEnvironment } from './launcher.js';
import { Questions, type Answer } from './questions.js';
import { runDirectly, type Output, type RunCommand, type ShortCommand } from './short-command.js';

const KILLED = 'The process that starts git for Ralph was killed. Run Ralph again.';

/** `script` is the bundle of spawner-main.ts. The process ends with this one. */
export function startSpawner(script: string, env: HostEnvironment): RunCommand {
  const spawner = fork(script, {
    env: { ...scrubEnvironment(env, [], []), NODE_OPTIONS: '' },
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    // A signal to Ralph's process group must not end it while there is work to save.
    detached: process.platform !== 'win32',
  });
  const questions = new Questions<ShortCommand, Output>((question) => spawner.send(question));
  spawner.on('message', (answer: Answer<Output>) => questions.hear(answer));
  for (const ending of ['error', 'disconnect']) spawner.on(ending, () => questions.fail(KILLED));

  return (command) => (questions.failure === undefined ? questions.ask(command) : runDirectly(command));
}
