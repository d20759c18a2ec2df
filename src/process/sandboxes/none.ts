import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { killMarked, listProcesses, signal } from '../descendants.js';
import type { Environment, Launch } from '../launcher.js';
import { runTool } from '../short-command.js';
import { argvOf, environmentOf } from './command.js';
import type { Child, Sandbox, SandboxContext } from './sandbox.js';

const TASKKILL_MS = 1000;

export function noSandbox(context: SandboxContext, shell: string): Sandbox {
  return {
    name: 'none',
    start: (launch, { env }) =>
      process.platform === 'win32' ? startOnWindows(launch, env, context) : startInGroup(launch, env, shell),
  };
}

function startInGroup(launch: Launch, env: Environment, shell: string): Child {
  // The id is in the variable's name, so that a Ralph started by a check keeps this marker beside its own.
  const marker = `RALPH_LAUNCH_${randomUUID().replaceAll('-', '')}`;
  const older = listProcesses();
  const [file, ...args] = argvOf(launch, shell);
  const child = spawn(file, args, {
    cwd: launch.tree.cwd,
    env: { ...environmentOf(launch, env), [marker]: '1' },
    detached: true,
  });
  const signalGroup = (name: NodeJS.Signals) => child.pid !== undefined && signal(-child.pid, name);

  return {
    process: child,
    interrupt: () => signalGroup('SIGINT'),
    async end() {
      signalGroup('SIGKILL');
      await killMarked(marker, older);
    },
  };
}

/** Windows has no SIGINT to send and no process groups. `taskkill` finds descendants only while their parent lives. */
function startOnWindows(launch: Launch, env: Environment, { hostEnv }: SandboxContext): Child {
  const { command } = launch;
  const options = { cwd: launch.tree.cwd, env: environmentOf(launch, env), windowsHide: true };
  const child =
    'shell' in command ? spawn(command.shell, { ...options, shell: true }) : spawn(command.file, command.args, options);
  const taskkill = join(hostEnv.SystemRoot ?? 'C:\\Windows', 'System32', 'taskkill.exe');

  async function end() {
    if (child.pid === undefined || child.exitCode !== null) return;
    await runTool(taskkill, ['/pid', String(child.pid), '/t', '/f'], hostEnv, TASKKILL_MS);
    child.kill();
  }
  return { process: child, interrupt: () => void end(), end };
}
