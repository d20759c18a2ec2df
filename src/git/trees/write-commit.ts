/** Writes a commit's files at the checkout's path, as a fresh clone would: from git's objects, through its filters. */
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../checkout.js';
import { restorePaths } from '../commit/index-changes.js';
import { locate } from '../files/access.js';
import { showChangedFiles } from '../files/sparse.js';
import { gitlinksIn, submoduleGit } from '../files/submodules.js';
import type { Git } from '../git.js';
import { hasLargeFiles } from '../remote/large-files.js';
import type { JobFiles } from './job-files.js';

export interface Content {
  commit: string;
  /** Where the commit's branch left the base. What it has changed since is written even outside sparse patterns. */
  mergeBase?: string;
  /** Files to take from another commit. */
  overlay?: { commit: string; paths: string[] };
}

export async function writeCommit(checkout: Checkout, content: Content, jobFiles: JobFiles): Promise<void> {
  const { commit, mergeBase, overlay } = content;
  const { git, gitDir, cwd } = checkout;
  rmSync(join(gitDir, 'index'), { force: true });
  // The gates get the large files that the job has, and Ralph downloads none that its checkout chose to leave out.
  await git.run(['read-tree', '--reset', '-u', commit], { env: { GIT_LFS_SKIP_SMUDGE: '1' } });
  if (hasLargeFiles(checkout)) await git.attempt(['lfs', 'checkout']);
  if (mergeBase) await showChangedFiles(checkout, mergeBase);
  if (overlay) await restorePaths(git, overlay.commit, overlay.paths);
  if (jobFiles.submoduleObjects.length > 0) await writeSubmodules(checkout, git, '', jobFiles);
  mkdirSync(cwd, { recursive: true });
}

/** A submodule whose commit the job did not fetch stays empty, as it was for the job. */
async function writeSubmodules(checkout: Checkout, parent: Git, prefix: string, jobFiles: JobFiles): Promise<void> {
  for (const { path, commit } of await gitlinksIn(checkout, parent, prefix)) {
    const folder = locate(checkout.root, `${path}/.`)?.toString();
    if (folder === undefined) continue;

    const index = join(checkout.scratchDir, 'submodule-index');
    const git = submoduleGit(checkout, folder, index, jobFiles.submoduleObjects);
    rmSync(index, { force: true });
    mkdirSync(folder, { recursive: true });
    const { ok } = await git.attempt(['read-tree', '--reset', '-u', commit]);
    if (ok) await writeSubmodules(checkout, git, `${path}/`, jobFiles);
  }
}
