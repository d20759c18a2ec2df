/** Installs bubblewrap and lets it run, on a machine that is thrown away after the job. */
import type { Log } from '../../loop/ports/log.js';
import { clip } from '../../text/shorten.js';
import { scrubEnvironment } from '../environment.js';
import { findProgram } from '../programs.js';
import { runTool } from '../short-command.js';
import type { Unavailable } from './bubblewrap.js';
import type { Sandbox, SandboxContext } from './sandbox.js';

interface Remedy {
  cause: Unavailable['cause'];
  doing: string;
  commands: { words: string[]; timeoutMs: number }[];
}

const MAX_COMPLAINT_CHARS = 500;

/** In this order, since a bubblewrap that was just installed is usually blocked. */
const REMEDIES: Remedy[] = [
  {
    cause: 'missing',
    doing: 'Installing bubblewrap',
    commands: [
      // The update fails whenever one of the image's many sources does, and the install often works all the same.
      { words: ['apt-get', 'update'], timeoutMs: 90_000 },
      // A machine that has just started may still hold the lock for its own updates.
      { words: ['apt-get', 'install', '-y', 'bubblewrap', '-o', 'DPkg::Lock::Timeout=60'], timeoutMs: 180_000 },
    ],
  },
  {
    cause: 'blocked',
    doing: 'Allowing the user namespaces that bubblewrap needs',
    commands: [{ words: ['sysctl', '-w', 'kernel.apparmor_restrict_unprivileged_userns=0'], timeoutMs: 15_000 }],
  },
];

/** `open` tries the sandbox. It decides whether a remedy worked, whatever the remedy's exit code. */
export async function provideBubblewrap(
  open: () => Promise<Sandbox | Unavailable>,
  context: SandboxContext,
  log: Pick<Log, 'say'>,
  stop: AbortSignal | undefined,
): Promise<Sandbox | Unavailable> {
  const sudo = findProgram('sudo', context.programPath);
  const env = { ...scrubEnvironment(context.hostEnv, [], []), PATH: context.programPath };
  const failures: string[] = [];
  let opened = await open();

  for (const { cause, doing, commands } of REMEDIES) {
    if (!('problem' in opened) || opened.cause !== cause) continue;
    if (sudo === undefined) return { ...opened, problem: `${opened.problem}, and there is no sudo to put that right` };

    log.say('ralph', doing);
    for (const { words, timeoutMs } of commands) {
      if (stop?.aborted) return opened;
      const result = await runTool(sudo, ['-n', ...words], env, timeoutMs, '/', stop);
      if (!result.ok) failures.push(`sudo ${words.join(' ')} failed (${clip(result.complaint, MAX_COMPLAINT_CHARS)})`);
    }
    opened = await open();
  }

  if (!('problem' in opened) || failures.length === 0) return opened;
  const fix = `If that was a temporary failure, run the job again. ${opened.fix}`;
  return { ...opened, problem: [opened.problem, ...failures].join(', and '), fix };
}
