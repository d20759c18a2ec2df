/** Notices that a person has rewritten the branch. */
import type { Lost } from '../../loop/ports/workspace.js';
import type { Head } from '../../loop/state.js';
import type { Checkout } from '../checkout.js';
import { ITERATION_FORMAT } from '../commit/iteration-trailer.js';
import { changedPaths, isAncestor } from '../history.js';

/** Undefined if the head, or the other side of an open merge, has every one of the commits. */
export async function lostAmong(
  { git }: Checkout,
  relied: string[],
  head: Head,
  merging: string | undefined,
): Promise<Lost | undefined> {
  const commits = [];
  for (const commit of new Set(relied)) {
    const isHeld =
      (await isAncestor(git, commit, head.commit)) || (merging && (await isAncestor(git, commit, merging)));
    if (!isHeld) commits.push(commit);
  }
  if (commits.length === 0) return undefined;

  const format = `--format=%H ${ITERATION_FORMAT}`;
  const log = await git.run(['log', '--reverse', '--no-merges', format, `${head.mergeBase}..${head.commit}`, '--']);
  const remaining = [];
  for (const [, commit = '', iteration] of log.matchAll(/^(\w+) (\d+)$/gm)) {
    remaining.push({ iteration: Number(iteration), paths: await changedPaths(git, `${commit}^`, commit) });
  }
  return { commits, remaining };
}
