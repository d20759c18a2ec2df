/** The rules that apply to Ralph's branch and to the one that its pull request is for. */
import { z } from 'zod';
import { Rule, type BranchRules } from '../../loop/rules/schema.js';
import type { GitHub } from '../client.js';
import { isGraphQlError } from '../requests/graphql.js';
import { ignoreStatus } from '../requests/status.js';
import { inRepository } from './queries.js';

/** Ralph does not ask whether the token may bypass these rules: it never breaks them, or finds out at the push. */
const NO_OBSTACLE = /^(deletion|non_fast_forward|copilot_code_review|commit_message_pattern|file_\w+|max_file_\w+)$/;
const PERSONS_TOKEN = /^(gh[pou]_|github_pat_)/;

/** A private repository on the free plan answers 403, and an older Enterprise Server 404. */
const ignoreUnavailable = ignoreStatus(403, 404);

const PROTECTION = `{ refUpdateRule {
  requiresSignatures requiresLinearHistory requiredApprovingReviewCount requiresCodeOwnerReviews
  requiresConversationResolution requiredStatusCheckContexts
} }`;
const PROTECTION_QUERY = inRepository(
  '$branch: String!, $base: String!',
  `branch: ref(qualifiedName: $branch) ${PROTECTION} base: ref(qualifiedName: $base) ${PROTECTION}`,
);

const Protection = z
  .object({
    refUpdateRule: z.object({
      requiresSignatures: z.boolean(),
      requiresLinearHistory: z.boolean(),
      requiredApprovingReviewCount: z.int().nullable(),
      requiresCodeOwnerReviews: z.boolean(),
      requiresConversationResolution: z.boolean(),
      requiredStatusCheckContexts: z.array(z.string()).nullable(),
    }),
  })
  .transform(({ refUpdateRule: rule }): Rule[] => [
    ...(rule.requiresSignatures ? [{ type: 'required_signatures' }] : []),
    ...(rule.requiresLinearHistory ? [{ type: 'required_linear_history' }] : []),
    // Who is exempt from these cannot be read, so their type is one that never stops a run.
    {
      type: 'branch_protection',
      parameters: {
        required_approving_review_count: rule.requiredApprovingReviewCount ?? 0,
        require_code_owner_review: rule.requiresCodeOwnerReviews,
        required_review_thread_resolution: rule.requiresConversationResolution,
        required_status_checks: rule.requiredStatusCheckContexts?.map((context) => ({ context })),
      },
    },
  ])
  .catch([]);
const Protections = z.object({ repository: z.object({ branch: Protection, base: Protection }) });

/** Reads each branch's rules once in a job. */
export class RepositoryRules {
  private readonly known = new Map<string, BranchRules>();

  constructor(
    private readonly github: GitHub,
    private readonly options: { base: string; token: string },
  ) {}

  async of(branch: string): Promise<BranchRules> {
    const rules = this.known.get(branch) ?? (await this.read(branch));
    this.known.set(branch, rules);
    return rules;
  }

  private async read(branch: string): Promise<BranchRules> {
    const { base, token } = this.options;
    const onBranch = await this.rulesetRules(branch);
    const onBase = await this.rulesetRules(base);
    const protection = await this.protection(branch);
    const bypassed = new Set<number | undefined>();
    for (const id of new Set(onBranch.filter(({ type }) => !NO_OBSTACLE.test(type)).map((rule) => rule.ruleset_id))) {
      if (id !== undefined && (await this.mayBypass(id))) bypassed.add(id);
    }
    const binding = onBranch.filter((rule) => !bypassed.has(rule.ruleset_id));
    return {
      onBranch: [...Rule.array().parse(binding), ...protection.branch],
      onBase: [...Rule.array().parse(onBase), ...protection.base],
      canSign: !PERSONS_TOKEN.test(token),
    };
  }

  private async rulesetRules(branch: string) {
    const { api, repo } = this.github;
    const query = { ...repo, branch, per_page: 100 };
    return (await api.paginate(api.repos.getBranchRules, query).catch(ignoreUnavailable)) ?? [];
  }

  private async mayBypass(id: number): Promise<boolean> {
    const { api, repo } = this.github;
    const ruleset = await api.repos.getRepoRuleset({ ...repo, ruleset_id: id }).catch(ignoreUnavailable);
    return ['always', 'exempt'].includes(ruleset?.data.current_user_can_bypass ?? 'never');
  }

  /** Branch protection rules, which are older than rulesets. They show only for a branch that exists. */
  private async protection(branch: string) {
    const { api, repo } = this.github;
    const refs = { branch: `refs/heads/${branch}`, base: `refs/heads/${this.options.base}` };
    const answer = await api.graphql(PROTECTION_QUERY, { ...repo, ...refs }).catch((error: unknown) => {
      if (!isGraphQlError(error)) throw error;
    });
    return Protections.safeParse(answer).data?.repository ?? { branch: [], base: [] };
  }
}
