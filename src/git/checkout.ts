/** The repository with all that the workspace's operations need, and the basic moves of its HEAD. */
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Log } from '../loop/ports/log.js';
import type { Head } from '../loop/state.js';
import type { Sanitiser } from '../text/sanitiser.js';
import type { SubjectStyle } from '../config/subject-style.js';
import type { Git } from './git.js';
import type { CheckoutRecord } from './checkout-record.js';
import type { Remote } from './remote/remote.js';
import type { Repository } from './repository.js';
import type { Untracked } from './files/untracked.js';

export interface Checkout extends Repository {
  remote: Remote;
  record: CheckoutRecord;
  untracked: Untracked;
  sanitiser: Sanitiser;
  log: Log;
  /** A private folder for this run. */
  scratchDir: string;
  /** Whether a path is one of Ralph's own files, which are never committed. */
  isState: (path: string) => boolean;
  trailers: () => Record<string, string | undefined>;
  subjectStyle?: SubjectStyle;
  /** The author as `Name <address>`, if commits are to be signed off. */
  signOff?: string;
}

const UNFINISHED_OPERATIONS = ['rebase-merge', 'rebase-apply', 'sequencer', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'];

/** Whether a rebase, cherry-pick or revert has been left half done. */
export function hasUnfinishedOperation({ gitDir }: Repository): boolean {
  return UNFINISHED_OPERATIONS.some((name) => existsSync(join(gitDir, name)));
}

export function clearUnfinishedOperations({ gitDir }: Repository): void {
  for (const name of UNFINISHED_OPERATIONS) rmSync(join(gitDir, name), { recursive: true, force: true });
}

/** Discards every change to tracked files. */
export async function switchTo(checkout: Repository, branch: string, commit: string): Promise<void> {
  clearUnfinishedOperations(checkout);
  await checkout.git.run(['checkout', '--quiet', '--force', '--no-track', '-B', branch, commit, '--']);
}

export async function headAt(git: Git, commit: string, mergeBase: string): Promise<Head> {
  const ids = await git.run(['rev-parse', commit, `${commit}^{tree}`, `${mergeBase}^{tree}`]);
  const [id = '', tree = '', baseTree = ''] = ids.split('\n');
  return { commit: id, tree, mergeBase, baseTree };
}
