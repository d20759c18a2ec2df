/** What an earlier step, or a job that was killed, has left in the checkout. */
import { listedPaths } from '../../process/files/names.js';
import { removeStaleLocks, type Checkout } from '../checkout.js';
import { revealEdits } from '../files/hidden-edits.js';
import { gitDirsOf } from '../protection.js';
import { readStatus } from '../status.js';
import { noteRunStart, wasWrittenIn } from './earlier-runs.js';
import { markStashesSeen } from './stashes.js';

/** Records which files, stashes and git directories were there before any child. Call it once, before any change. */
export async function recordInitialState(checkout: Checkout): Promise<void> {
  const { git, untracked, record, log } = checkout;
  removeStaleLocks(checkout);
  await revealEdits(checkout);
  // A killed job's files are removed. Recorded as foreign, they could never be committed if the worker rewrote them.
  const killed = noteRunStart(checkout);
  if (killed) untracked.removeUnclaimed(await readStatus(git), (path) => wasWrittenIn(killed, checkout.root, path));

  const status = await readStatus(git);
  untracked.noteStart(status);
  record.set({ gitDirs: gitDirsOf(checkout), jobCommit: status.commit });
  await markStashesSeen(checkout);

  const edited = status.changes.filter((each) => !each.isSubmodule).map((each) => each.path);
  if (edited.length === 0) return;
  const fix = 'Make such changes in `setup` or in a check.';
  log.warn(`Discarding an earlier step's changes to tracked files (${listedPaths(edited)}). ${fix}`);
}
