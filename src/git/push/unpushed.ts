/** The commits that GitHub does not have yet. It checks each commit of a push, so only folding ends a refusal. */
import { join } from 'node:path';
import type { Position } from '../../loop/ports/workspace.js';
import type { Checkout } from '../checkout.js';
import { writeTree } from '../commit/index-changes.js';
import { asInput, type Git } from '../git.js';
import { changedPaths, resolveCommit, treeOf } from '../history.js';
import { CHILD_COMMITS } from '../remote/children.js';

export interface Unpushed {
  /** Newest first. */
  commits: string[];
  /** The commits on GitHub that these build on: the branch's own first, then what was merged in. */
  parents: [string, ...string[]];
  /** Every version of a file that they hold. A deletion has a blob of zeros. */
  files: { path: string; blob: string }[];
}

const RAW_ENTRY = /:+(?:\d+ )+(?:\w+ )*?(\w+) [A-Z]+\0([^\0]*)\0/g;

export async function findUnpushed({ git, remote }: Checkout, { head, pushed }: Position): Promise<Unpushed> {
  // Just after a conflict is resolved, the head holds more of the base than its `mergeBase` says.
  const base = await resolveCommit(git, `refs/remotes/origin/${remote.baseBranch}`);
  const range = [
    head.commit,
    '--not',
    ...[pushed, head.mergeBase, base].flatMap((each) => each ?? []),
    CHILD_COMMITS,
    '--',
  ];
  const listed = (await git.run(['rev-list', '--boundary', '--topo-order', ...range])).trim().split('\n');
  const boundary = listed.filter((line) => line.startsWith('-')).map((line) => line.slice(1));
  const newest = boundary.length > 1 ? await git.run(['merge-base', '--independent', ...boundary]) : boundary.join();
  const [first = head.commit, ...merged] = boundary
    .filter((commit) => newest.includes(commit))
    .sort((a, b) => Number(b === pushed) - Number(a === pushed));

  const raw = await git.run(['log', '-c', '--raw', '-z', '--no-abbrev', '--no-renames', '--format=', ...range]);
  return {
    commits: listed.filter((line) => /^\w/.test(line)),
    parents: [first, ...merged],
    files: Array.from(raw.matchAll(RAW_ENTRY), ([, blob = '', path = '']) => ({ path, blob })),
  };
}

/** One commit in place of the unpushed ones, with the paths in `without` as GitHub has them. It moves no ref. */
export async function foldUnpushed(
  checkout: Checkout,
  { parents }: Unpushed,
  { tree, message, without = [] }: { tree: string; message: string; without?: string[] },
): Promise<string> {
  const kept = without.length > 0 ? await treeWithout(checkout, tree, without, parents) : tree;
  return commitUnlessEmpty(checkout.git, kept, parents, message);
}

/** Gives the parent itself if there is only one, and it has this tree. It moves no ref. */
export async function commitUnlessEmpty(
  git: Git,
  tree: string,
  parents: Unpushed['parents'],
  message: string,
): Promise<string> {
  const [first] = parents;
  if (parents.length === 1 && tree === (await treeOf(git, first))) return first;
  const args = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])];
  return (await git.run(args, { input: message })).trim();
}

async function treeWithout(checkout: Checkout, tree: string, paths: string[], [first, ...merged]: Unpushed['parents']) {
  const git = checkout.git.with({
    env: { GIT_INDEX_FILE: join(checkout.scratchDir, 'fold-index') },
    config: { 'core.sparseCheckout': 'false' },
  });
  await git.run(['read-tree', tree]);
  await resetPaths(git, first, paths);
  // Otherwise the merge would quietly undo what the other side did to the same file.
  for (const other of merged) {
    const theirs = new Set(await changedPaths(git, (await git.run(['merge-base', first, other])).trim(), other));
    await resetPaths(
      git,
      other,
      paths.filter((path) => theirs.has(path)),
    );
  }
  return writeTree(git);
}

async function resetPaths(git: Git, commit: string, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  await git.run(['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul', commit], asInput(paths));
}
