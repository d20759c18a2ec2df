/** The repository with all that the workspace's operations need, and the basic moves of its HEAD. */
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { SubjectStyle } from '../config/subject-style.js';
import type { Log } from '../loop/ports/log.js';
import type { Head } from '../loop/state.js';
import type { Sanitiser } from '../text/sanitiser.js';
import type { CheckoutRecord } from './checkout-record.js';
import type { Untracked } from './files/untracked.js';
import type { Git } from './git.js';
import type { Remote } from './remote/remote.js';
import type { Repository } from './repository.js';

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

/** Where git keeps the state of a rebase, for each of its two back ends. */
export const REBASE_FOLDERS = ['rebase-merge', 'rebase-apply'];
const UNFINISHED_OPERATIONS = [...REBASE_FOLDERS, 'sequencer', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'];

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

/** Ralph calls this while no git is running, so any lock file was left by a git that was killed. */
export function removeStaleLocks({ gitDir, commonDir }: Repository, branch?: string): void {
  // The rest of a linked worktree's repository is its user's, who may be running git this very moment.
  const shared = gitDir === commonDir ? ['shallow', 'packed-refs'] : [];
  const own = ['index', 'HEAD', 'ORIG_HEAD', ...shared].map((name) => join(gitDir, name));
  const refs = branch ? ['heads', 'remotes/origin'].map((kind) => join(commonDir, 'refs', kind, branch)) : [];
  for (const path of [...own, ...refs]) rmSync(`${path}.lock`, { force: true });
}

/** `ref` is a branch's whole name, or `HEAD` for none. It changes neither the index nor any file. */
export async function pointHead(repository: Repository, commit: string, ref: string): Promise<void> {
  const { git } = repository;
  clearUnfinishedOperations(repository);
  removeStaleLocks(repository, ref.replace('refs/heads/', ''));
  await git.run(['update-ref', '--no-deref', ref, commit]);
  if (ref !== 'HEAD') await git.run(['symbolic-ref', 'HEAD', ref]);
}
