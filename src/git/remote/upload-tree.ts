/** Builds a local commit's tree on the server, from what differs from a parent that is already there. */
import { isUtf8 } from 'node:buffer';
import { GitDataRefusal, type FileMode, type GitData, type TreeEntry } from '../../loop/ports/git-data.js';
import { readable } from '../../process/files/names.js';
import type { Git } from '../git.js';
import { changedPaths, treeOf } from '../history.js';

const MAX_BLOB_MEBIBYTES = 40;
const ENTRIES_AT_A_TIME = 100;
/** GitHub creates 80 things a minute. In a change of more files than this, small texts travel inside the tree. */
const MANY_FILES = 20;
const MAX_INLINE_BYTES = 32_000;
const CHANGE = /:(\d+) (\d+) \w+ (\w+) ([A-Z])\0([^\0]*)\0/g;

/** Gives the tree's id, which is the same on both sides. */
export async function uploadTree(
  git: Git,
  server: GitData,
  commit: string,
  parents: [string, ...string[]],
): Promise<string> {
  // From the side that was merged in, only the branch's own files differ, and so none of the base's workflows.
  const [first] = parents;
  const from = parents.at(-1) ?? first;
  const raw = await git.run(['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, commit]);
  const written = new Set(await changedPaths(git, first, commit));

  const deletions: TreeEntry[] = [];
  const others: TreeEntry[] = [];
  for (const [, oldMode = '', newMode = '', sha = '', status, path = ''] of raw.matchAll(CHANGE)) {
    if (readable(path) !== path) {
      throw new GitDataRefusal(
        `file ${readable(path)} is named with bytes that are not UTF-8, which GitHub cannot sign`,
      );
    }
    const mode = newMode as FileMode;
    if (status === 'D') deletions.push({ path, mode: oldMode as FileMode, sha: null });
    else if (mode === '160000' || !written.has(path)) others.push({ path, mode, sha });
    else others.push(await uploadFile(git, server, { path, mode, sha }, written.size > MANY_FILES));
  }

  let tree = await treeOf(git, from);
  // A path that turns from a file into a folder, or back, is deleted in an earlier request. Otherwise deletions come
  // last, since the API cannot make the empty tree that they might leave for a moment.
  const isInTheWay = ({ path }: TreeEntry) =>
    others.some((other) => other.path.startsWith(`${path}/`) || path.startsWith(`${other.path}/`));
  for (const entries of [deletions.filter(isInTheWay), [...others, ...deletions.filter((each) => !isInTheWay(each))]]) {
    while (entries.length > 0) tree = await server.createTree(tree, entries.splice(0, ENTRIES_AT_A_TIME));
  }
  if (tree !== (await treeOf(git, commit))) {
    throw new Error(`GitHub made other files than those of ${commit}, so nothing was pushed.`);
  }
  return tree;
}

async function uploadFile(
  git: Git,
  server: GitData,
  entry: { path: string; mode: FileMode; sha: string },
  mayInline: boolean,
): Promise<TreeEntry> {
  const { path, mode, sha } = entry;
  const { bytes, cut } = await git.attempt(['cat-file', 'blob', sha], { maxBytes: MAX_BLOB_MEBIBYTES * 1024 * 1024 });
  if (cut) {
    throw new GitDataRefusal(
      `file ${path} is over ${MAX_BLOB_MEBIBYTES} MiB, the most that GitHub takes in a commit that it signs`,
    );
  }
  const isSmallText = bytes.length > 0 && bytes.length <= MAX_INLINE_BYTES && isUtf8(bytes) && !bytes.includes(0);
  if (mayInline && isSmallText) return { path, mode, content: bytes.toString() };

  await server.createBlob(bytes).catch((error: unknown) => {
    throw error instanceof GitDataRefusal && !error.isForbidden
      ? new GitDataRefusal(`${error.message}\npath: ${path}`)
      : error;
  });
  return entry;
}
