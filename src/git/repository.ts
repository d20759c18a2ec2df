/** A checkout, and what can be read from its commits. */
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, posix, resolve } from 'node:path';
import { UserError } from '../config/user-error.js';
import type { Tree } from '../loop/ports/checks.js';
import { pickVariables } from '../process/environment.js';
import type { HostEnvironment } from '../process/launcher.js';
import { pathVariable, findProgram, trustedPath } from '../process/programs.js';
import { runDirectly } from '../process/short-command.js';
import { createGit, entriesOf, type Git } from './git.js';

const MAX_FILE_BYTES = 8 * 1024 * 1024;

/** Ralph's own credentials, and whatever would point git at another repository. */
const NOT_FOR_GIT = /^(INPUT_|STATE_|ACTIONS_|GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|PREFIX|CONFIG_PARAMETERS)$)/;

export interface Repository extends Tree {
  git: Git;
  /** From the root to `cwd`, with a final slash unless it is empty. */
  prefix: string;
  /** This worktree's own git directory, and the one that all worktrees share. */
  gitDir: string;
  commonDir: string;
}

/** Undefined if the folder is not in a git repository. */
export async function openRepository(
  folder: string,
  env: HostEnvironment,
  runCommand = runDirectly,
): Promise<Repository | undefined> {
  if (!existsSync(folder)) return undefined;
  const cwd = realpathSync.native(folder);
  const top = enclosingCheckout(cwd);
  if (!top) return undefined;

  const path = trustedPath(env, [top]);
  const file = findProgram('git', path);
  if (!file) throw new UserError('git is not on PATH. Install git 2.31 or newer.');
  const variables = { ...pickVariables(env, (name) => !NOT_FOR_GIT.test(name)), [pathVariable(env)]: path };
  const git = createGit({ file, runCommand }, { cwd, env: variables });

  const facts = await git.run([
    'rev-parse',
    '--show-toplevel',
    '--absolute-git-dir',
    '--git-common-dir',
    '--show-prefix',
  ]);
  const [root = '', gitDir = '', commonDir = '', prefix = ''] = facts.split('\n');
  return {
    root: resolve(root),
    cwd,
    prefix,
    gitDir: resolve(gitDir),
    commonDir: resolve(cwd, commonDir),
    git: pinnedTo(git, resolve(root), gitDir),
  };
}

/** Git is told where the repository is, so that a child cannot lead it elsewhere by rewriting a `.git` file. */
export function pinnedTo(git: Git, root: string, gitDir: string): Git {
  return git.with({ cwd: root, env: { GIT_DIR: gitDir, GIT_WORK_TREE: root } });
}

function enclosingCheckout(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : enclosingCheckout(dirname(folder));
}

/** A path from the working directory, as git names it. */
export function pathIn({ prefix }: Pick<Repository, 'prefix'>, path: string): string {
  return posix.normalize(prefix + path.replaceAll('\\', '/'));
}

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
