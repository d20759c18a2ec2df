/** Files of the checkout. A worker may have put a link anywhere, and Ralph's own access must not follow it out. */
import { lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { realPath } from '../process/paths.js';

/** Undefined if a folder on the way is a link. */
export function locate(root: string, path: string): string | undefined {
  const file = join(root, path).replace(/[\\/]$/, '');
  let folder = dirname(file);
  while (!statsOf(folder)) folder = dirname(folder);
  return realPath(folder) === folder ? file : undefined;
}

export function statsOf(file: string | undefined): Stats | undefined {
  try {
    return file === undefined ? undefined : lstatSync(file);
  } catch {
    return undefined;
  }
}

export function readInside(root: string, path: string): string | undefined {
  const file = locate(root, path);
  return file && statsOf(file)?.isFile() ? readFileSync(file, 'utf8') : undefined;
}

export function writeInside(root: string, path: string, content: string | Buffer): void {
  const file = locate(root, path);
  if (!file) throw new Error(`Cannot write ${path}: a folder above it is a symbolic link.`);
  const stats = statsOf(file);
  rmSync(file, { recursive: true, force: true });
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content, { flag: 'wx', mode: stats?.isFile() ? stats.mode : undefined });
}

export function removeInside(root: string, path: string): void {
  const file = locate(root, path);
  if (file) rmSync(file, { recursive: true, force: true });
}
