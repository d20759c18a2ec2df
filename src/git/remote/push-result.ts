/** Reads the output of `git push --porcelain`. */
import type { GitResult } from '../git.js';
import { readRefusal } from './refusal.js';
import type { PushResult } from './remote.js';

const BEHIND = /\[rejected\]|cannot lock ref|failed to update ref/;
const WORKFLOWS_REFUSED = /refusing to allow .* workflow.*/;
const REFUSED = /\[remote rejected\]/;
const TRANSIENT = /Internal Server Error|due to (a )?timeout|\btimed out\b|fatal error in commit_refs|\] \(failure\)/i;

export function pushResultOf({ ok, stdout, stderr }: GitResult): PushResult {
  if (ok) return { kind: 'pushed' };
  const refusal = readRefusal(stdout, stderr);
  // A secret comes first: a workflow file that is withheld would be posted as a patch.
  const [message] = refusal.isSecret ? [] : (WORKFLOWS_REFUSED.exec(stdout + stderr) ?? []);
  if (message) return { kind: 'workflows-refused', message };
  return BEHIND.test(stdout) ? { kind: 'behind' } : { kind: 'refused', refusal };
}

/** Whether the server has decided on the push. A refusal for a timeout or an internal error is worth a retry. */
export function isFinalAnswer({ stdout, stderr }: GitResult): boolean {
  if (BEHIND.test(stdout)) return true;
  return REFUSED.test(stdout) && (!TRANSIENT.test(stdout + stderr) || readRefusal(stdout, stderr).isSecret);
}
