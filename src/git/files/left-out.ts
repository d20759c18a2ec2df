/** Reports the files that a worker left in its tree and that the commit does not hold. */
import { uncommittedNotices } from '../../loop/messages/uncommitted.js';
import type { Committed } from '../../loop/ports/workspace.js';
import type { Uncommitted } from '../../loop/state.js';
import { readable } from '../../process/files/names.js';
import type { Checkout } from '../checkout.js';
import { isMovedSubmodule, type Selection } from '../commit/staging.js';
import { openMerge } from '../conflicts.js';
import type { GitStatus } from '../status.js';
import { sourceFilesAmong } from './ignored-source.js';

const MAX_FOR_A_CAUSE = 100;

export const withCause = (cause: Uncommitted['cause'], paths: Iterable<string>): Uncommitted[] =>
  Array.from(paths, (path) => ({ path, cause })).slice(0, MAX_FOR_A_CAUSE);

/** The edits that were meant for the commit and cannot go into it. */
export function leftOutOf({ exposed, unreadable, tooLarge, fixtures }: Selection): Uncommitted[] {
  return [
    ...withCause('encrypted', exposed),
    ...withCause('unreadable', unreadable),
    ...withCause('no-room', tooLarge),
    ...withCause('dependency', fixtures),
  ];
}

/** Foreign files that the worker edited, nested repositories, and source files that git is told to ignore. */
export async function outsideTheCommit(checkout: Checkout, status: GitStatus): Promise<Uncommitted[]> {
  // Staging a path does not make it the worker's to commit. In a merge, what is staged came from the other side.
  const added = openMerge(checkout) ? [] : status.changes.filter((each) => each.isNew);
  const staged = added
    .filter((each) => !isMovedSubmodule(checkout, each))
    .map(({ path, isSubmodule }) => (isSubmodule ? `${path}/` : path));
  const untracked = [...status.untracked, ...staged];
  const { foreign, repositories, ignored } = checkout.untracked.noteWork({ ...status, untracked });
  return [
    ...withCause('foreign', foreign),
    ...withCause('repository', repositories),
    ...withCause('ignored', await sourceFilesAmong(checkout, ignored)),
  ];
}

/** Warns of each file once, and says which of those that it has warned of are no longer left out. */
export function reportLeftOut(checkout: Checkout, files: Uncommitted[]): Pick<Committed, 'uncommitted' | 'settled'> {
  const { record, log, sanitiser } = checkout;
  const shown = (path: string) => sanitiser.redact(readable(path));
  const asShown = (list: Uncommitted[]) => list.map(({ path, cause }) => ({ path: shown(path), cause }));

  const fresh = files.filter(({ path }) => !record.leftOut.includes(path));
  for (const notice of uncommittedNotices(asShown(fresh))) log.warn(notice);
  if (fresh.length > 0) record.set({ leftOut: [...record.leftOut, ...fresh.map(({ path }) => path)] });

  const settled = record.leftOut.filter((path) => !files.some((file) => file.path === path));
  return { uncommitted: asShown(files), settled: settled.map(shown) };
}
