/** Copies of large folders that are cheap to put back: only what has changed since is copied again. */
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { hasCode } from '../../errors.js';
import { additionsTo, below, namesIn, statsAt } from './entries.js';
import { encodeNames } from './names.js';
import { remove } from './remove.js';

/** What a copy is made from: something on disk, a file's text, a symlink's target, or a folder of these. */
export type Original = OnDisk | { text: string } | { link: string } | { entries: Map<string, Original> };

interface OnDisk {
  path: string;
  /**
   * pnpm, uv and bun link installed files to their caches, so an edit to one would reach the other. With this, such a
   * file goes to the target, and the copy stays in its place.
   */
  detach?: boolean;
  /** Leaves out what it picks, at any depth. */
  isLeftOut?: (stats: fs.Stats) => boolean;
}

/** Identifies the state of a file or folder by its metadata, so that a change shows without reading it. */
export type Stamp = string | FolderStamp;

interface FolderStamp {
  mode: number;
  entries: Map<string, Stamp>;
}

// The stamp includes ctime, since a program can set mtime to anything.
const stampOfFile = ({ ino, size, mtimeMs, ctimeMs }: fs.Stats) =>
  `${ino} ${size} ${Math.trunc(mtimeMs)} ${Math.trunc(ctimeMs * 1000)}`;

/** Gives undefined for what is gone, or may not be read: a child could not have read that either. */
export async function copy(original: Original, target: string): Promise<Stamp | undefined> {
  try {
    if ('entries' in original) return await copyFolder(original, [...original.entries.keys()], target);
    if ('text' in original) fs.writeFileSync(encodeNames(target), original.text);
    else if ('link' in original) fs.symlinkSync(original.link, encodeNames(target), 'junction');
    else {
      const stats = fs.lstatSync(encodeNames(original.path));
      if (original.isLeftOut?.(stats)) return undefined;
      if (stats.isDirectory()) return await copyFolder(original, namesIn(original.path), target, stats);
      const [source, destination] = [encodeNames(original.path), encodeNames(target)];
      if (original.detach && stats.nlink > 1 && tryRename(source, destination)) copyFile(destination, stats, source);
      else copyFile(source, stats, destination);
    }
    return stampOfFile(fs.lstatSync(encodeNames(target)));
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'EACCES', 'EPERM', 'EXDEV')) return undefined;
    throw error;
  }
}

async function copyFolder(original: Original, names: string[], target: string, stats?: fs.Stats): Promise<Stamp> {
  // Signals and timers get their turn between folders.
  await setImmediate();
  // A folder must be writable to be filled, and to be moved.
  fs.mkdirSync(encodeNames(target), { mode: (stats?.mode ?? 0o755) | 0o700 });
  const entries = new Map<string, Stamp>();
  for (const name of names) {
    const stamp = await copy(partOf(original, name), below(target, name));
    if (stamp) entries.set(name, stamp);
  }
  if (stats) keepTimes(stats, encodeNames(target));
  return { mode: fs.lstatSync(encodeNames(target)).mode, entries };
}

function copyFile(source: Buffer, stats: fs.Stats, target: Buffer): void {
  if (stats.isSymbolicLink()) return fs.symlinkSync(fs.readlinkSync(source, 'buffer'), target);
  // A socket or pipe cannot be copied, but a second name leads to whoever listens on it.
  if (!stats.isFile()) return fs.linkSync(source, target);

  // Without EXCL the new file is truncated first, on which ext4 writes it to disk at once: several times slower.
  fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL);
  keepTimes(stats, target);
}

/** Build tools tell by these times what is out of date. */
function keepTimes({ atimeMs, mtimeMs }: fs.Stats, target: Buffer): void {
  fs.utimesSync(target, atimeMs / 1000, mtimeMs / 1000);
}

function tryRename(source: Buffer, target: Buffer): boolean {
  try {
    fs.renameSync(source, target);
    return true;
  } catch {
    return false;
  }
}

function partOf(original: Original, name: string): Original {
  if ('path' in original) return { ...original, path: below(original.path, name) };
  const part = 'entries' in original ? original.entries.get(name) : undefined;
  if (!part) throw new Error(`The original of a copy has lost ${name}.`);
  return part;
}

/** Makes `target` a copy of `original` again. `before` is what this last gave for the two. */
export async function reset(original: Original, target: string, before?: Stamp): Promise<Stamp | undefined> {
  try {
    return await resetChanged(original, target, before);
  } catch (error) {
    if (!hasCode(error, 'EACCES', 'EPERM')) throw error;
    // It holds another user's files, which can be renamed with the whole and not removed.
    fs.renameSync(encodeNames(target), encodeNames(`${target}-${randomUUID()}`));
    return copy(original, target);
  }
}

async function resetChanged(original: Original, target: string, before?: Stamp): Promise<Stamp | undefined> {
  const stats = statsAt(target);
  if (typeof before !== 'object' || stats?.mode !== before.mode) {
    remove(target);
    return copy(original, target);
  }

  additionsTo(target, before.entries).forEach(remove);
  for (const [name, entry] of before.entries) {
    if (isAsStamped(below(target, name), entry)) continue;
    const stamp = await resetChanged(partOf(original, name), below(target, name), entry);
    if (stamp) before.entries.set(name, stamp);
  }
  return before;
}

/** False for a folder, which has to be looked into. */
function isAsStamped(path: string, stamp: Stamp): boolean {
  const stats = typeof stamp === 'string' ? statsAt(path) : undefined;
  return stats !== undefined && stampOfFile(stats) === stamp;
}

export const originalAt = (path: string): Original => ({ path });
