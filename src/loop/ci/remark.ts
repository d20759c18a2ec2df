/** What the status comment says about CI. */
import type { State } from '../state.js';
import type { Ci } from './schema.js';

const TOKEN_FIX = 'Give Ralph a GitHub App token as `github_token`, and CI starts by itself.';
const REMARKS: Record<Ci['status'], string | undefined> = {
  none: `CI has not started on this commit. What the job's default token pushes gets none until a maintainer approves it. With a GitHub App token as \`github_token\`, any CI that you have starts by itself.`,
  skipped: `CI skipped this commit, as a workflow that skips drafts does. To start it once the pull request is ready for review, close and reopen the pull request, or push a commit. With a GitHub App token as \`github_token\`, a workflow that runs on \`ready_for_review\` starts by itself.`,
  'awaiting-approval': `CI is waiting for a maintainer's approval on the pull request. ${TOKEN_FIX}`,
  running: 'CI is still running.',
  passed: undefined,
  failed: 'CI fails on this commit.',
};

/** Only once the run has ended with an open pull request, and only about the head. */
export function ciRemark({ ci, head, run, pullRequest }: State): string | undefined {
  if (!run.outcome || !pullRequest || pullRequest.mergeCommit) return undefined;
  if (!ci || ci.commit !== head?.commit) return undefined;
  const failsOnlyAsTheBase = ci.status === 'failed' && ci.failures.length === 0;
  return failsOnlyAsTheBase ? 'CI fails, but only where it fails on the base too.' : REMARKS[ci.status];
}
