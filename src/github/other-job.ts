/** Whether the job that last wrote the ledger is still at work. */
import { z } from 'zod';
import { Holder, Ledger } from '../loop/spend/ledger.js';
import type { Outcome } from '../loop/state.js';
import type { GitHub } from './client.js';
import { statusOf } from './retries.js';

/** What a job needs in order to take an issue: who it is, and the ledger that it found there. */
export const Claim = z.object({ job: Holder.omit({ phase: true }), found: Ledger.optional() });
export type Claim = z.infer<typeof Claim>;

/** `unknown` if the token may not read workflow runs. */
export async function livenessOf(
  { api, repo }: GitHub,
  holder: Holder | undefined,
  job: Claim['job'],
): Promise<'live' | 'over' | 'unknown'> {
  if (!holder || holder.phase === 'ended') return 'over';
  // A re-run has the id of its run, and starts only when the earlier attempt is over.
  if (holder.run === job.run && holder.attempt !== job.attempt) return 'over';
  try {
    const { data } = await api.actions.getWorkflowRun({ ...repo, run_id: Number(holder.run) });
    const isLaterAttempt = (data.run_attempt ?? 1) > (holder.attempt ?? Infinity);
    return data.status === 'completed' || isLaterAttempt ? 'over' : 'live';
  } catch (error) {
    if (statusOf(error) === 404) return 'over';
    if (statusOf(error) === 403) return 'unknown';
    throw error;
  }
}

/** False if the token may not read workflow runs. */
export async function isRunOver(github: GitHub, run: string): Promise<boolean> {
  return (await livenessOf(github, { id: run, run, phase: 'working' }, { id: '', run: '' })) === 'over';
}

export function givingWayTo(github: GitHub, holder: Holder | undefined): Outcome {
  const where = holder ? ` (${github.url}/actions/runs/${holder.run})` : '';
  return {
    status: 'SKIPPED',
    message: `Another job is already working on this issue${where}, so this one gives way. That job reads whatever is new on the issue. To have jobs queue, give the workflow a \`concurrency\` group for each issue.`,
  };
}
