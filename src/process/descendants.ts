/** Finds and ends processes. On a system without /proc, the searches find nothing. */
import { readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';

const MAX_SWEEPS = 10;
const MAX_POLLS = 200;
const POLL_MS = 2;

/** Signals a process, or with a negative id its group. False if there is none. */
export function signal(id: number, name: NodeJS.Signals): boolean {
  try {
    return process.kill(id, name);
  } catch {
    return false;
  }
}

export function listProcesses(): number[] {
  try {
    return process.platform === 'linux' ? readdirSync('/proc').map(Number).filter(Number.isInteger) : [];
  } catch {
    return [];
  }
}

/**
 * Kills each process that has `marker` in its environment, which a daemon keeps when it leaves its group and its parent.
 * Those in `older` ran before the launch and are not read, so that most sweeps cost one directory listing.
 */
export async function killMarked(marker: string, older: number[]): Promise<void> {
  const seen = new Set(older);
  // A process may fork between the listing and the kill, or before it can be read.
  for (let sweep = 0; sweep < MAX_SWEEPS; sweep++) {
    const unseen = listProcesses().filter((pid) => !seen.has(pid));
    const suspects = await Promise.all(
      unseen.map(async (pid) => {
        seen.add(pid);
        const environment = await environmentOf(pid);
        if (!environment.includes(marker)) return environment === '';
        signal(pid, 'SIGKILL');
        await untilDead(pid);
        return true;
      }),
    );
    if (!suspects.includes(true)) return;
  }
}

/** Gives up after about half a second, since a process that waits on a dead disk cannot be killed. */
export async function untilDead(pid: number): Promise<void> {
  for (let poll = 0; poll < MAX_POLLS && (await isAlive(pid)); poll++) await sleep(POLL_MS);
}

async function environmentOf(pid: number): Promise<string> {
  const environment = await readProc(pid, 'environ');
  if (environment !== '' || !(await isAlive(pid))) return environment ?? '';
  // A process's environment reads as empty for a moment during an exec.
  await sleep(POLL_MS);
  return (await readProc(pid, 'environ')) ?? '';
}

async function isAlive(pid: number): Promise<boolean> {
  const stat = await readProc(pid, 'stat');
  const isZombie = /\) [ZX] [^)]*$/;
  return stat !== undefined && !isZombie.test(stat);
}

function readProc(pid: number, file: string): Promise<string | undefined> {
  return readFile(`/proc/${pid}/${file}`, 'latin1').catch(() => undefined);
}
