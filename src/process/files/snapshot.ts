/** A copy in memory of a file or folder. Synchronous, because a few dozen `lstat` calls cost less than their promises. */
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';

export type Snapshot =
  | { kind: 'absent' }
  /** A device such as /dev/null, or something that Ralph may not read. */
  | { kind: 'opaque' }
  | { kind: 'link'; target: string }
  | { kind: 'folder'; mode: number; entries: Map<string, Snapshot> }
  | FileSnapshot;

interface FileSnapshot {
  kind: 'file';
  mode: number;
  content: Buffer;
  /** While the file has this stamp it has this content. */
  stamp: string | undefined;
}

// File times are coarse, so a file that changed this recently could change again and keep its stamp.
const SETTLING_MS = 2000;

const modeOf = (stats: fs.BigIntStats) => Number(stats.mode) & 0o7777;
// The stamp uses ctime, since a child can set mtime to anything.
const stampOf = (stats: fs.BigIntStats) => [stats.ino, stats.size, stats.ctimeNs].join();

/** Reads only the files that have changed since `previous`. */
export function snapshot(path: string, previous?: Snapshot): Snapshot {
  const stats = lstat(path);
  if (!stats) return { kind: 'absent' };
  if (stats.isSymbolicLink()) return { kind: 'link', target: fs.readlinkSync(path) };
  if (previous?.kind === 'file' && previous.stamp === stampOf(stats)) return previous;
  if (!(stats.isFile() || stats.isDirectory()) || !isReadable(path)) return { kind: 'opaque' };

  if (stats.isDirectory()) {
    const known = previous?.kind === 'folder' ? previous.entries : undefined;
    const entries = fs.readdirSync(path).map((name) => [name, snapshot(join(path, name), known?.get(name))] as const);
    return { kind: 'folder', mode: modeOf(stats), entries: new Map(entries) };
  }
  const stamp = Date.now() - Number(stats.ctimeMs) > SETTLING_MS ? stampOf(stats) : undefined;
  return { kind: 'file', mode: modeOf(stats), content: fs.readFileSync(path), stamp };
}

/** Makes `path` match its snapshot, and gives the paths that did not. */
export function restore(path: string, before: Snapshot): string[] {
  const stats = lstat(path);
  if (before.kind === 'folder' && stats?.isDirectory()) {
    const modeChanged = modeOf(stats) !== before.mode;
    if (modeChanged) fs.chmodSync(path, before.mode);
    const names = new Set([...before.entries.keys(), ...fs.readdirSync(path)]);
    const inside = [...names].flatMap((name) =>
      restore(join(path, name), before.entries.get(name) ?? { kind: 'absent' }),
    );
    return modeChanged ? [path, ...inside] : inside;
  }
  if (matches(path, stats, before)) return [];

  // Removed rather than overwritten, since a write would go through whatever link is there now.
  if (stats) fs.rmSync(path, { recursive: true, force: true });
  create(path, before);
  return [path];
}

function matches(path: string, stats: fs.BigIntStats | undefined, before: Snapshot): boolean {
  switch (before.kind) {
    case 'absent':
      return stats === undefined;
    case 'opaque':
      return true;
    case 'link':
      return stats?.isSymbolicLink() === true && fs.readlinkSync(path) === before.target;
    case 'folder':
      return false;
    case 'file':
      if (!stats?.isFile() || modeOf(stats) !== before.mode || Number(stats.size) !== before.content.length) {
        return false;
      }
      return stampOf(stats) === before.stamp || fs.readFileSync(path).equals(before.content);
  }
}

function create(path: string, from: Snapshot): void {
  if (from.kind === 'absent' || from.kind === 'opaque') return;
  fs.mkdirSync(dirname(path), { recursive: true });
  if (from.kind === 'link') {
    fs.symlinkSync(from.target, path);
    return;
  }
  if (from.kind === 'file') {
    fs.writeFileSync(path, from.content, { flag: 'wx', mode: from.mode });
  } else {
    fs.mkdirSync(path);
    for (const [name, entry] of from.entries) create(join(path, name), entry);
  }
  // The umask may have taken bits away.
  fs.chmodSync(path, from.mode);
}

function lstat(path: string): fs.BigIntStats | undefined {
  try {
    return fs.lstatSync(path, { bigint: true, throwIfNoEntry: false });
  } catch {
    // Below a file or a closed folder: as absent to git and the runner as it is to Ralph.
    return undefined;
  }
}

function isReadable(path: string): boolean {
  try {
    fs.accessSync(path, fs.constants.R_OK);
    return true;
  } catch {
    return false;
  }
}
