/** The commands on an issue and its pull request, wherever they were given, and Ralph's replies to them. */
import { commandIn, commandOnPullIn, firstReleaseCommandIn, REQUEST, type GivenCommand } from '../../commands.js';
import { hasMarker, replyKeyOf, replyKeysIn } from '../../markers.js';
import { ledgerOn, looksLikeStatusComment } from '../../status-header.js';
import type { IssueSnapshot } from '../issue-reader.js';
import { isBot } from '../people.js';
import type { Post, Thread } from '../queries.js';

/** Where something was written, and so where the reply goes. */
export interface Place {
  /** The issue's number, or the pull request's. */
  number: number;
  thread?: Thread;
}

export interface PostedCommand extends GivenCommand {
  post: Post;
  place: Place;
  isOnPull: boolean;
  /** The first release dealt with it. It keeps the meaning that it had then, and gets no reply. */
  isOld: boolean;
}

/** A person who edits the status comment does not make it part of the request. */
const isByRalph = (post: Post) => hasMarker(post.body) || (post.isOwn && looksLikeStatusComment(post));
export const isByPerson = (post: Post) => !post.isHidden && !isByRalph(post);

/** The commands, whoever gave them, oldest first. `oldUntil` is the watermark `firstReleaseUntil`. */
export function postedCommands(snapshot: IssueSnapshot, reviewCommand: string, oldUntil: number): PostedCommand[] {
  function commandsAmong(posts: Post[], place: Place, wasRead: (given: GivenCommand) => boolean): PostedCommand[] {
    const isOnPull = place.number !== snapshot.number;
    return posts.filter(isByPerson).flatMap((post) => {
      const isOld = post.createdAt <= oldUntil;
      const read = isOld ? firstReleaseCommandIn : commandIn;
      const given = isOnPull ? commandOnPullIn(post.body, reviewCommand, read) : read(post.body);
      return given && (!isOld || wasRead(given)) ? { ...given, post, place, isOnPull, isOld } : [];
    });
  }

  const { number, comments, pull } = snapshot;
  const inThread = (thread: Thread) =>
    thread.comments
      .filter(({ publishedAt }) => publishedAt < Infinity)
      .map((post) => ({ ...post, createdAt: post.publishedAt }));
  const onPull = pull && [
    ...commandsAmong(pull.comments, { number: pull.number }, () => true),
    ...commandsAmong(submittedReviews(snapshot), { number: pull.number }, ({ command }) => command === REQUEST),
    ...pull.threads.flatMap((thread) => commandsAmong(inThread(thread), { number: pull.number, thread }, () => false)),
  ];
  const all = [...commandsAmong(comments, { number }, () => true), ...(onPull ?? [])];
  return all.sort((a, b) => a.post.createdAt - b.post.createdAt);
}

/** People's posts as an agent reads them. Of a command, that is only the words that it adds to the request. */
export function wordsOf<Written extends Post>(posts: Written[], commands: PostedCommand[]): Written[] {
  const byPost = new Map(commands.map((each) => [each.post.id, each]));
  return posts.filter(isByPerson).flatMap((post) => {
    const given = byPost.get(post.id);
    if (!given) return post;
    return given.command.addsToRequest && given.argument ? { ...post, body: given.argument } : [];
  });
}

/** A request takes up a thread again, though GitHub leaves it resolved. */
export function isSettled({ isResolved, comments }: Thread): boolean {
  const last = comments.at(-1);
  return isResolved && !(last && isByPerson(last) && commandIn(last.body)?.command === REQUEST);
}

export function submittedReviews({ pull }: IssueSnapshot) {
  return pull?.reviews.filter(({ state }) => state !== 'PENDING') ?? [];
}

/** Ralph's replies by their keys. A reply by any bot counts, so that a change of token does not repeat them all. */
export function repliesOn({ comments, pull }: IssueSnapshot): Map<string, Post> {
  const posts = [...comments, ...(pull?.comments ?? []), ...(pull?.threads.flatMap((each) => each.comments) ?? [])];
  const believed = posts.filter(({ isOwn, author = '' }) => isOwn || isBot(author));
  return new Map(believed.flatMap((post) => replyKeysIn(post.body).map((key) => [key, post] as const)));
}

/** The commands that Ralph has still to reply to. The ledger remembers a reply that a person has deleted. */
export function unansweredAmong(commands: PostedCommand[], snapshot: IssueSnapshot): PostedCommand[] {
  const replies = repliesOn(snapshot);
  const repliedUntil = ledgerOn(snapshot)?.told?.repliedUntil ?? 0;
  return commands.filter(({ command, post, place, isOld }) => {
    // The worker's answer to the thread is the reply to a request that is made there.
    const isOwed = !isOld && !(place.thread && command === REQUEST);
    return isOwed && post.createdAt > repliedUntil && !replies.has(replyKeyOf(post.id));
  });
}
