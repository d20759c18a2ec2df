/** The text of a linked issue or pull request that counts, by the same rules as on the request's own issue. */
import { counts, type Trust } from '../../loop/trust.js';
import { isOnlyACommand } from '../commands.js';
import { labelledByPeople } from '../family/marks.js';
import { isRalphsPullText } from '../markers.js';
import { isByPerson } from '../read/commands/posted-commands.js';
import { isBot, type People } from '../read/people.js';
import type { Post } from '../read/queries.js';
import type { Topic } from './queries.js';

export interface Comment extends Post {
  /** The file, for a comment in a review thread. */
  path?: string;
}

export interface CountingText {
  title: Post | undefined;
  body: Post | undefined;
  /** Oldest first. */
  comments: Comment[];
  /** How many comments do not count. */
  untrusted: number;
  /** It has comments from before those that were read. */
  hasEarlier: boolean;
}

/** Everyone whose access matters, those most likely to be maintainers first. */
export function peopleOn(topics: Topic[], triggerLabel: string): (string | undefined)[] {
  const comments = topics.flatMap(commentsOn).reverse();
  return [
    ...topics.flatMap(({ issue }) => [issue.body.writer, issue.title.writer]),
    ...topics.flatMap((topic) => labellingsOf(topic, triggerLabel)).map(({ actor }) => actor),
    ...[...comments.filter((post) => post.byInsider), ...comments].map(({ writer }) => writer),
  ];
}

export function countingText(topic: Topic, people: People, triggerLabel: string): CountingText {
  const { issue, pull } = topic;
  const { author } = issue.body;
  const approvals = labellingsOf(topic, triggerLabel).filter(({ actor }) => people.isMaintainer(actor));
  // Only its own label approves a linked issue. Whoever approved the request may never have followed the link.
  const trust: Trust = {
    isMaintainer: (login) => people.isMaintainer(login),
    issueAuthor: author !== undefined && isBot(author) ? undefined : author,
    approvedAt: Math.max(0, ...approvals.map(({ createdAt }) => createdAt)),
  };
  const isTrusted = ({ writer, writtenAt }: Post) => writer !== undefined && counts(writer, writtenAt, trust);
  // With a person's token, what agents wrote in Ralph's pull request stands under a maintainer's name.
  const ifTrusted = (post: Post) => (isTrusted(post) && !isRalphsPullText(issue.body.body) ? post : undefined);

  const said = commentsOn(topic);
  const comments = said.filter(isTrusted);
  const threads = pull ? [pull.reviewThreads, ...pull.reviewThreads.items.map((thread) => thread.comments)] : [];
  return {
    title: ifTrusted(issue.title),
    body: ifTrusted(issue.body),
    comments,
    untrusted: said.length - comments.length,
    hasEarlier: [issue.comments, pull?.reviews, ...threads].some((list) => list?.before !== undefined),
  };
}

/** The label approves nothing on a pull request. */
function labellingsOf({ issue, pull }: Topic, triggerLabel: string) {
  return pull ? [] : labelledByPeople(issue, issue.comments.items, triggerLabel);
}

function commentsOn({ issue, pull }: Topic): Comment[] {
  const reviews = pull?.reviews.items.filter(({ state }) => state !== 'PENDING') ?? [];
  const inThreads = (pull?.reviewThreads.items ?? []).flatMap(({ path, comments }) =>
    comments.items.filter(({ publishedAt }) => publishedAt < Infinity).map((post) => ({ ...post, path })),
  );
  return [...issue.comments.items, ...reviews, ...inThreads]
    .filter((post) => post.body.trim() && isByPerson(post) && !isOnlyACommand(post.body))
    .sort((a, b) => a.createdAt - b.createdAt);
}
