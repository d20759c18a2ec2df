/** What the repository's rules mean for Ralph's pushes. */
import type { Config } from '../../config/config.js';
import { code } from '../../text/markdown.js';
import { clip } from '../../text/shorten.js';
import type { Subject } from '../gates/gate.js';
import type { BranchRules, Rule } from './schema.js';

/** The committer of every commit that GitHub signs. */
const GITHUB_COMMITTER = 'noreply@github.com';
const NEEDS_APP = "GitHub signs commits only for the job's own token or an App's, and `github_token` is a person's.";

/** These refuse a push of any commit that has not been somewhere else first. */
const AGAINST_EVERY_PUSH: Record<string, string | undefined> = {
  update: 'restricts updates',
  pull_request: 'requires a pull request for every change',
  required_status_checks: 'requires status checks to pass before a push',
  required_deployments: 'requires a deployment before a push',
  merge_queue: 'requires the merge queue',
  workflows: 'requires workflows to pass before a push',
  code_scanning: 'requires code scanning results before a push',
};

const hasRule = (rules: Rule[], type: string) => rules.some((rule) => rule.type === type);

export function forbidsMerges(rules: BranchRules | undefined): boolean {
  return hasRule(rules?.onBranch ?? [], 'required_linear_history');
}

export function signsCommits({ onBranch, onBase, canSign }: BranchRules, { sign_commits }: Config): boolean {
  const isRequired = hasRule([...onBranch, ...onBase], 'required_signatures');
  return canSign && (sign_commits === 'auto' ? isRequired : sign_commits === 'true');
}

/** The causes and their fixes, or undefined if no rule stands in the way. */
export function reasonPushIsRefused(subject: Subject): string | undefined {
  const { state, config } = subject;
  const { rules } = state.run;
  if (!rules) return undefined;
  if (config.sign_commits === 'true' && !rules.canSign) {
    return `\`sign_commits\` is on, but ${NEEDS_APP} Use one of those, or turn \`sign_commits\` off.`;
  }

  const objections = new Set(rules.onBranch.flatMap((rule) => objectionOf(rule, rules, subject) ?? []));
  if (objections.size === 0) return undefined;
  return [
    `GitHub would refuse Ralph's pushes to ${code(state.branch)}, so no model was called.`,
    [...objections].map((objection) => `- A rule ${objection}`).join('\n'),
    `Exempt ${code(`${config.branch_prefix}**`)} from the rule, let Ralph's token bypass it, or change \`branch_prefix\`. Then run Ralph again.`,
  ].join('\n\n');
}

function objectionOf(rule: Rule, rules: BranchRules, { state, config }: Subject): string | undefined {
  const isSigned = signsCommits(rules, config);
  const unless = (what: string, value: string, setting: string) =>
    isBrokenBy(value, rule)
      ? `says that ${what} ${patternText(rule)}, and it is ${code(value)} (${setting}).`
      : undefined;

  switch (rule.type) {
    case 'creation':
      return state.pushed === null ? 'restricts the creation of branches.' : undefined;
    case 'required_signatures':
      if (isSigned) return undefined;
      return `requires signed commits. ${rules.canSign ? 'Set `sign_commits` to `auto`.' : NEEDS_APP}`;
    case 'branch_name_pattern':
      return state.pushed === null ? unless("a branch's name", state.branch, '`branch_prefix`') : undefined;
    case 'commit_author_email_pattern':
      // GitHub chooses the author of a commit that it signs.
      return isSigned ? undefined : unless("the author's address", config.commit_author_email, '`commit_author_email`');
    case 'committer_email_pattern':
      return isSigned
        ? unless("the committer's address", GITHUB_COMMITTER, '`sign_commits`')
        : unless("the committer's address", config.commit_author_email, '`commit_author_email`');
    default:
      return AGAINST_EVERY_PUSH[rule.type]?.concat('.');
  }
}

/** Such as "must start with `x`". */
export function patternText({ parameters: { operator = '', pattern = '', negate } = {} }: Rule): string {
  const verbs: Record<string, string> = { starts_with: 'start with', ends_with: 'end with', contains: 'contain' };
  return `must ${negate ? 'not ' : ''}${verbs[operator] ?? 'match'} ${code(clip(pattern, 500))}`;
}

/** False for a pattern that JavaScript cannot read: GitHub has the last word at the push. */
function isBrokenBy(value: string, { parameters: { operator, pattern = '', negate = false } = {} }: Rule): boolean {
  if (operator === 'starts_with') return value.startsWith(pattern) === negate;
  if (operator === 'ends_with') return value.endsWith(pattern) === negate;
  if (operator === 'contains') return value.includes(pattern) === negate;
  try {
    // In Unicode mode, syntax that only GitHub's RE2 has is an error and is not misread.
    return operator === 'regex' && new RegExp(pattern, 'u').test(value) === negate;
  } catch {
    return false;
  }
}
