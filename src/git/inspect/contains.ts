/** Whether a branch has taken in a commit's work: by a merge, or by a squash, a cherry-pick or a patch. */
import type { Git } from '../git.js';
import { mergeFile } from '../merge-file.js';

/** Each is a mode and an object id, as in `100644 e69de29…`. Both are zeros where there is no file. */
interface FileChange {
  path: string;
  before: string;
  after: string;
}

const RAW_FLAGS = ['-r', '-z', '--raw', '--no-abbrev', '--no-renames', '--ignore-submodules=none'];
/** Of a file's later versions, only so many of the oldest and of the newest are searched for a change. */
const VERSIONS_AT_EACH_END = 5;

/** It goes by content: each file that `commit` changed must have had that change at some time since the two forked. */
export async function containsWork(git: Git, target: string, commit: string): Promise<boolean> {
  const fork = (await git.attempt(['merge-base', target, commit])).stdout.trim();
  if (fork === '') return false;
  if (fork === commit) return true;

  const wanted = changesIn(await git.run(['diff-tree', ...RAW_FLAGS, fork, commit]));
  const input = await git.run(['rev-list', `${fork}..${target}`, '--']);
  const made = changesIn(await git.run(['diff-tree', '--stdin', '-m', '--no-commit-id', ...RAW_FLAGS], { input }));
  for (const change of wanted) {
    const versions = new Set(made.filter(({ path }) => path === change.path).map(({ after }) => after));
    if (!versions.has(change.after) && !(await isAmongOtherEdits(git, change, [...versions]))) return false;
  }
  return true;
}

function changesIn(raw: string): FileChange[] {
  const entries = raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0/g);
  return Array.from(entries, ([, oldMode = '', newMode = '', oldId = '', newId = '', path = '']) => ({
    path,
    before: `${oldMode} ${oldId}`,
    after: `${newMode} ${newId}`,
  }));
}

/** A version has the change if merging the change into it alters nothing. */
async function isAmongOtherEdits(git: Git, { before, after }: FileChange, versions: string[]): Promise<boolean> {
  const isFile = (version: string) => version.startsWith('100');
  const modeOf = (version: string) => version.slice(0, version.indexOf(' '));
  const contentOf = async (version: string) =>
    (await git.read(['cat-file', 'blob', version.slice(version.indexOf(' ') + 1)])).bytes;
  const candidates = versions.filter((version) => modeOf(version) === modeOf(after));
  if (!isFile(before) || !isFile(after) || candidates.length === 0) return false;

  const [ancestor, theirs] = await Promise.all([contentOf(before), contentOf(after)]);
  for (const version of new Set([
    ...candidates.slice(-VERSIONS_AT_EACH_END),
    ...candidates.slice(0, VERSIONS_AT_EACH_END),
  ])) {
    const ours = await contentOf(version);
    const merged = await mergeFile(git, [ours, ancestor, theirs]);
    if (merged.ok && merged.bytes.equals(ours)) return true;
  }
  return false;
}
