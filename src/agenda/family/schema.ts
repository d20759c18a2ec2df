/** A family is an issue and its sub-issues. Each side writes only its own ledger, and reads the other's. */
import { z } from 'zod';
import { Spend } from '../../loop/spend/spend.js';
import { ObjectId } from '../../loop/state/object-id.js';

const Amount = z.object({ costUsd: z.number().nonnegative(), tokens: z.number().nonnegative() });
export type Amount = z.infer<typeof Amount>;

/** What a child's whole spend may come to. Without `tokens`, those are not capped. */
export const Cap = Amount.partial({ tokens: true });
export type Cap = z.infer<typeof Cap>;

/** `item` is its number in the plan, and `written` holds hashes of the title and the body that Ralph gave it. */
export const PlannedChild = z.object({ number: z.int(), item: z.string(), written: z.array(z.string()) });
export type PlannedChild = z.infer<typeof PlannedChild>;

/** The parent's record of one child. */
export const Member = z.object({
  ...PlannedChild.partial().shape,
  number: z.int(),
  /** How many turns it has been given. A turn is one share of the budget, and lasts until a job has an outcome. */
  turn: z.int(),
  /** The share, while the turn lasts, and the workflow run that was dispatched for it. */
  grant: z.object({ cap: Cap, run: z.string().optional(), sentAt: z.number().optional() }).optional(),
  /** At its last start: its iteration, the starts in a row that brought none, and when work was last asked for. */
  started: z.object({ iteration: z.int(), idle: z.int(), askedAt: z.number() }).optional(),
  spent: Amount.optional(),
  /** Its last commit that the parent's branch has taken in, with the checks passing. */
  merged: ObjectId.optional(),
});
export type Member = z.infer<typeof Member>;

/** `largestCall` is the most that a call is known to use. The flags are those of a `Spend`. */
const Pricing = z.object({ largestCall: Amount, estimated: z.boolean(), unpriced: z.boolean() });
export type Pricing = z.infer<typeof Pricing>;

export const Family = z.object({
  /** The branch that collects the work. Once that is merged, the family is over. */
  branch: z.string(),
  /** When the split was asked for. */
  askedAt: z.number(),
  /** Every sub-issue and link of the plan has been made. */
  isComplete: z.boolean(),
  /** The commit of the branch that children start from. It never holds a merge that fails the checks. */
  tip: ObjectId.optional(),
  members: z.array(Member),
  pricing: Pricing.optional(),
});
export type Family = z.infer<typeof Family>;

/** What a child's ledger says to its parent. */
export const ChildNote = z.object({
  parent: z.int(),
  branch: z.string(),
  pull: z.int().optional(),
  /** The last turn that has ended. The child spends no more of it. */
  endedTurn: z.int(),
});
export type ChildNote = z.infer<typeof ChildNote>;

/** A sub-issue as the parent finds it. It holds no text, which might be a stranger's. */
const Child = z.object({
  number: z.int(),
  isClosed: z.boolean(),
  isLabelled: z.boolean(),
  /** The open issues that it is blocked by: a number in this repository, or else `owner/name#number`. */
  blockers: z.array(z.union([z.int(), z.string()])),
  /** Ralph has worked on it as an issue of its own. */
  hasOwnWork: z.boolean(),
  iteration: z.int(),
  spend: Spend,
  note: ChildNote.optional(),
  /** The workflow run of a job that has not finished with it. */
  run: z.string().optional(),
  /** How its last job ended. `shipped` is the commit that passed its gates. */
  ending: z
    .object({
      status: z.string(),
      shipped: ObjectId.optional(),
      needsShare: z.boolean().optional(),
      outOfTime: z.boolean().optional(),
      resetsAt: z.number().optional(),
    })
    .optional(),
});
export type Child = z.infer<typeof Child>;

export const Children = z.object({
  issues: z.array(Child),
  /** Those in other repositories, as `owner/name#number`. */
  elsewhere: z.array(z.string()),
  /** Of the workflow runs that hold a turn, those that are over. */
  endedRuns: z.array(z.string()),
  /** How many turns fit into what is left of GitHub's hourly limits. */
  room: z.object({ turns: z.int(), resetsAt: z.number() }).optional(),
});
export type Children = z.infer<typeof Children>;

/** Whether the work on this branch is done by sub-issues that are all there. */
export function isSplit(family: Family | undefined, branch: string): boolean {
  return family?.branch === branch && family.isComplete;
}
