/** A plan that the planner proposes, and what maintainers have said to it. */
import { z } from 'zod';

export const MAX_PROPOSED_ITEMS = 30;

/** The summary, titles and bodies are Markdown that is safe to post. Each item comes after those that it names. */
export const Proposal = z.object({
  summary: z.string(),
  items: z.array(z.object({ id: z.string(), title: z.string(), body: z.string(), after: z.array(z.string()) })),
});
export type Proposal = z.infer<typeof Proposal>;
export type ProposedItem = Proposal['items'][number];

/** What one call of the planner gave. A `fault` is why its answer was sent back. */
export const PlannerResult = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('plan'), plan: Proposal }),
  z.object({ kind: z.literal('question'), question: z.string() }),
  z.object({ kind: z.literal('fault'), fault: z.string(), answer: z.string() }),
]);
export type PlannerResult = z.infer<typeof PlannerResult>;

/** `key` names the request that the result is for. */
export const ProposalSlice = z.object({ key: z.string(), result: PlannerResult });

/** What the live issue says about plans. The approved plan itself is a piece of the request. */
export const Planning = z.object({
  /** When a maintainer last said `/ralph plan`, if no earlier branch has had its plan since. */
  askedAt: z.number().optional(),
  /** The newest plan on the issue, while it is not approved. `obstacle` is why an approval does not hold. */
  waiting: z.object({ key: z.string(), text: z.string(), obstacle: z.string().optional() }).optional(),
  /** A `/ralph split` that stands. Without `isOfPlan`, it is for the sub-issues that people made. */
  split: z.object({ at: z.number(), isOfPlan: z.boolean() }).optional(),
});
export type Planning = z.infer<typeof Planning>;
