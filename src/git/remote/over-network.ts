/** Runs a git command that talks to GitHub, and retries it unless the token was refused. */
import pRetry, { AbortError } from 'p-retry';
import { UserError } from '../../errors.js';
import type { Git, GitResult } from '../git.js';

const RETRIES = { retries: 3, minTimeout: 500, factor: 3 };
const NOT_AUTHORISED = /Authentication failed|could not read Username|returned error: 40[13]|Repository not found/i;

/** `isAnswer` picks the failures that are given back as results, and not retried. */
export function overNetwork(git: Git, args: string[], isAnswer?: (result: GitResult) => boolean): Promise<GitResult> {
  return pRetry(async () => {
    const result = await git.attempt(args);
    if (result.ok || isAnswer?.(result)) return result;

    const said = `git ${args[0] ?? ''} failed: ${`${result.stdout}${result.stderr}`.trim()}`;
    if (!NOT_AUTHORISED.test(said)) throw new UserError(`${said}\nRun Ralph again once GitHub can be reached.`);
    const cause = 'GitHub refused the token. It needs `contents: write`, and an App token expires after an hour.';
    throw new AbortError(new UserError(`${cause}\n${said}`));
  }, RETRIES);
}
