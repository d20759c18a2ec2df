/** Pushes the branch. When GitHub refuses a part of the unpushed commits, it rewrites them without that part. */
import type { Position, Pushed } from '../../loop/ports/workspace.js';
import type { Checkout } from '../checkout.js';
import { handleRefusal } from './refused-push.js';
import { handleRefusedWorkflows } from './refused-workflows.js';

export async function push(checkout: Checkout, position: Position, message?: string): Promise<Pushed> {
  const result = await checkout.remote.push(position.head.commit, position.branch);
  switch (result.kind) {
    case 'pushed':
      return followReplaced(checkout, position, result.replaced);
    case 'behind':
      return result;
    case 'refused':
      return handleRefusal(checkout, position, result.refusal, message);
    case 'workflows-refused':
      return handleRefusedWorkflows(checkout, position, result.message);
  }
}

/** The gates must judge the commit that is really on GitHub. It has the same files, so only the branch moves. */
async function followReplaced(
  { git }: Checkout,
  { branch, head }: Position,
  replaced: Record<string, string> | undefined,
): Promise<Pushed> {
  const commit = replaced?.[head.commit];
  if (!commit) return { kind: 'pushed', remoteHead: head.commit };
  await git.run(['update-ref', `refs/heads/${branch}`, commit]);
  return { kind: 'pushed', remoteHead: commit, replaced, head: { ...head, commit } };
}
