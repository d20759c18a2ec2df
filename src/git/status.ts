/** What differs between the head, the index and the files. */
import { removeInside } from './files/access.js';
import { uneditedAmong, type StoredFile } from './files/line-endings.js';
import { asInput, entriesOf, type Git } from './git.js';

export interface StatusEntry {
  path: string;
  /** Not in the head commit. */
  isNew: boolean;
  /** Not in the index. */
  isRemoved: boolean;
  isSubmodule: boolean;
  unmerged: boolean;
  /** The index differs from the head commit. */
  isStaged: boolean;
  /** The file differs from the index. */
  unstaged: boolean;
  /** The blob or submodule commit in the index. */
  object: string | undefined;
  /** The blob in the head commit, if that and the file are ordinary files of the same mode. */
  headBlob: string | undefined;
}

export interface GitStatus {
  commit: string;
  branch: string;
  changes: StatusEntry[];
  /** A nested repository is one entry, ending in a slash. */
  untracked: string[];
  /** A folder that is ignored as a whole is one entry, ending in a slash. */
  ignored: string[];
  /** Files that git calls modified only because it would convert them. Here they count as matching the index. */
  unconverted: StoredFile[];
  /** Folders that git may not look into. */
  unreadable: string[];
}

const FIELDS_BEFORE_PATH: Record<string, number> = { '1': 8, u: 10, '?': 1, '!': 1 };
/** A name may hold a line break, so a match ends only where the next warning starts. */
const UNREADABLE_FOLDER = /(?<=could not open directory ')(?:(?!\nwarning: )[^])*?(?=': Permission denied$)/gm;

export async function readStatus(git: Git): Promise<GitStatus> {
  // Looking inside a submodule would run git with that repository's config, which a worker may have written.
  const flags = ['--no-renames', '--untracked-files=all', '--ignored=matching', '--ignore-submodules=dirty'];
  const { stdout, stderr } = await git.read([
    'status',
    '--porcelain=v2',
    '-z',
    '--branch',
    '--no-ahead-behind',
    ...flags,
  ]);
  const lines = entriesOf(stdout);
  const unreadable = [...new Set(stderr.match(UNREADABLE_FOLDER))];
  const header = (name: string) => lines.find((line) => line.startsWith(`# branch.${name} `))?.split(' ')[2] ?? '';
  const [commit, branch] = [header('oid'), header('head')];
  const status: GitStatus = { commit, branch, changes: [], untracked: [], ignored: [], unconverted: [], unreadable };
  const modified: StoredFile[] = [];

  for (const line of lines) {
    const fields = line.split(' ');
    const [kind = '', states = '', submodule = '', modeInHead, modeInIndex, modeOnDisk, inHead, inIndex = ''] = fields;
    const path = fields.slice(FIELDS_BEFORE_PATH[kind]).join(' ');
    if (kind === '?') status.untracked.push(path);
    if (kind === '!') status.ignored.push(path);
    if (kind !== '1' && kind !== 'u') continue;

    const unmerged = kind === 'u';
    const isRemoved = !unmerged && states.startsWith('D');
    const isFile = !unmerged && modeOnDisk?.startsWith('100');
    if (isFile && states.endsWith('M') && modeInIndex === modeOnDisk) modified.push({ path, blob: inIndex });
    status.changes.push({
      path,
      isNew: !unmerged && modeInHead === '000000',
      isRemoved,
      isSubmodule: submodule.startsWith('S'),
      unmerged,
      isStaged: !states.startsWith('.'),
      unstaged: !states.endsWith('.'),
      object: unmerged || isRemoved ? undefined : inIndex,
      headBlob: isFile && modeInHead === modeOnDisk ? inHead : undefined,
    });
  }

  const unedited = await uneditedAmong(git, modified);
  status.unconverted = modified.filter(({ path }) => unedited.has(path));
  status.changes = status.changes
    .filter((each) => each.isStaged || !unedited.has(each.path))
    .map((each) => (unedited.has(each.path) ? { ...each, unstaged: false } : each));
  return status;
}

/** Whether HEAD is on a branch with no commit yet, for which git gives `(initial)` in place of an id. */
export function isUnborn({ commit }: GitStatus): boolean {
  return commit.startsWith('(');
}

/**
 * Git refuses to merge into a file that looks modified, but not into one that is missing. So the unconverted files are
 * removed while `merge` runs, and those that it has not written come back from the index.
 */
export async function withoutUnconverted<Result>(git: Git, merge: () => Promise<Result>): Promise<Result> {
  const paths = (await readStatus(git)).unconverted.map(({ path }) => path);
  if (paths.length === 0) return merge();
  const root = (await git.run(['rev-parse', '--show-toplevel'])).replace(/\n$/, '');
  for (const path of paths) removeInside(root, path);
  try {
    return await merge();
  } finally {
    const missing = new Set(
      entriesOf(await git.run(['diff-files', '-z', '--name-only', '--diff-filter=D', '--ignore-submodules'])),
    );
    await git.run(['checkout-index', '-z', '--stdin'], asInput(paths.filter((path) => missing.has(path))));
  }
}
