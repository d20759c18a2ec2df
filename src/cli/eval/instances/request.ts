/** What an instance asks for: the issue that its commit closed, or else the commit's message. */
import { messageOf } from '../../../errors.js';
import { entriesOf, type Git } from '../../../git/git.js';
import { MAX_REQUEST_CHARS } from '../../../prompts/request.js';
import { plainText } from '../../../text/plain-text.js';
import { clipMiddle } from '../../../text/shorten.js';
import type { Origin } from '../../run/sources/origin.js';
import type { Evaluation } from '../evaluation.js';
import type { Candidate, FromCommit, InstanceRequest } from '../instance.js';
import type { ClosedIssues } from './closed-issue.js';

const MAX_MERGED_MESSAGES = 20;
const MENTIONS_A_NUMBER = /(#|\/issues\/)\d/;

export type RequestReader = (candidate: Candidate) => Promise<InstanceRequest>;

/** `origin` is undefined where there is no token, or no remote on GitHub. */
export function requestReader(evaluation: Evaluation, origin: Origin | undefined): RequestReader {
  const { source, location, terminal, stop, warnOnce } = evaluation;
  let issues: Promise<ClosedIssues> | undefined;

  async function closedIssue(message: string, committedAt: number) {
    if (!origin || !MENTIONS_A_NUMBER.test(message)) return undefined;
    try {
      // GitHub's client takes a while to load.
      issues ??= import('./closed-issue.js').then(({ openClosedIssues }) =>
        openClosedIssues({ origin, env: location.env, log: terminal.log, stop }),
      );
      return await (
        await issues
      )(message, committedAt);
    } catch (error) {
      stop.throwIfAborted();
      warnOnce(`An issue could not be read, so the commit's message is the request. ${messageOf(error)}`);
      return undefined;
    }
  }

  return async ({ parent, change }) => {
    if (change.kind === 'file') return { source: 'problem_statement', text: fitted(change.problemStatement) };

    const commits = await commitsOf(change, parent, source);
    const message = commits.map((each) => each.message).join('\n\n');
    const issue = await closedIssue(message, change.committedAt);
    const hashes = commits.map((each) => each.commit);
    const text = fitted(withoutHashes(issue?.text ?? message, hashes));
    return issue ? { source: 'issue', issue: issue.number, text } : { source: 'commit_message', text };
  };
}

/** A merge's own message often says no more than a branch's name, so those of the merged commits follow it. */
async function commitsOf({ commit, message, isMerge }: FromCommit, parent: string, git: Git) {
  if (!isMerge) return [{ commit, message }];
  const flags = ['-z', '--no-merges', '--reverse', `--max-count=${MAX_MERGED_MESSAGES}`, '--format=%H%n%B'];
  const merged = entriesOf(await git.run(['log', ...flags, '--encoding=UTF-8', `${parent}..${commit}`, '--']));
  const others = merged.map((entry) => {
    const [hash = '', ...lines] = entry.split('\n');
    return { commit: hash, message: lines.join('\n').trim() };
  });
  return [{ commit, message }, ...others];
}

/** With the hash of the fix, or of the commit that it was copied from, an agent could download the answer. */
export function withoutHashes(text: string, hashes: string[]): string {
  return text
    .replace(/^\(cherry picked from commit \w+\)$/gm, '')
    .replace(/\b[0-9a-f]{7,64}\b/g, (word) => (hashes.some((hash) => hash.startsWith(word)) ? '…' : word));
}

function fitted(text: string): string {
  return clipMiddle(plainText(text).trim(), MAX_REQUEST_CHARS);
}
