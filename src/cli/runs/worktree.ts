/** The run's own checkout. It stays between runs, with its installed dependencies and any edits not yet saved. */
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../../errors.js';
import { openCheckoutRecord } from '../../git/checkout-record.js';
import { shareKeys } from '../../git/files/git-crypt.js';
import { resolveCommit } from '../../git/history.js';
import { assertNoLocalClash } from '../../git/remote/branch-clash.js';
import { openRepository, type Repository } from '../../git/repository.js';
import { listWorktrees } from '../../git/worktrees.js';
import type { Log } from '../../loop/ports/log.js';
import { tryRemove } from '../../process/files/remove.js';
import { realPath } from '../../process/paths.js';
import { BUNDLE } from '../../store/names.js';
import type { Project } from '../project.js';
import type { RunLocation } from './run-location.js';
import { linkWorktree, ownsWorktree, removeEmptyFoldersAbove, resolved } from './worktree-location.js';

/** Ralph would move the branch under whoever has it checked out. */
export async function assertBranchIsFree({ repository, paths }: RunLocation, branch: string): Promise<void> {
  await assertNoLocalClash(repository.git, branch);
  const own = [paths.worktree, join(paths.run, 'worktree')].map(resolved);
  for (const { folder, branch: checkedOut } of await listWorktrees(repository.git)) {
    if (own.includes(folder) || checkedOut !== branch) continue;
    const fix = existsSync(folder) ? 'Switch to another branch there' : 'That folder is gone: run `git worktree prune`';
    throw new UserError(`${branch} is checked out in ${folder}, and Ralph needs it for itself. ${fix}, and run again.`);
  }
}

/** Whether the worktree is the one that the last run left. */
export async function isIntact({ repository, paths, env }: RunLocation): Promise<boolean> {
  if (!existsSync(paths.checkoutRecord) || !existsSync(join(paths.worktree, '.git'))) return false;
  const found = await openRepository(paths.worktree, env).catch(() => undefined);
  return found !== undefined && realPath(found.commonDir) === realPath(repository.commonDir);
}

export async function createWorktree(location: RunLocation, { remote }: Project, log: Log): Promise<void> {
  const { repository, paths } = location;
  const { worktree, checkoutRecord } = paths;
  if (existsSync(worktree) && existsSync(checkoutRecord)) {
    const aside = `${worktree}-${Date.now()}`;
    renameSync(worktree, aside);
    log.warn(
      `git no longer knows the run's worktree. Its files are now in ${aside}, and the run goes on from the branch.`,
    );
  }
  for (const path of [checkoutRecord, worktree]) rmSync(path, { recursive: true, force: true });
  // --force twice, since git may still list a worktree here that was deleted, or that was locked when its run was killed.
  const flags = ['--quiet', '--force', '--force', '--detach', '--no-checkout'];
  await repository.git.run(['worktree', 'add', ...flags, worktree, await remote.base()]);
  // The files come second, since a filter may need the keys that opening the worktree shares with it.
  const { git } = await openWorktree(location, { prefix: '' });
  await git.run(['reset', '--quiet', '--hard']);
}

/** The folders that `createWorktree` has set aside. */
export function replacedWorktrees(worktree: string): string[] {
  const folder = dirname(worktree);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter((name) => name.startsWith(`${basename(worktree)}-`)).map((name) => join(folder, name));
}

export async function openWorktree(location: RunLocation, { prefix }: Pick<Project, 'prefix'>): Promise<Repository> {
  const { repository, paths, env } = location;
  // A run that was killed while it swapped two trees may have left the working directory among them.
  if (existsSync(paths.trees)) mkdirSync(join(paths.worktree, prefix), { recursive: true });
  const worktree = await openRepository(join(paths.worktree, prefix), env);
  if (!worktree) {
    throw new UserError(`${paths.worktree} has no folder ${prefix}. To work there, start a run with another --name.`);
  }
  linkWorktree(paths.run, paths.worktree);
  shareKeys(repository, worktree);
  return { ...worktree, git: worktree.git.with({ lazyFetch: repository.git.lazyFetch }) };
}

/**
 * The commits that GitHub lacks, as a bundle. A new checkout takes a local branch for a killed job's leftover and
 * starts from GitHub's, but here that branch may be the only copy of the work.
 */
export async function unpushedCommits({ repository, paths }: RunLocation, { remote }: Project, branch: string) {
  const ref = `refs/heads/${branch}`;
  if (openCheckoutRecord(paths.checkoutRecord).branch !== branch && (await resolveCommit(repository.git, ref))) {
    const shared = [await remote.base(), await remote.head(branch)].filter((commit) => commit !== null);
    if ((await repository.git.run(['rev-list', '--max-count=1', ref, '--not', ...shared])) !== '') {
      const file = join(paths.scratch, BUNDLE);
      await repository.git.run(['bundle', 'create', '--quiet', file, ref, '--not', ...shared]);
      return file;
    }
  }
  const restoredBundle = join(paths.context, BUNDLE);
  return existsSync(restoredBundle) ? restoredBundle : undefined;
}

/** Deletes the worktree, the trees, the caches and the run's folder. That goes last, so a failure can be tried again. */
export async function deleteRunFiles({ repository, paths }: RunLocation): Promise<void> {
  function deleteAll(...folders: string[]): void {
    const stuck = folders.find((folder) => !tryRemove(folder));
    if (stuck === undefined) return;
    throw new UserError(
      `${stuck} has files that Ralph may not delete, as a container leaves them. Delete it as their owner, and try again.`,
    );
  }

  if (ownsWorktree(paths)) {
    // With the files gone first, git only drops its record, whatever an agent has done to the `.git` file.
    deleteAll(paths.worktree, paths.trees, ...replacedWorktrees(paths.worktree));
    await repository.git.attempt(['worktree', 'remove', '--force', '--force', paths.worktree]);
    removeEmptyFoldersAbove(paths);
  }
  deleteAll(paths.runCache, paths.run);
}

/** Between runs the branch is the user's to check out, commit to or delete. */
export async function detachHead({ git }: Repository): Promise<void> {
  await git.attempt(['update-ref', '--no-deref', 'HEAD', 'HEAD']);
}
