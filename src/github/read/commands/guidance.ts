/** What rounds on the pull request take into the request, besides the review threads. */
import type { IssueSnapshot } from '../issue-reader.js';
import type { People } from '../people.js';
import type { Post } from '../queries.js';
import { submittedReviews, wordsOf, type PostedCommand } from './posted-commands.js';

interface Rounds {
  /** Anyone's commands. */
  posted: PostedCommand[];
  /** Maintainers' requests for work or for changes. */
  rounds: Post[];
  /** A round from before this time took in only its own words. */
  oldUntil: number;
}

const WITHOUT_WORDS = 'Deal with the open review threads.';

/** Oldest first. A comment or a review that no round has followed yet is left out, so that it starts nothing. */
export async function guidanceOn(
  snapshot: IssueSnapshot,
  { posted, rounds, oldUntil }: Rounds,
  people: People,
): Promise<Post[]> {
  const { pull, comments } = snapshot;
  const onPull = posted.filter(({ isOnPull }) => isOnPull);
  const times = rounds.map(({ createdAt }) => createdAt);
  const [from, until] = [Math.max(0, ...times.filter((time) => time <= oldUntil)), Math.max(0, ...times)];

  const reviews = submittedReviews(snapshot).filter(({ state }) => state !== 'DISMISSED');
  const commandsElsewhere = onPull.filter(({ command }) => command.addsToRequest).map(({ post }) => post);
  const remarks = [...(pull?.comments ?? []), ...reviews].filter(
    ({ createdAt }) => createdAt > from && createdAt <= until,
  );
  const asking = rounds.filter((post) => !comments.includes(post));
  const posts = [...new Map([...remarks, ...commandsElsewhere, ...asking].map((post) => [post.id, post])).values()];
  await people.lookUp(posts.map(({ writer }) => writer));

  return posts
    .filter(({ writer }) => people.isMaintainer(writer))
    .sort((a, b) => a.createdAt - b.createdAt)
    .flatMap((post) => {
      const body = wordsOf([post], onPull)[0]?.body.trim() || (asking.includes(post) && WITHOUT_WORDS);
      return body ? { ...post, body } : [];
    });
}
