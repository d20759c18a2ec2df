/** Rewrites the unpushed commits after GitHub has refused them because the token may not change workflows. */
import { UserError } from '../../errors.js';
import type { Position, Pushed } from '../../loop/ports/workspace.js';
import type { Withheld } from '../../loop/state.js';
import { listedPaths, readable } from '../../process/files/names.js';
import { headAt, switchTo, type Checkout } from '../checkout.js';
import { resolveFrom, restorePaths, writeTree } from '../commit/index-changes.js';
import { entriesOf } from '../git.js';
import { changedPaths, isAncestor } from '../history.js';
import { patchBetween } from '../patches.js';
import { replay } from '../recovery/replay.js';
import { mergeBaseWith } from '../remote/merge-base.js';
import { fold } from './refused-push.js';
import { commitUnlessEmpty, findUnpushed } from './unpushed.js';

const WORKFLOWS = '.github/workflows';

interface RefusedBranch extends Position {
  /** The last commit that GitHub has. */
  lastOnRemote: string;
  mergeBase: string;
}

/** `reason` is GitHub's message. */
export async function handleRefusedWorkflows(checkout: Checkout, position: Position, reason: string): Promise<Pushed> {
  const base = await checkout.remote.base();
  const mergeBase = await mergeBaseWith(checkout, base);
  const refused = { ...position, lastOnRemote: position.pushed ?? mergeBase, mergeBase };
  const { lastOnRemote } = refused;
  const own = await workflowsChangedSince(checkout, [lastOnRemote, mergeBase]);

  const mergesBase = !(await isAncestor(checkout.git, mergeBase, lastOnRemote));
  const fork = mergesBase ? await mergeBaseWith(checkout, mergeBase, lastOnRemote) : mergeBase;
  const fromBase = new Set(await changedPaths(checkout.git, fork, mergeBase));
  // Where the base has changed the same workflow, no version of it that GitHub would take holds both changes.
  if (own.length > 0 && !own.some((path) => fromBase.has(path))) return withhold(checkout, refused, own, mergesBase);
  if (mergesBase) return unmerge(checkout, refused);
  if (position.pushed === null) {
    // GitHub takes a new branch's older version of a workflow for a change to it, perhaps in an earlier commit too.
    if (mergeBase !== base) return { kind: 'outdated' };
    const all = await findUnpushed(checkout, position);
    if (all.commits.length > 1) return fold(checkout, position, all, [], reason);
  }
  throw new UserError(`GitHub refused the push (${reason}). Give Ralph a token with that permission.`);
}

/** The workflow files that HEAD's own commits change: those that none of the `known` commits has in its history. */
async function workflowsChangedSince({ git }: Checkout, known: string[]): Promise<string[]> {
  const flags = ['--cc', '--no-renames', '--name-only', '-z', '--format='];
  return [...new Set(entriesOf(await git.run(['log', ...flags, 'HEAD', '--not', ...known, '--', WORKFLOWS])))];
}

async function withhold(
  checkout: Checkout,
  refused: RefusedBranch,
  paths: string[],
  mergesBase: boolean,
): Promise<Pushed> {
  const { git } = checkout;
  const { lastOnRemote, mergeBase, head } = refused;
  const changed = new Set(await changedPaths(git, lastOnRemote, head.commit));
  const differing = paths.filter((path) => changed.has(path));

  await restorePaths(git, lastOnRemote, differing);
  const commit = await recommit(checkout, refused, mergesBase ? [lastOnRemote, mergeBase] : [lastOnRemote]);
  const withheld: Withheld[] = [];
  for (const path of differing) {
    const patch = await patchBetween(checkout, commit, head.commit, [path]);
    withheld.push({ path: readable(path), kind: 'workflow', patch });
  }
  return { kind: 'withheld', head: await headAt(git, commit, mergeBase), withheld };
}

/** Goes back to before the base was merged. The work since is kept, except where it builds on the base's change. */
async function unmerge(checkout: Checkout, refused: RefusedBranch): Promise<Pushed> {
  const { git } = checkout;
  const { lastOnRemote, mergeBase, head } = refused;
  const range = `${lastOnRemote}..${head.commit}`;
  const merges = await git.run(['rev-list', '--first-parent', '--merges', '--parents', range]);
  const merge = merges.split('\n').findLast((line) => line.endsWith(mergeBase));
  const before = merge?.split(' ')[1] ?? lastOnRemote;
  const earlierBase = await mergeBaseWith(checkout, mergeBase, before);

  const entangled = await replay(git, { from: mergeBase, to: earlierBase, winsConflicts: false });
  await resolveFrom(checkout, before, entangled);
  if (entangled.length > 0) checkout.log.warn(`Put back as before the merge of the base: ${listedPaths(entangled)}`);
  return { kind: 'unmerged', head: await headAt(git, await recommit(checkout, refused, [before]), earlierBase) };
}

/** Commits the index in place of the old head, with its message. */
async function recommit(
  checkout: Checkout,
  { branch, head }: RefusedBranch,
  parents: [string, ...string[]],
): Promise<string> {
  const { git } = checkout;
  const tree = await writeTree(git);
  const message = await git.run(['log', '-1', '--format=%B', head.commit, '--']);
  const commit = await commitUnlessEmpty(git, tree, parents, message);
  await switchTo(checkout, branch, commit);
  return commit;
}
