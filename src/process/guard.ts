import { messageOf, UserError } from '../errors.js';
import type { Log } from '../loop/ports/log.js';
import { listed } from '../text/figures.js';
import { restore, snapshot, type Snapshot } from './files/snapshot.js';
import { realPath } from './paths.js';

/** Undoes what a child did to something that is not its to change. */
export interface Guard {
  around<T>(run: () => Promise<T>): Promise<T>;
}

/** Puts files and folders back as they were just before the child. A path that was absent is absent again. */
export function guardFiles(paths: string[], log: Pick<Log, 'warn'>): Guard {
  let latest = new Map<string, Snapshot>();

  return {
    async around(run) {
      // Where a path is a symlink, as a dotfile often is, its target needs guarding too.
      const guarded = new Set(paths.flatMap((path) => [path, realPath(path) ?? path]));
      const before = new Map([...guarded].map((path) => [path, snapshot(path, latest.get(path))]));
      latest = before;
      try {
        return await run();
      } finally {
        putBack(before, log);
      }
    },
  };
}

/** The first guard is the outermost. */
export function combineGuards(...guards: Guard[]): Guard {
  return { around: (run) => guards.reduceRight((inner, guard) => () => guard.around(inner), run)() };
}

function putBack(snapshots: Map<string, Snapshot>, log: Pick<Log, 'warn'>): void {
  const undone: string[] = [];
  const failures: string[] = [];
  for (const [path, before] of snapshots) {
    try {
      undone.push(...restore(path, before));
    } catch (error) {
      failures.push(`${path} (${messageOf(error)})`);
    }
  }

  if (undone.length > 0) log.warn(`Undid changes that an agent or check made to protected files: ${listed(undone)}`);
  if (failures.length > 0) {
    throw new UserError(
      `An agent or check changed protected files that Ralph could not put back: ${listed(failures)}. ` +
        'Inspect and restore them before running again.',
    );
  }
}
