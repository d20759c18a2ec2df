/** The branches of sub-issues, as their parent and they themselves see them. */
import { UserError } from '../../errors.js';
import type { ChildCommit } from '../../loop/ports/workspace.js';
import type { Checkout } from '../checkout.js';
import type { Git } from '../git.js';
import { isAncestor, resolveCommit } from '../history.js';
import type { Origin } from './origin.js';

const CHILDREN = 'refs/ralph/children';

/** For `git rev-list`: the children's commits that the parent has fetched. GitHub has them, so they are never rewritten. */
export const CHILD_COMMITS = `--glob=${CHILDREN}/*`;

export async function fetchChild({ git, remote }: Checkout, { branch, commit }: ChildCommit): Promise<void> {
  await remote.head(branch);
  if (!(await resolveCommit(git, commit))) await remote.fetchCommit(commit);
  await git.run(['update-ref', `${CHILDREN}/${commit}`, commit]);
}

/** A child's base is its parent's branch as of `tip`. Later commits there may be a merge that fails the checks. */
export function onParentsBranch(origin: Origin, git: Git, { branch, tip }: { branch: string; tip?: string }): Origin {
  async function base(): Promise<string> {
    const head = await origin.head(branch);
    if (!head) {
      throw new UserError(
        `The parent's branch ${branch} is gone. Write \`/ralph go on\` on the parent to have it made again.`,
      );
    }
    if (!tip) return head;
    do {
      if (await isAncestor(git, tip, head)) return tip;
    } while (await origin.deepen());
    return head;
  }
  return { ...origin, baseBranch: branch, base };
}
