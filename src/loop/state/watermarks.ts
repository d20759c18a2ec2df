import { z } from 'zod';

/** A person who has asked for work. The pattern keeps out bots, and whatever else could not be mentioned. */
export const Asker = z.object({ login: z.string().regex(/^[\w-]+$/), at: z.number(), isOnPull: z.boolean() });
export type Asker = z.infer<typeof Asker>;

/** How far Ralph has read an issue. */
export const Watermarks = z.object({
  /** The times of the latest approval, command and request for work that Ralph has seen. */
  approvedAt: z.number(),
  commandsAt: z.number(),
  workAskedAt: z.number().optional(),
  asker: Asker.optional().catch(undefined),
  /** The first release dealt with the comments up to this time. Only a state from that release lacks the field. */
  firstReleaseUntil: z.number().optional(),
});
export type Watermarks = z.infer<typeof Watermarks>;
