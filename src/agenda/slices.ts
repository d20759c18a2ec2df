/** The agendas' names and their parts of the stored state. They are apart from the agendas, which read the state. */
import { z } from 'zod';
import { Family } from './family/schema.js';
import { ProposalSlice } from './proposal/schema.js';

export const AgendaName = z.enum(['request', 'plan', 'hats', 'proposal', 'sub-issues']);
export type AgendaName = z.infer<typeof AgendaName>;

const ItemStatus = z.enum(['open', 'done', 'skipped']);

const Progress = z.object({
  items: z.array(
    z.object({
      key: z.string(),
      title: z.string(),
      text: z.string(),
      status: ItemStatus,
      /** What the plan itself says. Ralph rewrites a plan file wherever that differs from `status`. */
      written: ItemStatus,
      commit: z.string().optional(),
      /** It was done on a branch that has been merged since, so this branch need not have `commit`. */
      isMerged: z.boolean().optional(),
      reason: z.string().optional(),
      context: z.string().optional(),
      doneSteps: z.array(z.string()).optional(),
      /** Steps that Ralph did when each was an item. An issue has no ticks to show for them. */
      formerItems: z.array(z.string()).optional(),
      needs: z.array(z.string()).optional(),
    }),
  ),
  current: z
    .object({
      key: z.string(),
      attempts: z.int(),
      /** The item's own commits, without what was merged in between. */
      ranges: z.array(z.object({ from: z.string(), to: z.string() })),
      question: z.string().optional(),
      /** The keys of earlier items whose work is in `ranges`, and is judged with this one's. */
      held: z.array(z.string()).optional(),
    })
    .optional(),
});

export const PlanSlice = z.object({
  ...Progress.shape,
  /** Where the plan stood before commits that are not pushed yet, and so may still be lost. */
  fallback: Progress.optional(),
  leftOut: z.array(z.object({ title: z.string(), reason: z.string() })).optional(),
  criteria: z.array(z.string()).optional(),
  /** What the format asks of the worker. */
  guidance: z.string().optional(),
  /** How many items were open when the current allowance began. */
  allowedItems: z.int(),
  /** A hash of the comments and notes. When it changes, skipped items are reopened, since it may hold their answer. */
  discussion: z.string(),
  /** An agent has worked on a conflict, so new ticks in the file may be its own. */
  doubtTicks: z.boolean(),
});
export type PlanSlice = z.infer<typeof PlanSlice>;
export type TrackedItem = PlanSlice['items'][number];

export const HatsSlice = z.object({
  pending: z.array(z.object({ topic: z.string(), payload: z.string() })),
  activations: z.record(z.string(), z.int()),
  published: z.array(z.string()),
  sinceChecks: z.int(),
});
export type HatsSlice = z.infer<typeof HatsSlice>;

/** Each is a field of the state. */
export const SLICES = {
  plan: PlanSlice.optional(),
  hats: HatsSlice.optional(),
  proposal: ProposalSlice.optional(),
  family: Family.optional(),
};
