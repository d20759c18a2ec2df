import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { atTerminal, reviewer, worker } from '../../../cli/terminal-harness.js';

export const ONLY_REVIEW = '--security-gate-enabled=false';

/** A user whose run `default` has shipped what `shell` did. */
export async function afterRun(shell = 'echo slug > slug.js', { files, flags = [] } = {}) {
  const user = atTerminal(files);
  await user.run(['Add slugify', ONLY_REVIEW, ...flags], [worker.runs(shell), reviewer.ships()]);
  return { user, worktree: worktreeOf(user) };
}

export const worktreeOf = (user) => realpathSync(join(user.folderOf(), 'worktree'));
export const runsOf = async (user) => JSON.parse((await user.ralph(['list', '--json'])).stdout);
