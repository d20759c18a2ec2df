/** What can be read from a repository's commits. */
import { posix } from 'node:path';
import { entriesOf, type Git } from './git.js';

const MAX_FILE_BYTES = 8 * 1024 * 1024;

export async function resolveCommit(git: Git, name: string): Promise<string | undefined> {
  const { ok, stdout } = await git.attempt([
    'rev-parse',
    '--verify',
    '--quiet',
    '--end-of-options',
    `${name}^{commit}`,
  ]);
  return ok ? stdout.trim() : undefined;
}

export async function isAncestor(git: Git, ancestor: string, commit: string): Promise<boolean> {
  return ancestor === commit || (await git.attempt(['merge-base', '--is-ancestor', ancestor, commit])).ok;
}

/** `path` is from the root. */
export async function fileAt(git: Git, commit: string, path: string): Promise<string | undefined> {
  const { ok, stdout } = await git.attempt(['cat-file', 'blob', `${commit}:${path}`], { maxBytes: MAX_FILE_BYTES });
  return ok ? stdout : undefined;
}

export async function changedPaths(git: Git, from: string, to: string): Promise<string[]> {
  return entriesOf(await git.run(['diff-tree', '-r', '-z', '--name-only', '--ignore-submodules=none', from, to]));
}

/** The files of one commit, by their paths from the root. It starts no process for a file that is not there. */
export interface Files {
  names(folder: string): Promise<string[]>;
  read(path: string): Promise<string | undefined>;
}

export function filesAt(git: Git, commit: string): Files {
  const folders = new Map<string, Promise<Map<string, string>>>();

  async function list(folder: string): Promise<Map<string, string>> {
    const isThere = folder === '.' || (await modesIn(posix.dirname(folder))).has(posix.basename(folder));
    const listing = isThere
      ? await git.attempt(['ls-tree', '-z', `${commit}:${folder === '.' ? '' : folder}`])
      : undefined;
    return new Map(
      entriesOf(listing?.stdout ?? '').map((line) => [line.slice(line.indexOf('\t') + 1), line.slice(0, 6)]),
    );
  }

  function modesIn(given: string): Promise<Map<string, string>> {
    const folder = posix.normalize(`${given}/`).slice(0, -1);
    const modes = folders.get(folder) ?? (folder ? list(folder) : Promise.resolve(new Map<string, string>()));
    folders.set(folder, modes);
    return modes;
  }

  async function read(path: string, linksLeft = 3): Promise<string | undefined> {
    const mode = (await modesIn(posix.dirname(path))).get(posix.basename(path));
    const text = mode && (await fileAt(git, commit, path));
    if (mode !== '120000' || text === undefined) return text;
    // CLAUDE.md is often a link to AGENTS.md.
    return linksLeft > 0 ? read(posix.join(posix.dirname(path), text), linksLeft - 1) : undefined;
  }

  return { names: async (folder) => [...(await modesIn(folder || '.')).keys()], read };
}
