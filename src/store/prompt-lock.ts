/** Keeps the file that holds the request read-only while agents run. */
import { chmodSync, lstatSync } from 'node:fs';
import { messageOf } from '../errors.js';
import type { Log } from '../loop/ports/log.js';
import type { PromptPermissions } from '../loop/state.js';
import { guardFiles, type Guard } from '../process/guard.js';

export interface PromptLock {
  /** Best effort: a failure is a warning, and the file is restored afterwards all the same. */
  lock(): PromptPermissions;
  /** Unconditional, since a run that was killed may have left the file locked. */
  restore(): PromptPermissions;
  /** A mode stops neither root nor an agent that calls chmod, so each child's change is undone as well. */
  guard: Guard;
}

export function promptLock(files: string[], log: Pick<Log, 'warn'>): PromptLock {
  const contentGuard = guardFiles(files, log);

  function setModes(verb: string, change: (mode: number) => number): string | null {
    const failures = files.flatMap((file) => {
      try {
        const stats = lstatSync(file, { throwIfNoEntry: false });
        if (stats?.isFile() && change(stats.mode) !== stats.mode) chmodSync(file, change(stats.mode));
        return [];
      } catch (error) {
        return `Could not ${verb} ${file}: ${messageOf(error)}`;
      }
    });
    return failures.join('\n') || null;
  }

  const lock = () => setModes('lock', (mode) => mode & ~0o222);
  function warned(warning: string | null): string | null {
    if (warning) log.warn(warning);
    return warning;
  }

  return {
    lock() {
      const lastWarning = warned(lock());
      return { locked: lastWarning === null, restoreNeeded: true, restored: false, lastWarning };
    },
    restore() {
      const lastWarning = warned(setModes('unlock', (mode) => mode | 0o200));
      return { locked: false, restoreNeeded: lastWarning !== null, restored: lastWarning === null, lastWarning };
    },
    guard: {
      around(run) {
        // Ralph or git may have written the file anew since the run began.
        lock();
        return contentGuard.around(run);
      },
    },
  };
}
