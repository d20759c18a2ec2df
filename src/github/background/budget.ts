/** Makes the text of linked issues and pull requests fit a prompt, and names what does not. */
import type { LinkedTopic } from '../../loop/ports/source.js';
import { counted } from '../../text/figures.js';
import type { Sanitiser } from '../../text/sanitiser.js';
import { clipMiddle } from '../../text/shorten.js';
import { DELETED_ACCOUNT } from '../read/request/pieces.js';
import { visibleText, visibleTitle } from '../read/request/visible-text.js';
import type { CountingText } from './counting-text.js';
import type { Topic } from './queries.js';

const MAX_CHARS = { all: 40_000, one: 15_000 };
/** What a comment's heading takes in a prompt, roughly. */
const HEADING_CHARS = 60;
/** A comment that would be cut to less than this is left out whole. */
const MIN_COMMENT_CHARS = 300;

export interface Linked {
  topics: LinkedTopic[];
  /** The posts that are shown, whole, for their images. */
  posts: { id: string; number: number; text: string }[];
  leftOut: string[];
}

export interface Shown {
  number: number;
  topic: Topic;
  text: CountingText;
}

/** `named` holds the REST ids of the comments that links point at. */
export function withinBudget(shown: Shown[], named: Set<number>, sanitiser: Sanitiser): Linked {
  const fitted = new Map<Shown, ReturnType<typeof fit>>();
  let room = MAX_CHARS.all;
  // The shortest go first, so that what they leave of an equal share goes to the longer ones.
  for (const each of shown.toSorted((a, b) => lengthOf(a.text) - lengthOf(b.text))) {
    const share = Math.min(MAX_CHARS.one, Math.floor(room / (shown.length - fitted.size)));
    const part = fit(each, share, named, sanitiser);
    fitted.set(each, part);
    room -= part.chars;
  }
  const parts = shown.flatMap((each) => fitted.get(each) ?? []);
  return {
    topics: parts.map(({ topic }) => topic),
    posts: parts.flatMap(({ posts }) => posts),
    leftOut: parts.flatMap(({ leftOut }) => leftOut),
  };
}

function lengthOf({ body, comments }: CountingText): number {
  return comments.reduce((sum, post) => sum + post.body.length, body?.body.length ?? 0);
}

/** The body comes first, then the comments that a link has `named`, then the newest. */
function fit({ number, topic, text }: Shown, maxChars: number, named: Set<number>, sanitiser: Sanitiser) {
  const posts: Linked['posts'] = [];
  const title = sanitiser.redactKnown(visibleTitle(text.title?.body ?? ''));
  let room = maxChars - title.length;
  let cutChars = 0;

  function take({ id, body }: { id: string; body: string }, most: number): string {
    const whole = sanitiser.redactKnown(visibleText(body)).trim();
    const kept = clipMiddle(whole, most);
    posts.push({ id, number, text: whole });
    cutChars += whole.length - kept.length;
    room -= kept.length + HEADING_CHARS;
    return kept;
  }

  const commentChars = text.comments.reduce((sum, { body }) => sum + body.length + 2 * HEADING_CHARS, 0);
  const body = text.body && take(text.body, Math.max(Math.floor(room / 2), room - commentChars));
  const newestFirst = text.comments.toReversed();
  const kept = new Map<string, string>();
  for (const post of new Set([...newestFirst.filter(({ restId }) => named.has(restId)), ...newestFirst])) {
    if (room < Math.min(post.body.length, MIN_COMMENT_CHARS)) break;
    kept.set(post.id, take(post, room));
  }
  const comments = text.comments.flatMap(({ id, author = DELETED_ACCOUNT, path }) => {
    const said = kept.get(id);
    return said ? { author, path, text: said } : [];
  });

  const leftOut = omissionsOf(number, text, { cutChars, dropped: text.comments.length - kept.size });
  const shown: LinkedTopic = {
    number,
    kind: topic.pull ? 'pull request' : 'issue',
    state: topic.pull?.merged ? 'merged' : topic.issue.closed ? 'closed' : 'open',
    title,
    body: body ?? '',
    comments,
  };
  return { topic: shown, posts, leftOut, chars: maxChars - room };
}

/** `dropped` is the number of comments that count and did not fit. */
function omissionsOf(
  number: number,
  text: CountingText,
  { cutChars, dropped }: { cutChars: number; dropped: number },
): string[] {
  const unapproved = (['title', 'body'] as const).filter((part) => !text[part]).join(' and ');
  return [
    unapproved !== '' && `the ${unapproved} of #${number} (not written or approved by a maintainer)`,
    text.untrusted > 0 && `${counted(text.untrusted, 'comment')} on #${number} (not known to be by a maintainer)`,
    cutChars > 0 && `${cutChars} characters of #${number} (too long)`,
    text.hasEarlier
      ? `the earlier comments on #${number} (too long)`
      : dropped > 0 && `${counted(dropped, 'earlier comment')} on #${number} (too long)`,
  ].filter((each) => each !== false);
}
