/** Turns what is written on the issue and its pull request into the pieces of a request. */
import { piece, type Piece } from '../loop/request.js';
import { trusted, type Trusted, type Written } from '../loop/trust.js';
import type { Sanitiser } from '../report/sanitiser.js';
import type { Snapshot } from './conversation.js';
import { isBot, type People } from './people.js';
import type { Post, Thread } from './queries.js';
import { isPersons, type Signals } from './signals.js';
import { visibleText, visibleTitle } from './visible-text.js';
import { commandIn } from './vocabulary.js';

export class Pieces {
  /** Parsing Markdown is slow, and most posts are the same at every look. */
  private readonly parsed = new Map<string, { body: string; piece: Piece }>();

  constructor(
    private readonly people: People,
    private readonly sanitiser: Sanitiser,
  ) {}

  /** The text that counts. Where a stranger has changed it, the stored version stands in. */
  ofIssue({ issue, comments }: Snapshot, { approvedAt }: Signals, stored: Piece[]): Trusted {
    const { people } = this;
    const { author } = issue.body;
    const issueAuthor = author && (!isBot(author) || people.isMaintainer(author)) ? author : undefined;
    const written = (post: Post, id: string, kind: Piece['kind']): Written => {
      const { writer = '' } = post;
      // A stranger's text is never used, and may be built to keep a parser busy.
      const mayCount = people.isMaintainer(writer) || writer === issueAuthor;
      return { writer, piece: this.pieceOf(mayCount ? post : { ...post, body: '' }, id, kind) };
    };
    const said = comments.filter((post) => isPersons(post) && !commandIn(post.body));
    const live = [
      written(issue.title, 'title', 'title'),
      written(issue.body, 'body', 'body'),
      ...said.map((post) => written(post, post.id, 'comment')),
    ];
    return trusted(live, stored, { isMaintainer: (login) => people.isMaintainer(login), issueAuthor, approvedAt });
  }

  /** Threads count as they stood at the last request for a review, so a reply alone does not start Ralph again. */
  async ofReview({ reviews }: Signals, threads: Thread[]): Promise<Piece[]> {
    const askedAt = reviews.at(-1)?.createdAt ?? 0;
    const before = (thread: Thread) => thread.comments.filter((post) => isPersons(post) && post.createdAt <= askedAt);
    await this.people.lookUp(threads.flatMap(before).map((post) => post.writer));

    const guidance = reviews.map((post) =>
      this.pieceOf({ ...post, body: post.body || 'Deal with the open review threads.' }, post.id, 'comment'),
    );
    const counting = threads.flatMap((thread) => {
      const posts = before(thread).filter((post) => this.people.isMaintainer(post.writer));
      const [first] = posts;
      if (!first) return [];
      const { id, path, isResolved: resolved } = thread;
      const said = posts.map((post) => `${post.author ?? 'someone'}: ${this.pieceOf(post, post.id, 'comment').text}`);
      const whole = piece({
        id,
        kind: 'thread',
        text: said.join('\n\n'),
        author: first.author ?? '',
        writtenAt: first.createdAt,
      });
      const place = { id, path, line: thread.line ?? thread.originalLine, resolved };
      const hunk = resolved ? '' : this.sanitiser.redactKnown(first.hunk.slice(-2000));
      return { ...whole, text: resolved ? '' : whole.text, thread: { ...place, hunk } };
    });
    return [...guidance, ...counting];
  }

  private pieceOf({ body, author = 'ghost', writtenAt }: Post, id: string, kind: Piece['kind']): Piece {
    const earlier = this.parsed.get(id);
    if (earlier?.body === body) return { ...earlier.piece, writtenAt };

    const exact = piece({
      id,
      kind,
      author,
      writtenAt,
      text: kind === 'title' ? visibleTitle(body) : visibleText(body),
    });
    const safe = { ...exact, text: this.sanitiser.redactKnown(exact.text) };
    this.parsed.set(id, { body, piece: safe });
    return safe;
  }
}
