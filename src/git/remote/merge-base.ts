/** Finds where two commits forked, in a clone that may be shallow. */
import { UserError } from '../../errors.js';
import { short } from '../../text/figures.js';
import type { Checkout } from '../checkout.js';

/** Fetches more history only until the fork is found. */
export async function mergeBaseWith(checkout: Checkout, other: string, commit = 'HEAD'): Promise<string> {
  do {
    const { ok, stdout } = await checkout.git.attempt(['merge-base', commit, other]);
    if (ok) return stdout.trim();
  } while (await checkout.remote.deepen());
  throw new UserError(
    `Ralph's branch shares no history with ${short(other)}. Delete or rename the branch, or correct base_branch.`,
  );
}
