/** Brings the branch together from wherever it is: this checkout, the remote, a rescued bundle and the base. */
import { UserError } from '../../errors.js';
import type { ChildCommit, Synced, WantedBranch } from '../../loop/ports/workspace.js';
import type { Conflict } from '../../loop/state.js';
import { commitMessage } from '../../report/commit-message.js';
import { headAt, removeStaleLocks, switchTo, type Checkout } from '../checkout.js';
import { ITERATION_FORMAT } from '../commit/iteration-trailer.js';
import { stampOfMerge, unmergedIn, unresolved } from '../conflicts.js';
import { removeInside } from '../files/access.js';
import { showChangedFiles } from '../files/sparse.js';
import { alignSubmodules } from '../files/submodules.js';
import { changedPaths, resolveCommit } from '../history.js';
import { assertNoLocalClash } from '../remote/branch-clash.js';
import { fetchChild } from '../remote/children.js';
import { mergeBaseWith } from '../remote/merge-base.js';
import { readStatus, withoutUnconverted } from '../status.js';
import { unbundle } from './bundle.js';
import { lostAmong } from './lost-commits.js';

const MAX_TRAILER_ITERATION = 1_000_000;

export async function sync(checkout: Checkout, wanted: WantedBranch, bundle: string | undefined): Promise<Synced> {
  const { git, remote, record, untracked } = checkout;
  const { branch } = wanted;
  if (!(await git.attempt(['check-ref-format', `refs/heads/${branch}`])).ok) {
    throw new UserError(`git does not accept ${branch} as the name of a branch. Choose another name.`);
  }
  if (record.branch !== branch) await assertNoLocalClash(git, branch);
  removeStaleLocks(checkout, branch);
  const base = await remote.base();
  const remoteHead = await remote.head(branch);
  // A local branch that this run did not check out is what some killed job left behind.
  const own = record.branch === branch ? await resolveCommit(git, `refs/heads/${branch}`) : undefined;
  const local = own ?? (bundle && (await unbundle(checkout, bundle, branch)));

  await switchTo(checkout, branch, local ?? remoteHead ?? base);
  record.set({ branch });
  untracked.removeUnclaimed(await readStatus(git));

  const isBehind = local && remoteHead && (await mergeBaseWith(checkout, remoteHead)) !== remoteHead;
  const found = isBehind ? remoteHead : (local ?? remoteHead);
  const mergeConflict = isBehind ? await merge(checkout, remoteHead, branch) : undefined;
  // Markers may have been committed with a half-finished resolution.
  let conflict = combined(mergeConflict, unresolved(checkout, wanted.conflict));
  if (!conflict && wanted.mergeBase && (await mergeBaseWith(checkout, base)) !== base) {
    conflict = await merge(checkout, base, remote.baseBranch);
  }

  if (!conflict && wanted.child) conflict = await mergeChild(checkout, wanted.child);

  const head = await headAt(git, 'HEAD', await mergeBaseWith(checkout, base));
  await showChangedFiles(checkout, conflict?.merging === base ? base : head.mergeBase);
  await remote.fetchLargeFiles();
  await alignSubmodules(checkout);
  if (conflict?.merging) record.set({ asMerged: stampOfMerge(checkout, await readStatus(git)) });
  const lost = await lostAmong(checkout, wanted.relied ?? [], head, conflict?.merging);
  return { head, remoteHead, found, conflict, lost, iteration: await highestIteration(checkout, head.mergeBase) };
}

function combined(ofMerge: Conflict | undefined, earlier: Conflict | undefined): Conflict | undefined {
  if (!ofMerge) return earlier;
  return { files: [...new Set([...ofMerge.files, ...(earlier?.files ?? [])])], merging: ofMerge.merging };
}

/** A child is never fast-forwarded: its commit's status `ralph` would then stand for the parent's unjudged head. */
async function mergeChild(checkout: Checkout, child: ChildCommit): Promise<Conflict | undefined> {
  await fetchChild(checkout, child);
  const isMerged = (await mergeBaseWith(checkout, child.commit)) === child.commit;
  return isMerged ? undefined : merge(checkout, child.commit, child.branch, '--no-ff');
}

async function merge(checkout: Checkout, commit: string, name: string, how = '--ff'): Promise<Conflict | undefined> {
  const { git } = checkout;
  // An untracked file gives way to one that the other side tracks, as it does in a checkout.
  const { untracked } = await readStatus(git);
  const incoming = new Set(untracked.length > 0 ? await changedPaths(git, 'HEAD', commit) : []);
  for (const path of untracked.filter((each) => incoming.has(each))) removeInside(checkout.root, path);

  const flags = ['--quiet', how, '--commit', '--no-squash', '--no-edit', '--no-verify', '--no-log', '--no-stat'];
  const { subjectStyle: style, signOff } = checkout;
  const message = commitMessage(`chore: merge ${name}`, { trailers: {}, style, signOff });
  const merged = await withoutUnconverted(git, () => git.attempt(['merge', ...flags, '-m', message, commit]));
  if (merged.ok) return undefined;

  const files = unmergedIn(await readStatus(git));
  if (files.length === 0) throw new UserError(`Could not merge ${name}: ${merged.stderr.trim()}`);
  return { files, merging: commit };
}

async function highestIteration({ git }: Checkout, mergeBase: string): Promise<number> {
  const trailers = await git.run(['log', `--format=${ITERATION_FORMAT}`, `${mergeBase}..HEAD`, '--']);
  const numbers = trailers.split('\n').filter((line) => /^\d+$/.test(line));
  return numbers.map(Number).reduce((most, each) => (each <= MAX_TRAILER_ITERATION ? Math.max(most, each) : most), 0);
}
