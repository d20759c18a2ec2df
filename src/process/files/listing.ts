/** Lists a folder by its names alone, so that what a child adds to it can be removed again. */
import * as fs from 'node:fs';
import { additionsTo, below, statsAt } from './entries.js';
import { decodeNames, encodeNames } from './names.js';
import { tryRemove } from './remove.js';

/** A folder and the names in it. A subfolder's name maps to its listing, and a file's to undefined. */
export interface Listing {
  ino: number;
  mode: number;
  entries: Map<string, Listing | undefined>;
}

/** What a folder holds, by name alone. `skipped` are names at the top. */
export function listingOf(path: string, skipped: string[] = []): Listing {
  const stats = fs.lstatSync(encodeNames(path));
  const all = isListable(stats) ? fs.readdirSync(encodeNames(path), { encoding: 'buffer', withFileTypes: true }) : [];
  const entries: Listing['entries'] = new Map();
  for (const entry of all) {
    const name = decodeNames(entry.name);
    if (!skipped.includes(name)) entries.set(name, entry.isDirectory() ? listingOf(below(path, name)) : undefined);
  }
  return { ino: stats.ino, mode: stats.mode, entries };
}

/**
 * Removes what has been added since the listing, which was made at `since` by the file system's clock. False if
 * anything else has changed, which it cannot undo.
 */
export function undoAdditions(path: string, before: Listing, since: number, skipped: string[] = []): boolean {
  const stats = statsAt(path);
  if (stats?.ino !== before.ino || stats.mode !== before.mode) return false;

  if (isListable(stats) && !additionsTo(path, before.entries, skipped).every(tryRemove)) return false;
  return [...before.entries].every(([name, folder]) =>
    folder
      ? undoAdditions(below(path, name), folder, since)
      : (statsAt(below(path, name))?.ctimeMs ?? Infinity) <= since,
  );
}

function isListable({ mode, uid }: fs.Stats): boolean {
  const needed = uid === (process.getuid?.() ?? uid) ? 0o500 : 0o005;
  return (mode & needed) === needed;
}
