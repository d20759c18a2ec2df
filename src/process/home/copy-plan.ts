/** Decides how children get each thing in one of the job's folders: as a throwaway copy, read-only, or not at all. */
import { lstatSync } from 'node:fs';
import { join, sep } from 'node:path';
import { originalAt, type Original } from '../files/copy.js';
import { entriesIn, isFolder, isInside, realPath } from '../paths.js';

export type FolderPlan = Extract<Original, { entries: unknown }>;

export interface Size {
  bytes: number;
  files: number;
}

export interface CopyRules {
  /** Hidden, or given in another way. */
  leftOut: string[];
  /** Folders that many tools share, whose contents are each decided by themselves. */
  opened: string[];
  /** Whatever holds one of these is never copied: the checkout, for one. */
  uncopied: string[];
  /** How much may still be copied. `planCopy` lowers it. */
  budget: Size;
  /** Whether a path may use the whole budget, and not only `LARGEST_COPY`. */
  mayBeLarge?: (path: string) => boolean;
  /** The copy is shown at the folder's own path. Otherwise what is not copied needs a link. */
  isInPlace: boolean;
}

const LARGEST_COPY: Size = { bytes: 256 * 1024 * 1024, files: 10_000 };

export function planCopy(top: string, rules: CopyRules): { folder: FolderPlan; uncopied: string[] } {
  const uncopied: string[] = [];
  const holdsAny = (path: string, others: string[]) => others.some((other) => isInside(other, path));

  function open(path: string, describe: (path: string) => Original | undefined): FolderPlan {
    const entries = entriesIn(path).flatMap(({ name }) => {
      const original = rules.leftOut.includes(join(path, name)) ? undefined : describe(join(path, name));
      return original ? [[name, original] as const] : [];
    });
    return { entries: new Map(entries) };
  }

  function decide(path: string): Original | undefined {
    const isUncopied = holdsAny(path, rules.uncopied);
    if (!isUncopied && holdsAny(path, rules.opened) && isFolder(path)) return open(path, decide);
    const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    if (isLink) return rules.isInPlace ? originalAt(path) : { link: realPath(path) ?? path };
    if (!isUncopied && takeFromBudget(path, rules.budget, rules.mayBeLarge?.(path) ? undefined : LARGEST_COPY)) {
      return whole(path);
    }

    uncopied.push(path);
    return rules.isInPlace ? undefined : { link: path };
  }

  function whole(path: string): Original {
    return holdsAny(path, rules.leftOut) ? open(path, whole) : originalAt(path);
  }

  return { folder: open(top, decide), uncopied };
}

/** Takes the size of `path` from the budget, unless it is more than that or than `limit`. */
export function takeFromBudget(path: string, budget: Size, limit = budget): boolean {
  const size: Size = { bytes: 0, files: 0 };
  const pending = [path];
  for (const each of pending) {
    const stats = lstatSync(each, { throwIfNoEntry: false });
    size.bytes += stats?.size ?? 0;
    size.files += 1;
    if (size.bytes > Math.min(limit.bytes, budget.bytes) || pending.length > Math.min(limit.files, budget.files)) {
      return false;
    }
    if (stats?.isDirectory()) for (const { name } of entriesIn(each)) pending.push(join(each, name));
  }
  budget.bytes -= size.bytes;
  budget.files -= size.files;
  return true;
}

/** Adds something at a relative path, unless a part of that path is there as anything but an opened folder. */
export function addToPlan(folder: FolderPlan, path: string, original: Original): void {
  const [first = '', ...rest] = path.split(sep);
  if (rest.length === 0) return void folder.entries.set(first, original);

  const next = folder.entries.get(first) ?? { entries: new Map() };
  folder.entries.set(first, next);
  if ('entries' in next) addToPlan(next, rest.join(sep), original);
}
