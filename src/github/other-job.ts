/** Whether the job that last wrote the ledger is still at work. */
import { z } from 'zod';
import { Holder, Ledger } from '../loop/spend/ledger.js';
import type { Outcome } from '../loop/state.js';
import type { GitHub } from './client.js';
import { hasStatus } from './requests/status.js';

/** What a job needs in order to take an issue: who it is, and the ledger that it found there. */
export const Claim = z.object({ job: Holder.omit({ phase: true }), found: Ledger.optional() });
export type Claim = z.infer<typeof Claim>;

/** `unknown` if the token may not read workflow runs. */
type Liveness = 'live' | 'over' | 'unknown';

export async function livenessOf(github: GitHub, holder: Holder | undefined, job: Claim['job']): Promise<Liveness> {
  if (!holder || holder.phase === 'ended') return 'over';
  // A re-run has the id of its run, and starts only when the earlier attempt is over.
  if (holder.run === job.run && holder.attempt !== job.attempt) return 'over';
  return livenessOfRun(github, holder.run, holder.attempt);
}

/** With `attempt`, the run is also over once a later attempt has begun. */
export async function livenessOfRun({ api, repo }: GitHub, run: string, attempt = Infinity): Promise<Liveness> {
  try {
    const { data } = await api.actions.getWorkflowRun({ ...repo, run_id: Number(run) });
    const isLaterAttempt = (data.run_attempt ?? 1) > attempt;
    return data.status === 'completed' || isLaterAttempt ? 'over' : 'live';
  } catch (error) {
    if (hasStatus(error, 404)) return 'over';
    if (hasStatus(error, 403)) return 'unknown';
    throw error;
  }
}

export function givingWayTo(github: GitHub, holder: Holder | undefined): Outcome {
  const where = holder ? ` (${github.url}/actions/runs/${holder.run})` : '';
  return {
    status: 'SKIPPED',
    message: `Another job is already working on this issue${where}, so this one gives way. That job reads whatever is new on the issue. To have jobs queue, give the workflow a \`concurrency\` group for each issue.`,
  };
}
