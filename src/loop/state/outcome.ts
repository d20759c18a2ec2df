/** How a run ends. */
import { z } from 'zod';

export const Status = z.enum([
  'SHIPPED',
  'NO_CHANGE',
  'MAX_ITERATIONS',
  'BUDGET',
  'STALLED',
  'PAUSED',
  'BLOCKED',
  'STOPPED',
  'SKIPPED',
  'ERROR',
]);
export type Status = z.infer<typeof Status>;

export const Outcome = z.object({
  status: Status,
  /** What happened, and how to go on. */
  message: z.string(),
  /** Only time ran out, so another run can simply go on. */
  outOfTime: z.boolean().optional(),
  /** When the usage limit or rate limit that paused the run resets. */
  resetsAt: z.number().optional(),
  /** A gate has ruled against the head, and only a person can change that. */
  isRefusal: z.boolean().optional(),
  /** No notice is posted: another comment tells people of this outcome, or they need not know. */
  isQuiet: z.boolean().optional(),
  /** The issue is a sub-issue, and needs a share of its parent's budget in order to go on. */
  needsShare: z.boolean().optional(),
});
export type Outcome = z.infer<typeof Outcome>;

export function isSuccess(outcome: Outcome | undefined): boolean {
  return outcome?.status === 'SHIPPED' || outcome?.status === 'NO_CHANGE';
}
