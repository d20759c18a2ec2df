/** Commits that could not be pushed travel to the next run as a git bundle. */
import type { Position } from '../../loop/ports/workspace.js';
import type { Checkout } from '../checkout.js';
import type { Git } from '../git.js';
import { resolveCommit } from '../history.js';
import { REFUSED_SECRET_REF } from '../push/refused-secrets.js';

export async function bundle(
  git: Git,
  { branch, head, pushed }: Omit<Position, 'conflict' | 'iteration'>,
  file: string,
) {
  await git.run(['update-ref', `refs/heads/${branch}`, head.commit]);
  const shared = pushed ? [head.mergeBase, pushed] : [head.mergeBase];
  const refused = await resolveCommit(git, REFUSED_SECRET_REF);
  if (refused && (await git.run(['rev-list', head.commit, '--not', ...shared, '--'])).includes(refused)) {
    throw new Error('GitHub found a secret in them.');
  }
  await git.run(['bundle', 'create', '--quiet', file, `refs/heads/${branch}`, '--not', ...shared]);
}

/** An issue whose branch was never pushed moves to a new `branch_prefix`, and its commits go with it. */
const withoutPrefix = (branch: string) => branch.replace(/^.*(?=issue-[\d-]+$)/, '');

/** The bundle's head, if it is this branch's and the commits that it builds on can still be had. */
export async function unbundle(checkout: Checkout, file: string, branch: string): Promise<string | undefined> {
  do {
    const { ok, stdout } = await checkout.git.attempt(['bundle', 'unbundle', file]);
    if (!ok) continue;
    const [, commit, name = ''] = /^(\w+) refs\/heads\/(.+)/.exec(stdout) ?? [];
    if (withoutPrefix(name) !== withoutPrefix(branch)) return undefined;
    checkout.log.say('git', 'Recovered the commits that the last run could not push');
    return commit;
  } while (await checkout.remote.deepen());
  checkout.log.warn(
    'The commits that the last run could not push no longer fit the branch. They stay in its artifact.',
  );
  return undefined;
}
