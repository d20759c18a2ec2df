/** Whether GitHub could merge the branch into the base. It finds that out without touching the checkout. */
import type { Checkout } from '../checkout.js';
import { changedPaths } from '../history.js';
import { mergeBaseWith } from '../remote/merge-base.js';

/** GitHub ignores `merge=union` in `.gitattributes`, and reports the conflict that it would have hidden. */
const AS_GITHUB_MERGES = { config: { 'merge.union.driver': 'git merge-file %A %O %B' } };

export async function conflictsWithBase(checkout: Checkout, branch: string): Promise<boolean> {
  const { git, remote } = checkout;
  const base = await remote.base();
  const head = await remote.head(branch);
  const fork = head && (await mergeBaseWith(checkout, base, head));
  if (!head || !fork || fork === base || fork === head) return false;

  const { ok, stdout } = await git.attempt(['merge-tree', '--write-tree', '--name-only', base, head], AS_GITHUB_MERGES);
  const hasMerged = /^[0-9a-f]{40,64}$/m.test(stdout);
  if (hasMerged) return !ok;

  // Before 2.38, git merges only in a checkout. A file that both sides changed is then reason enough to try.
  const theirs = new Set(await changedPaths(git, fork, base));
  return (await changedPaths(git, fork, head)).some((path) => theirs.has(path));
}
