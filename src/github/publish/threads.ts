/** Answers review threads. */
import type { ThreadReply } from '../../report/pull-request/replies.js';
import type { GitHub } from '../client.js';
import { isSettled } from '../read/commands/posted-commands.js';
import type { IssueReader } from '../read/issue-reader.js';
import type { Pull } from '../read/queries.js';
import { createOnce, NO_RETRY } from '../requests/retries.js';
import { ownComment } from './comments.js';

const REPLY = `mutation($id: ID!, $body: String!) {
  addPullRequestReviewThreadReply(input: { pullRequestReviewThreadId: $id, body: $body }) { clientMutationId }
}`;
const RESOLVE = 'mutation($id: ID!) { resolveReviewThread(input: { threadId: $id }) { clientMutationId } }';

export async function answerThreads(reader: IssueReader, pull: Pull, replies: ThreadReply[]): Promise<void> {
  const { github } = reader;
  const unanswered = async () => {
    const threads = new Map((await reader.threads(pull)).map((thread) => [thread.id, thread]));
    return replies.filter(({ thread: id, marker }) => {
      const thread = threads.get(id);
      return thread !== undefined && !isSettled(thread) && !ownComment(thread.comments, marker);
    });
  };

  // A thread is resolved only along with its reply, so one that a person opens again stays open.
  for (const reply of await unanswered()) {
    const { thread: id, marker, text } = reply;
    const find = async () => ((await unanswered()).includes(reply) ? undefined : reply);
    await replyInThread(github, id, `${marker}\n${text}`, find);
    if (reply.resolves) await github.api.graphql(RESOLVE, { id });
  }
}

/** `find` gives something if an attempt that seemed to fail has worked. */
export async function replyInThread(
  { api, waits }: GitHub,
  id: string,
  body: string,
  find: () => Promise<unknown>,
): Promise<void> {
  await createOnce(waits, () => api.graphql(REPLY, { id, body, ...NO_RETRY }), find);
}
