/** Puts the checkout back after a child that is not the worker. */
import type { Workspace } from '../loop/ports/workspace.js';
import { switchTo, type Checkout } from './checkout.js';
import { unseenStashes } from './stashes.js';
import { readStatus } from './status.js';

type Child = Parameters<Workspace['tidy']>[0];

export async function tidy(checkout: Checkout, { branch, commit }: { branch: string; commit: string }, after: Child) {
  const { git, untracked, memory } = checkout;
  let status = await readStatus(git);
  const edited = status.changes.some((each) => (each.isStaged || !each.isSubmodule) && !checkout.isState(each.path));
  if (edited || status.commit !== commit || status.branch !== branch) {
    // Files that were only staged must become untracked again, or the checkout would delete them.
    await git.run(['read-tree', '--reset', commit]);
    await switchTo(checkout, branch, commit);
    status = await readStatus(git);
  }

  const stashes = unseenStashes(checkout).map((each) => each.commit);
  if (stashes.length > 0) memory.set({ stashes: [...memory.stashes, ...stashes] });

  if (after === 'setup') untracked.noteSetup(status);
  else if (after === 'check') untracked.noteOutputs(status);
  else untracked.removeUnclaimed(status);
}
