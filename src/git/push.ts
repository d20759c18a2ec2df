/** Pushes the branch. When the token may not push workflow files, it rewrites the unpushed commits without them. */
import { UserError } from '../config/user-error.js';
import type { Position, Pushed } from '../loop/ports/workspace.js';
import type { Withheld } from '../loop/state.js';
import { headAt, switchTo, type Checkout } from './checkout.js';
import { patchBetween } from './diff.js';
import { entriesOf } from './git.js';
import { changedPaths, isAncestor } from './repository.js';
import { restorePaths } from './status.js';
import { mergeBaseWith } from './sync.js';

const WORKFLOWS = '.github/workflows';

export async function push(checkout: Checkout, position: Position): Promise<Pushed> {
  const result = await checkout.remote.push(position.head.commit, position.branch);
  if (result.kind === 'pushed') return { kind: 'pushed', remoteHead: position.head.commit };
  if (result.kind === 'behind') return result;

  const base = await checkout.remote.base();
  const mergeBase = await mergeBaseWith(checkout, base);
  const unpushed = { ...position, anchor: position.pushed ?? mergeBase, mergeBase };
  const log = [
    'log',
    '--cc',
    '--no-renames',
    '--name-only',
    '-z',
    '--format=',
    'HEAD',
    '--not',
    unpushed.anchor,
    mergeBase,
  ];
  const own = [...new Set(entriesOf(await checkout.git.run([...log, '--', WORKFLOWS])))];
  if (own.length > 0) return withhold(checkout, unpushed, own);
  if (!(await isAncestor(checkout.git, mergeBase, unpushed.anchor))) return unmerge(checkout, unpushed);
  throw new UserError(`GitHub refused the push (${result.message}). Give Ralph a token with that permission.`);
}

interface Unpushed extends Position {
  /** The last commit that GitHub has. */
  anchor: string;
  mergeBase: string;
}

async function withhold(checkout: Checkout, unpushed: Unpushed, paths: string[]): Promise<Pushed> {
  const { git } = checkout;
  const { anchor, mergeBase, head } = unpushed;
  const mergesBase = !(await isAncestor(git, mergeBase, anchor));
  const allowed = mergesBase ? mergeBase : anchor;
  const changed = new Set(await changedPaths(git, allowed, head.commit));
  const differing = paths.filter((path) => changed.has(path));

  await restorePaths(git, allowed, differing);
  const commit = await recommit(checkout, unpushed, mergesBase ? [anchor, mergeBase] : [anchor]);
  const withheld: Withheld[] = [];
  for (const path of differing) {
    withheld.push({ path, kind: 'workflow', patch: await patchBetween(git, commit, head.commit, [path]) });
  }
  return { kind: 'withheld', head: await headAt(git, commit, mergeBase), withheld };
}

/** Goes back to before the base was merged. Work on files that the base did not change is kept. */
async function unmerge(checkout: Checkout, unpushed: Unpushed): Promise<Pushed> {
  const { git } = checkout;
  const { anchor, mergeBase, head, branch } = unpushed;
  const merges = await git.run(['rev-list', '--first-parent', '--merges', '--parents', `${anchor}..${head.commit}`]);
  const before =
    merges
      .split('\n')
      .findLast((line) => line.endsWith(mergeBase))
      ?.split(' ')[1] ?? anchor;
  const earlierBase = await mergeBaseWith(checkout, mergeBase, before);
  const fromBase = new Set(await changedPaths(git, earlierBase, mergeBase));
  const work = (await changedPaths(git, before, head.commit)).filter((path) => !fromBase.has(path));

  await switchTo(checkout, branch, before);
  await restorePaths(git, head.commit, work);
  return { kind: 'unmerged', head: await headAt(git, await recommit(checkout, unpushed, [before]), earlierBase) };
}

/** Commits the index in place of the old head, with its message. */
async function recommit(
  checkout: Checkout,
  { branch, head }: Unpushed,
  parents: [string, ...string[]],
): Promise<string> {
  const { git } = checkout;
  const tree = (await git.run(['write-tree'])).trim();
  const [first] = parents;
  const isEmpty = parents.length === 1 && tree === (await git.run(['rev-parse', `${first}^{tree}`])).trim();
  const input = await git.run(['log', '-1', '--format=%B', head.commit, '--']);
  const args = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])];
  const commit = isEmpty ? first : (await git.run(args, { input })).trim();
  await switchTo(checkout, branch, commit);
  return commit;
}
