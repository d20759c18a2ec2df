/** Ralph's comments. Each starts with a marker, by which it is found again and never written twice. */
import type { GitHub } from '../client.js';
import type { Post } from '../read/queries.js';
import { createOnce, NO_RETRY } from '../requests/retries.js';
import { ignoreStatus } from '../requests/status.js';

/** Anyone can write a marker, so only a comment by Ralph's own identity is believed. An edit may have moved it down. */
export function ownComment(comments: Post[], marker: string): Post | undefined {
  const isMarked = ({ body, isEdited }: Post) =>
    isEdited ? body.split(/\r?\n/).includes(marker) : body.startsWith(marker);
  return comments.findLast((comment) => comment.isOwn && isMarked(comment));
}

export async function addComment(
  { api, repo, waits }: GitHub,
  number: number,
  body: string,
  find: () => Promise<number | undefined>,
) {
  return createOnce(
    waits,
    async () => (await api.issues.createComment({ ...repo, issue_number: number, body, ...NO_RETRY })).data.id,
    find,
  );
}

/** False if someone has deleted the comment. */
export async function rewriteComment({ api, repo }: GitHub, id: number, body: string): Promise<boolean> {
  const updated = await api.issues.updateComment({ ...repo, comment_id: id, body }).catch(ignoreStatus(404));
  return updated !== undefined;
}

/** Undefined if someone has deleted the comment. */
export async function readComment({ api, repo }: GitHub, id: number) {
  const found = await api.issues.getComment({ ...repo, comment_id: id }).catch(ignoreStatus(404));
  return found && { id, body: found.data.body ?? '' };
}

export async function deleteComment({ api, repo }: GitHub, id: number): Promise<void> {
  await api.issues.deleteComment({ ...repo, comment_id: id });
}

/** Says something once on an issue or pull request that is not Ralph's to work on. */
export async function explainOnce(github: GitHub, number: number, marker: string, text: string): Promise<void> {
  const find = async () => {
    const query = { ...github.repo, issue_number: number, per_page: 100 };
    const comments = await github.api.paginate(github.api.issues.listComments, query);
    return comments.find((comment) => comment.body?.startsWith(marker))?.id;
  };
  if ((await find()) === undefined) await addComment(github, number, `${marker}\n${text}`, find);
}

export async function acknowledge({ api, repo }: GitHub, issue: number, comment: number | undefined): Promise<void> {
  const reaction = { ...repo, content: 'eyes', ...NO_RETRY } as const;
  if (comment === undefined) await api.reactions.createForIssue({ ...reaction, issue_number: issue });
  else await api.reactions.createForIssueComment({ ...reaction, comment_id: comment });
}
