/** What people are told about rules that hold up the merge. */
import type { Config } from '../../config/config.js';
import { forbidsMerges, signsCommits } from '../../loop/rules/push.js';
import type { BranchRules, Rule } from '../../loop/rules/schema.js';
import type { State } from '../../loop/state.js';
import { counted } from '../../text/figures.js';
import { codeList } from '../../text/markdown.js';

export const COMMIT_STATUS = 'ralph';

const WITHOUT_PARAMETERS: Record<string, string | undefined> = {
  update: 'a merge by someone who may bypass the rule',
  merge_queue: 'the merge queue, to which Ralph adds nothing',
  required_deployments: 'a successful deployment',
  workflows: 'certain workflows to pass',
  code_scanning: 'code scanning results',
};

const BEFORE_A_MERGE = "Before a merge, the repository's rules require:";

export function withoutMergeRules(comment: string): string {
  return comment.replace(new RegExp(`\\n\\n${BEFORE_A_MERGE}\\n(?:\\n- .*)+`), '');
}

export function ruleRemarks({ run: { rules }, pullRequest }: State, config: Config): string[] {
  if (!rules || pullRequest?.mergeCommit) return [];
  const needs = new Set(rules.onBase.flatMap((rule) => needsOf(rule, rules, config)));
  return [
    needs.size > 0 && [BEFORE_A_MERGE, '', ...[...needs].map((need) => `- ${need}`)].join('\n'),
    forbidsMerges(rules) && 'A rule forbids merge commits on the branch, so Ralph does not merge the base into it.',
  ].filter((remark) => remark !== false);
}

function needsOf({ type, parameters = {} }: Rule, rules: BranchRules, config: Config): string[] {
  const approvals = parameters.required_approving_review_count ?? 0;
  const checks = parameters.required_status_checks?.map(({ context }) => context) ?? [];
  const forbidsSquash = parameters.allowed_merge_methods?.includes('squash') === false;
  const signingFix = rules.canSign ? 'set `sign_commits` to `auto`' : "GitHub signs none for a person's token";
  return [
    approvals > 0 && counted(approvals, 'approving review'),
    parameters.require_code_owner_review === true && "a code owner's review",
    parameters.required_review_thread_resolution === true && 'every review thread to be resolved',
    forbidsSquash &&
      config.merge_strategy === 'squash-merge' &&
      'another method than the squash that `squash-merge` uses',
    checks.length > 0 && `these status checks to pass: ${codeList(checks)}`,
    checks.includes(COMMIT_STATUS) && `\`statuses: write\` for the job, so that Ralph can set \`${COMMIT_STATUS}\``,
    type === 'required_signatures' &&
      !signsCommits(rules, config) &&
      `signed commits, and Ralph's are not: ${signingFix}`,
    WITHOUT_PARAMETERS[type] ?? false,
  ].filter((need) => typeof need === 'string');
}
