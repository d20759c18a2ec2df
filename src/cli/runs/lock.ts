/** One live run for each name. The owner is a process id, so a suspended run keeps its name and a killed one does not. */
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { lock } from 'proper-lockfile';
import { UserError } from '../../errors.js';
import { commandFor, type RunLocation } from './run-location.js';

/** Holds the run's name until the returned function is called. */
export async function lockRun(location: RunLocation): Promise<() => void> {
  const { run, owner } = location.paths;
  mkdirSync(run, { recursive: true, mode: 0o700 });
  // This lock is held only while the owner is checked, so that of two runs that start together one wins.
  const unlock = await lock(owner, { realpath: false, retries: { retries: 60, factor: 1, minTimeout: 250 } });
  try {
    const pid = liveOwner(location);
    if (pid !== undefined) {
      const fix = `End it with \`${commandFor(location, 'stop')}\`, or choose another --name.`;
      throw new UserError(`A run named ${location.name} is already live (process ${pid}, noted in ${owner}). ${fix}`);
    }
    writeFileSync(owner, `${process.pid}\n`);
  } finally {
    await unlock();
  }
  return () => rmSync(owner, { force: true });
}

export function liveOwner({ paths: { owner } }: RunLocation): number | undefined {
  if (!existsSync(owner)) return undefined;
  const pid = Number(readFileSync(owner, 'utf8'));
  // After a restart of the machine or of a container, the same id belongs to another process.
  const isReused = pid === process.pid || statSync(owner).mtimeMs < Date.now() - uptime() * 1000;
  return pid > 0 && !isReused && isAlive(pid) ? pid : undefined;
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
