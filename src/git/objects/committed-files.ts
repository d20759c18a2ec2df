/** Reads files from a commit, without checking it out. */
import { posix } from 'node:path';
import { UserError } from '../../errors.js';
import { decodeText } from '../../text/decode.js';
import type { Git } from '../git.js';

const MEGABYTE = 1024 * 1024;
export const LINK_MODE = '120000';

export interface ReadOptions {
  maxMegabytes?: number;
  /** Through the checkout's filters, which may decrypt it. */
  filtered?: boolean;
}

/** For a file that Ralph only searches or shows. A byte that is not UTF-8 becomes the replacement character. */
export async function fileAt(
  git: Git,
  commit: string,
  path: string,
  options?: ReadOptions,
): Promise<string | undefined> {
  return (await bytesAt(git, commit, path, options))?.toString();
}

/** For a plan or settings, which must be UTF-8. */
export async function exactTextAt(git: Git, commit: string, path: string): Promise<string | undefined> {
  const bytes = await bytesAt(git, commit, path);
  return bytes && decodeText(bytes, path);
}

/** `path` is from the root. Undefined only if the commit has no such file: one that cannot be read is an error. */
async function bytesAt(git: Git, commit: string, path: string, options?: ReadOptions): Promise<Buffer | undefined> {
  if (/^(\/|\.\.(\/|$))/.test(path)) return undefined;
  const { ok, bytes, stderr } = await catFile(git, `${commit}:${path}`, path, options);
  if (ok) return bytes;

  const entries = await listTree(git, [commit, '--', path], path);
  if (entries.get(path)?.type === 'blob') throw unreadable(path, stderr);
  return undefined;
}

async function catFile(git: Git, object: string, path: string, { maxMegabytes = 32, filtered }: ReadOptions = {}) {
  const args = ['cat-file', filtered ? '--filters' : 'blob', object];
  const result = await git.attempt(args, { maxBytes: maxMegabytes * MEGABYTE });
  if (!result.cut) return result;
  throw new UserError(`${path} is over ${maxMegabytes} MB, which is more than Ralph reads. Make it smaller.`);
}

type Entries = Map<string, { mode: string; type: string; id: string }>;

/** `path` is what an error names. */
export async function listTree(git: Git, args: string[], path: string): Promise<Entries> {
  const { ok, stdout, stderr } = await git.attempt(['ls-tree', '-z', '--full-tree', ...args]);
  if (!ok) throw unreadable(path, stderr);
  const entries = stdout.matchAll(/(\d+) (\w+) (\w+)\t([^\0]*)\0/g);
  return new Map(Array.from(entries, ([, mode = '', type = '', id = '', name = '']) => [name, { mode, type, id }]));
}

function unreadable(path: string, stderr: string): UserError {
  const fix = 'A partial clone fetches files as they are needed: run Ralph again once its remote can be read.';
  return new UserError(`git could not read ${path}. ${fix}\n${stderr.trim()}`);
}

/** The files of one commit, by their paths from the root. It starts no process for a file that is not there. */
export interface Files {
  commit: string;
  names(folder: string): Promise<string[]>;
  /** As `fileAt` reads it. */
  read(path: string): Promise<string | undefined>;
  /** As `exactTextAt` reads it. */
  readExact(path: string): Promise<string | undefined>;
}

/** It asks for objects by their ids, since a name that is not UTF-8 cannot be given as an argument. */
export function filesAt(git: Git, commit: string): Files {
  const folders = new Map<string, Promise<Entries>>();

  async function list(folder: string): Promise<Entries> {
    const entry = folder === '.' ? { type: 'tree', id: commit } : folder && (await entryAt(folder));
    return entry && entry.type === 'tree' ? listTree(git, [entry.id], `the folder ${folder}`) : new Map();
  }

  function entriesIn(given: string): Promise<Entries> {
    const folder = posix.normalize(`${given}/`).slice(0, -1);
    const entries = folders.get(folder) ?? list(folder);
    folders.set(folder, entries);
    return entries;
  }

  const entryAt = async (path: string) => (await entriesIn(posix.dirname(path))).get(posix.basename(path));

  async function bytesOf(path: string, linksLeft = 3): Promise<Buffer | undefined> {
    const entry = await entryAt(path);
    if (entry?.type !== 'blob') return undefined;
    const { ok, bytes, stderr } = await catFile(git, entry.id, path);
    if (!ok) throw unreadable(path, stderr);
    if (entry.mode !== LINK_MODE) return bytes;
    // CLAUDE.md is often a link to AGENTS.md.
    return linksLeft > 0 ? bytesOf(posix.join(posix.dirname(path), bytes.toString()), linksLeft - 1) : undefined;
  }

  return {
    commit,
    names: async (folder) => [...(await entriesIn(folder || '.')).keys()],
    read: async (path) => (await bytesOf(path))?.toString(),
    async readExact(path) {
      const bytes = await bytesOf(path);
      return bytes && decodeText(bytes, path);
    },
  };
}
