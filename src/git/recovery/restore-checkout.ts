/** Puts the agents' tree back after a child that is not the worker, so that its changes are not committed. */
import { pointHead, type Checkout } from '../checkout.js';
import { restorePaths } from '../commit/index-changes.js';
import { revealEdits } from '../files/hidden-edits.js';
import { readStatus } from '../status.js';
import { markStashesSeen } from './stashes.js';

/** Changes to the tracked files in `except` stay. */
export async function restoreCheckout(
  checkout: Checkout,
  { branch, commit }: { branch: string; commit: string },
  after: 'setup' | 'check' | 'autofix',
  except: string[] = [],
): Promise<void> {
  const { git, untracked } = checkout;
  await revealEdits(checkout);
  let status = await readStatus(git);
  if (status.commit !== commit || status.branch !== branch || status.changes.some((each) => each.isStaged)) {
    await pointHead(checkout, commit, `refs/heads/${branch}`);
    // Files that were only staged become untracked again.
    await git.run(['reset', '--quiet']);
    status = await readStatus(git);
  }

  const kept = new Set(except);
  const edited = status.changes.filter(({ path, isSubmodule }) => !isSubmodule && !kept.has(path));
  await restorePaths(
    git,
    commit,
    edited.map((each) => each.path),
  );
  await markStashesSeen(checkout);

  // Setup's files stay. A check's files go, since the worker may have to write and commit one of the same name.
  if (after === 'setup') untracked.noteOutputs(status);
  // Only the preflight's checks run here, before the worker has ignored files of its own.
  else untracked.removeUnclaimed(status, after === 'check' ? () => true : undefined);
}
