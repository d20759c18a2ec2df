/** What each iteration did and cost. */
import { z } from 'zod';

const GateRun = z.object({
  name: z.string(),
  passed: z.boolean(),
  duration: z.number(),
  costUsd: z.number(),
  flaky: z.boolean().optional(),
  /** What it judged, if that was not the iteration's own commit: a merge, a tick or a person's push. */
  commit: z.string().optional(),
});
export type GateRun = z.infer<typeof GateRun>;

export const Iteration = z.object({
  iteration: z.int(),
  timestamp: z.number(),
  duration: z.number(),
  completionPromiseFound: z.boolean(),
  fileChangesCount: z.int(),
  /** The plan item or hat. */
  subject: z.string().optional(),
  summary: z.string(),
  /** What the worker wants a person to know before merging. Undefined if it did not set that apart from its summary. */
  caveats: z.string().optional(),
  commit: z.string().optional(),
  /** The worker's call alone. */
  costUsd: z.number(),
  gates: z.array(GateRun),
  /** The time that checks on the base took. */
  baseMs: z.number().optional(),
  /** Whether every check passed on `commit`. Undefined if they never finished. */
  checksPassed: z.boolean().optional(),
});
export type Iteration = z.infer<typeof Iteration>;
