/** What `main` tells `post` through the runner, which passes it on as `STATE_handover` and `STATE_finished`. */
import * as core from '@actions/core';
import { z } from 'zod';
import { Membership } from '../../github/family/parent.js';
import { Claim } from '../../github/other-job.js';
import { Told } from '../../loop/spend/ledger.js';
import { Continuation } from '../../report/comments/status-comment.js';

/** What `post` needs besides the state on disk. */
export const Handover = z.object({
  issue: z.int(),
  /** The job's private folder. */
  dir: z.string(),
  /** The commit that the settings were read from. */
  base: z.string(),
  claim: Claim,
  /** The newest artifact. */
  artifact: z.int().optional(),
  /** What the status comment says about the next run. */
  continuation: Continuation.optional(),
  told: Told.optional(),
  membership: Membership.optional(),
});
export type Handover = z.infer<typeof Handover>;

export function saveHandover(handover: Handover): void {
  core.saveState('handover', handover);
}

/** Tells `post` that nothing is left to save. */
export function markFinished(): void {
  core.saveState('finished', true);
}
