import { z } from 'zod';

/** What a maintainer has asked with `/ralph ask` or `ralph ask`. */
export const Question = z.object({
  id: z.string(),
  text: z.string(),
  /** The lines that it was asked beside, in a review thread. */
  about: z.object({ path: z.string(), hunk: z.string() }).optional(),
  /** The exchanges before it, which it may refer to. */
  earlier: z.array(z.object({ question: z.string(), answer: z.string() })),
});
export type Question = z.infer<typeof Question>;

/** `isFailure`: the text says why there is no answer. */
export const Answer = z.object({ question: z.string(), text: z.string(), isFailure: z.boolean().optional() });
export type Answer = z.infer<typeof Answer>;
