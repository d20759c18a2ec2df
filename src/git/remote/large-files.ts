/** Uploads and downloads the files that Git LFS stores. */
import { listInside } from '../files/access.js';
import type { Git } from '../git.js';
import { fileAt } from '../objects/committed-files.js';
import type { Repository } from '../repository.js';
import { overNetwork } from './over-network.js';

export interface LargeFiles {
  push: (branch: string) => Promise<void>;
  fetch: () => Promise<void>;
}

export function hasLargeFiles({ commonDir }: Repository): boolean {
  return listInside(commonDir, 'lfs/objects').length > 0;
}

/** `git` has the token for `url`, and `base` gives the base's commit. */
export function openLargeFiles(repository: Repository, git: Git, url: string, base: () => Promise<string>): LargeFiles {
  // Ralph never downloads what the workflow's checkout chose to leave out.
  const wereCheckedOut = hasLargeFiles(repository);
  let configured: Git | undefined;

  async function runLfs(args: string[]): Promise<void> {
    configured ??= await withLfsServer(git, url, await base());
    await overNetwork(configured, ['lfs', ...args]);
  }

  return {
    async push(branch) {
      if (hasLargeFiles(repository)) await runLfs(['push', url, `refs/heads/${branch}`]);
    },
    async fetch() {
      if (wereCheckedOut) await runLfs(['pull', url]);
    },
  };
}

/** The base says where large files go. The checkout's own `.lfsconfig` may be the worker's. */
async function withLfsServer(git: Git, url: string, base: string): Promise<Git> {
  const input = (await fileAt(git, base, '.lfsconfig')) ?? '';
  const named = await git.attempt(['config', '--file', '-', 'lfs.url'], { input });
  const server = named.stdout.trim() || `${url}.git/info/lfs`;
  return git.with({
    config: {
      'lfs.url': server,
      'lfs.pushurl': server,
      'lfs.allowIncompletePush': 'false',
      'lfs.locksVerify': 'false',
    },
  });
}
