/** The scratchpad is a file in the checkout only while a hat runs. An agent can write there, so no link is followed. */
import {
  closeSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';

const MAX_READ_BYTES = 1_000_000;

export interface Scratchpad {
  /** The end of the file. Undefined if it is gone, or is no longer a file. */
  read(): string | undefined;
  /** Leaves the checkout as it was. */
  remove(): void;
}

/** `path` is from `cwd`, and inside it. Without `stored`, a file that the repository has there is the start. */
export function placeScratchpad(cwd: string, path: string, stored: string | undefined): Scratchpad {
  const file = join(cwd, path);
  const segments = path.split('/');
  const folders = segments.slice(0, -1).map((_, index) => join(cwd, ...segments.slice(0, index + 1)));
  const statsOf = (each: string) => lstatSync(each, { throwIfNoEntry: false });
  const isReachable = () => folders.every((folder) => statsOf(folder)?.isDirectory() ?? true);
  if (!isReachable() || statsOf(file)?.isFile() === false) {
    throw new Error(`${path} is not a plain file in plain folders. Name another path in core.scratchpad.`);
  }

  const stats = statsOf(file);
  if (stats && stats.size > MAX_READ_BYTES) throw new Error(`${path} has over ${MAX_READ_BYTES} bytes. Shorten it.`);
  const original = stats && { content: readEnd(file, stats.size), mode: stats.mode };
  const made = folders.filter((folder) => !statsOf(folder));

  function replace(content: string | Buffer, mode?: number): void {
    rmSync(file, { recursive: true, force: true });
    mkdirSync(folders.at(-1) ?? cwd, { recursive: true });
    writeFileSync(file, content, { flag: 'wx', mode });
  }

  replace(stored ?? original?.content ?? '');
  return {
    read() {
      if (!isReachable()) return undefined;
      const now = statsOf(file);
      return now?.isFile() ? readEnd(file, now.size).toString() : undefined;
    },
    remove() {
      if (!isReachable()) return;
      if (original) replace(original.content, original.mode);
      else rmSync(file, { recursive: true, force: true });
      for (const folder of made.toReversed()) {
        if (statsOf(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
      }
    },
  };
}

function readEnd(file: string, size: number): Buffer {
  const buffer = Buffer.alloc(Math.min(size, MAX_READ_BYTES));
  const descriptor = openSync(file, 'r');
  try {
    return buffer.subarray(0, readSync(descriptor, buffer, 0, buffer.length, size - buffer.length));
  } finally {
    closeSync(descriptor);
  }
}
