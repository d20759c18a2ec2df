import { z } from 'zod';

/** One rule of a ruleset, under GitHub's own names. A branch protection rule is read as several. */
export const Rule = z.object({
  type: z.string(),
  parameters: z
    .object({
      required_approving_review_count: z.int(),
      require_code_owner_review: z.boolean(),
      required_review_thread_resolution: z.boolean(),
      allowed_merge_methods: z.array(z.string()),
      required_status_checks: z.array(z.object({ context: z.string() })),
      operator: z.string(),
      pattern: z.string(),
      negate: z.boolean(),
    })
    .partial()
    .optional()
    .catch(undefined),
});
export type Rule = z.infer<typeof Rule>;

export const BranchRules = z.object({
  /** Without those that Ralph's token may bypass. */
  onBranch: z.array(Rule),
  /** Those of the branch that the pull request is for. */
  onBase: z.array(Rule),
  /** GitHub signs no commit that it makes for a person's token. */
  canSign: z.boolean(),
});
export type BranchRules = z.infer<typeof BranchRules>;
