/** Which branch an issue's work is on. It may date from before `branch_prefix` was changed. */
import { branchOf, prefixOf, USUAL_PREFIX } from '../branch-names.js';
import { branchIn, isOwn, statusCommentOn } from '../status-header.js';
import type { IssueReader, IssueSnapshot } from './issue-reader.js';

/** The branch that the status comment was written for, if there is such a comment. */
export function notedBranch(snapshot: IssueSnapshot, issue: number, isBelieved = isOwn): string | undefined {
  const comment = statusCommentOn(snapshot, isBelieved);
  if (!comment) return undefined;
  const noted = branchIn(comment.body) ?? '';
  return prefixOf(noted, issue) === undefined ? branchOf(issue, USUAL_PREFIX) : noted;
}

/** A look at the issue from the branch that earlier runs used. The request source moves on if that is not on GitHub. */
export async function firstLook(reader: IssueReader, prefix: string, isBelieved = isOwn): Promise<IssueSnapshot> {
  const { number: issue } = reader;
  const snapshot = await reader.look(branchOf(issue, prefix));
  const isInUse = snapshot.remoteHead !== null || snapshot.pull !== undefined;
  const earlier =
    notedBranch(snapshot, issue, isBelieved) ?? (isInUse ? snapshot.branch : branchOf(issue, USUAL_PREFIX));
  return reader.latest(earlier);
}
