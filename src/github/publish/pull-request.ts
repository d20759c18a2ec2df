/** The requests that open, update and merge a pull request. */
import { messageOf } from '../../errors.js';
import { Halt } from '../../loop/halt.js';
import type { PullRequest } from '../../loop/state.js';
import { withBreakingMark, squashedBody } from '../../report/commit-message.js';
import {
  markedUnfinished,
  newPullText,
  updatedPullText,
  type PullParts,
  type PullText,
} from '../../report/pull-request/text.js';
import { MAX_SUBJECT_CHARS } from '../../report/titles.js';
import { plain } from '../../text/markdown.js';
import { clipAtWord } from '../../text/shorten.js';
import type { GitHub } from '../client.js';
import { isBot } from '../read/people.js';
import { isGraphQlError } from '../requests/graphql.js';
import { createOnce, NO_RETRY } from '../requests/retries.js';
import { hasStatus } from '../requests/status.js';

export interface PublishedPull {
  id: string;
  number: number;
  url: string;
  isDraft: boolean;
}

interface RestPull {
  node_id: string;
  number: number;
  html_url: string;
  draft?: boolean;
}

const fromRest = (pull: RestPull): PublishedPull => ({
  id: pull.node_id,
  number: pull.number,
  url: pull.html_url,
  isDraft: !!pull.draft,
});

interface NewPull {
  head: string;
  base: string;
  parts: PullParts;
  template: string | undefined;
}

/** A string says why Actions may not open it, and what a person can do. */
export async function openPull(
  github: GitHub,
  { head, base, parts, template }: NewPull,
): Promise<PublishedPull | string> {
  const { api, repo } = github;
  const open = async (shown: PullParts, draft: boolean) =>
    (await api.pulls.create({ ...repo, ...newPullText(shown, template), head, base, draft, ...NO_RETRY })).data;
  const create = () =>
    open(parts, true).catch((error: unknown) => {
      if (!hasStatus(error, 422) || !/\bdrafts?\b.*\bnot\b/i.test(messageOf(error))) throw error;
      return open(markedUnfinished(parts), false);
    });
  const find = async () => (await api.pulls.list({ ...repo, state: 'open', head: `${repo.owner}:${head}` })).data[0];
  try {
    return fromRest(await createOnce<RestPull>(github.waits, create, find));
  } catch (error) {
    if (!/not permitted to create/i.test(messageOf(error))) throw error;
    const compare = `${github.url}/compare/${[base, head].map(encodeURI).join('...')}?expand=1`;
    return `The work is pushed, but this repository does not let Actions open pull requests. Turn on "Allow GitHub Actions to create and approve pull requests" under Settings > Actions > General and run Ralph again, or [open it yourself](${compare}).`;
  }
}

/** False if GitHub will not reopen it, as after its branch was deleted and made anew. */
export async function reopenPull({ api, repo }: GitHub, pull: PublishedPull): Promise<boolean> {
  try {
    await api.pulls.update({ ...repo, pull_number: pull.number, state: 'open' });
    return true;
  } catch (error) {
    if (hasStatus(error, 422)) return false;
    throw error;
  }
}

/** A pull request as it stands, which must have been read just now: people may write in it at any time. */
type LivePull = PublishedPull & PullText;

/** Undefined once it is closed. */
export async function readPull({ api, repo }: GitHub, { number }: PublishedPull): Promise<LivePull | undefined> {
  const { data } = await api.pulls.get({ ...repo, pull_number: number });
  return data.state === 'open' ? { ...fromRest(data), title: data.title, body: data.body ?? '' } : undefined;
}

export async function updatePull(github: GitHub, pull: LivePull, parts: PullParts, wantsDraft: boolean): Promise<void> {
  const needsMark = wantsDraft && !pull.isDraft && !(await convertToDraft(github, pull));
  const text = updatedPullText(pull, needsMark ? markedUnfinished(parts) : parts);
  if (text.title !== pull.title || text.body !== pull.body) {
    await github.api.pulls.update({ ...github.repo, pull_number: pull.number, ...text });
  }
  if (pull.isDraft && !wantsDraft) await mutate(github, 'markPullRequestReadyForReview', pull);
}

/** False if GitHub refuses. Where drafts are not available, it may say only that the token has no permission. */
async function convertToDraft(github: GitHub, pull: PublishedPull): Promise<boolean> {
  try {
    await mutate(github, 'convertPullRequestToDraft', pull);
    return true;
  } catch (error) {
    if (isGraphQlError(error)) return false;
    throw error;
  }
}

function mutate({ api }: GitHub, mutation: string, { id }: PublishedPull): Promise<unknown> {
  return api.graphql(`mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`, { id });
}

interface Merge {
  /** The commit that passed the gates. */
  commit: string;
  base: string;
  issue: number;
  signOff: boolean;
  /** GitHub has long since worked out whether it can be merged, so a refusal is not tried again. */
  isMergeabilityKnown?: boolean;
}

export type MergeResult = Pick<PullRequest, 'mergeCommit' | 'mergeRefusal'>;

/** GitHub merges only if the head is still `commit`, and only as its branch protection allows. */
export async function squashMerge(
  { api, repo }: GitHub,
  pull: Pick<PublishedPull, 'number'>,
  { commit, base, issue, signOff, isMergeabilityKnown }: Merge,
): Promise<MergeResult> {
  const target = { ...repo, pull_number: pull.number };
  const live = async () => (await api.pulls.get(target)).data;
  const { title, base: actual, user } = await live();
  // Someone else may have opened or retargeted the pull request, and the gates know nothing of that branch.
  if (actual.ref !== base) return { mergeRefusal: `It goes into ${actual.ref}, and Ralph merges only into ${base}.` };

  try {
    const suffix = ` (#${pull.number})`;
    // The commits only add to the squashed commit's message, so a failure to list them does not hold up the merge.
    const commits = await api.paginate(api.pulls.listCommits, { ...target, per_page: 100 }).catch(() => []);
    // The squashed commit's author is the pull request's. Only a bot's address follows from its name.
    const author = `${user.login} <${user.id}+${user.login}@users.noreply.github.com>`;
    const messages = commits.map((each) => each.commit.message);
    const message = {
      commit_title: clipAtWord(withBreakingMark(plain(title), messages), MAX_SUBJECT_CHARS - suffix.length) + suffix,
      commit_message: squashedBody(issue, messages, signOff && isBot(user.login) ? author : undefined),
    };
    const { data } = await api.pulls.merge({
      ...target,
      ...message,
      sha: commit,
      merge_method: 'squash',
      ...(isMergeabilityKnown && NO_RETRY),
    });
    return { mergeCommit: data.sha };
  } catch (error) {
    if (error instanceof Halt) throw error;
    // The refusal may be of a retry, after a merge whose answer was lost.
    const { merged, merge_commit_sha: mergeCommit } = await live();
    return merged && mergeCommit ? { mergeCommit } : { mergeRefusal: messageOf(error) };
  }
}
