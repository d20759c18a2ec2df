/** Whether a branch has taken in a commit's work: by a merge, or by a squash, a cherry-pick or a patch. */
import type { Git } from '../git.js';
import { mergeFile } from '../merge-file.js';
import { listTree } from '../objects/committed-files.js';

/** Each is a mode and an object id, as in `100644 e69de29…`. Both are zeros where there is no file. */
interface FileChange {
  path: string;
  before: string;
  after: string;
}

const RAW_FLAGS = ['-r', '-z', '--raw', '--no-abbrev', '--no-renames', '--ignore-submodules=none'];
/** Of a file's later versions, only so many of the oldest and of the newest are searched for a change. */
const VERSIONS_AT_EACH_END = 5;

/** A file's last version on a branch, and those that came before it, from the fork on. */
interface FileHistory {
  last: string;
  earlier: string[];
}

/**
 * It goes by content: each file that the branch touched must have had the branch's last version at some time since the
 * two forked, alone or among other edits. A target that took only an earlier version lacks the commits that mended it.
 */
export async function containsWork(git: Git, target: string, commit: string): Promise<boolean> {
  const fork = (await git.attempt(['merge-base', target, commit])).stdout.trim();
  if (fork === '') return false;
  if (fork === commit) return true;

  const net = changesIn(await git.run(['diff-tree', ...RAW_FLAGS, fork, commit]));
  const steps = await changesOfCommits(git, ['--no-merges', `${fork}..${commit}`]);
  const made = await changesOfCommits(git, [`${fork}..${target}`]);
  for (const path of new Set([...net, ...steps].map((change) => change.path))) {
    const versionsIn = (changes: FileChange[]) =>
      changes.filter((each) => each.path === path).map(({ after }) => after);
    const netChange = net.find((change) => change.path === path);
    const versions = versionsIn(made);
    if (!netChange && versions.length === 0) continue;

    const last = netChange?.after ?? (await versionAt(git, commit, path));
    const earlier = [...new Set([netChange?.before ?? last, ...versionsIn(steps)])].filter((each) => each !== last);
    if (!versions.includes(last) && !(await isAmongOtherEdits(git, { last, earlier }, versions))) return false;
  }
  return true;
}

/** The newest first. */
async function changesOfCommits(git: Git, range: string[]): Promise<FileChange[]> {
  const input = await git.run(['rev-list', ...range, '--']);
  return changesIn(await git.run(['diff-tree', '--stdin', '-m', '--no-commit-id', ...RAW_FLAGS], { input }));
}

async function versionAt(git: Git, commit: string, path: string): Promise<string> {
  const entries = await listTree(git, [commit, '--', path], path);
  const { mode = '000000', id = '0'.repeat(commit.length) } = entries.get(path) ?? {};
  return `${mode} ${id}`;
}

function changesIn(raw: string): FileChange[] {
  const entries = raw.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0/g);
  return Array.from(entries, ([, oldMode = '', newMode = '', oldId = '', newId = '', path = '']) => ({
    path,
    before: `${oldMode} ${oldId}`,
    after: `${newMode} ${newId}`,
  }));
}

/** A version has the branch's last one if merging the step to it from each earlier one alters nothing. */
async function isAmongOtherEdits(git: Git, { last, earlier }: FileHistory, versions: string[]): Promise<boolean> {
  const isFile = (version: string) => version.startsWith('100');
  const modeOf = (version: string) => version.slice(0, version.indexOf(' '));
  const contentOf = async (version: string) =>
    (await git.read(['cat-file', 'blob', version.slice(version.indexOf(' ') + 1)])).bytes;
  const candidates = [...new Set(versions)].filter((version) => modeOf(version) === modeOf(last));
  if (![last, ...earlier].every(isFile) || candidates.length === 0) return false;

  const theirs = await contentOf(last);
  async function hasEveryStep(ours: Buffer): Promise<boolean> {
    for (const version of earlier) {
      const merged = await mergeFile(git, [ours, await contentOf(version), theirs]);
      if (!merged.ok || !merged.bytes.equals(ours)) return false;
    }
    return true;
  }

  const searched = new Set([...candidates.slice(-VERSIONS_AT_EACH_END), ...candidates.slice(0, VERSIONS_AT_EACH_END)]);
  for (const version of searched) if (await hasEveryStep(await contentOf(version))) return true;
  return false;
}
