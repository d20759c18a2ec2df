/** Commits that could not be pushed travel to the next run as a git bundle. */
import type { Position } from '../loop/ports/workspace.js';
import type { Checkout } from './checkout.js';
import type { Git } from './git.js';

export async function bundle(
  git: Git,
  { branch, head, pushed }: Omit<Position, 'conflict' | 'iteration'>,
  file: string,
) {
  await git.run(['update-ref', `refs/heads/${branch}`, head.commit]);
  const shared = pushed ? [head.mergeBase, pushed] : [head.mergeBase];
  await git.run(['bundle', 'create', '--quiet', file, `refs/heads/${branch}`, '--not', ...shared]);
}

/** The bundle's head, if it is this branch's and the commits that it builds on can still be had. */
export async function unbundle(checkout: Checkout, file: string, branch: string): Promise<string | undefined> {
  do {
    const { ok, stdout } = await checkout.git.attempt(['bundle', 'unbundle', file, `refs/heads/${branch}`]);
    if (!ok) continue;
    const [commit] = /^\w+/.exec(stdout) ?? [];
    if (commit) checkout.log.say('git', 'Recovered the commits that the last run could not push');
    return commit;
  } while (await checkout.remote.deepen());
  checkout.log.warn(
    'The commits that the last run could not push no longer fit the branch. They stay in its artifact.',
  );
  return undefined;
}
