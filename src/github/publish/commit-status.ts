/** The commit status `ralph`, which a branch rule can require. */
import { Halt } from '../../loop/halt.js';
import type { State } from '../../loop/state.js';
import { COMMIT_STATUS } from '../../report/remarks/rules.js';
import type { GitHub } from '../client.js';

/**
 * Marks the commit that shipped, and takes that back if a gate refuses it later. `marked` is the commit that has the
 * mark, and the result is the one that has it afterwards.
 */
export async function markGatedCommit(
  { api, repo }: GitHub,
  state: State,
  marked: string | undefined,
  runUrl: string,
): Promise<string | undefined> {
  async function set(sha: string, result: 'success' | 'failure', description: string): Promise<boolean> {
    try {
      await api.repos.createCommitStatus({
        ...repo,
        sha,
        state: result,
        description,
        context: COMMIT_STATUS,
        target_url: runUrl,
      });
      return true;
    } catch (error) {
      // Most jobs have no `statuses: write`. Where a rule requires the status, the status comment says so.
      if (error instanceof Halt) throw error;
      return false;
    }
  }

  const { shipped, head, run } = state;
  if (run.outcome?.status === 'SHIPPED' && shipped !== undefined && shipped !== marked) {
    return (await set(shipped, 'success', 'Every gate passed on this commit')) ? shipped : marked;
  }
  const isRefused = marked !== undefined && shipped === undefined && marked === head?.commit;
  return isRefused && (await set(marked, 'failure', 'A gate has refused this commit')) ? undefined : marked;
}
