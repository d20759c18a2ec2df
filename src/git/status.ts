import { asInput, entriesOf, type Git } from './git.js';

export interface Change {
  path: string;
  /** Not in the head commit. */
  isNew: boolean;
  isSubmodule: boolean;
  unmerged: boolean;
  /** The file differs from the index. */
  unstaged: boolean;
}

export interface Status {
  commit: string;
  branch: string;
  changes: Change[];
  untracked: string[];
  /** A folder that is ignored as a whole is one entry, ending in a slash. */
  ignored: string[];
}

const FIELDS_BEFORE_PATH: Record<string, number> = { '1': 8, u: 10, '?': 1, '!': 1 };

export async function readStatus(git: Git): Promise<Status> {
  // Looking inside a submodule would run git with that repository's config, which a worker may have written.
  const flags = ['--no-renames', '--untracked-files=all', '--ignored=matching', '--ignore-submodules=dirty'];
  const lines = entriesOf(await git.run(['status', '--porcelain=v2', '-z', '--branch', '--no-ahead-behind', ...flags]));
  const header = (name: string) => lines.find((line) => line.startsWith(`# branch.${name} `))?.split(' ')[2] ?? '';
  const status: Status = { commit: header('oid'), branch: header('head'), changes: [], untracked: [], ignored: [] };

  for (const line of lines) {
    const fields = line.split(' ');
    const [kind = '', states = '', submodule = '', modeInHead] = fields;
    const path = fields.slice(FIELDS_BEFORE_PATH[kind]).join(' ');
    if (kind === '?') status.untracked.push(path);
    if (kind === '!') status.ignored.push(path);
    if (kind !== '1' && kind !== 'u') continue;
    status.changes.push({
      path,
      isNew: kind === '1' && modeInHead === '000000',
      isSubmodule: submodule.startsWith('S'),
      unmerged: kind === 'u',
      unstaged: states[1] !== '.',
    });
  }
  return status;
}

/** Unlike `git add`, this never looks inside a submodule. */
export async function stage(git: Git, paths: string[]): Promise<void> {
  if (paths.length > 0)
    await git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], asInput(paths));
}

/** Makes the paths what they are in a commit. One that the commit lacks is removed. */
export async function restorePaths(git: Git, commit: string, paths: string[], where = ['--staged', '--worktree']) {
  if (paths.length === 0) return;
  await git.run(
    ['restore', `--source=${commit}`, ...where, '--pathspec-from-file=-', '--pathspec-file-nul'],
    asInput(paths),
  );
}
