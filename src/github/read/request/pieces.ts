/** Turns what is written on the issue and its pull request into the pieces of a request. */
import { piece, type Piece } from '../../../loop/request.js';
import { trusted, type Trusted, type Written } from '../../../loop/trust.js';
import type { Sanitiser } from '../../../text/sanitiser.js';
import { digestOfWritten } from '../../markers.js';
import type { Directives } from '../commands/directives.js';
import { isByPerson, isSettled, wordsOf } from '../commands/posted-commands.js';
import type { IssueSnapshot } from '../issue-reader.js';
import { isBot, type People } from '../people.js';
import type { Post, Thread } from '../queries.js';
import { visibleText, visibleTitle } from './visible-text.js';

/** The name under which GitHub shows every deleted account. */
export const DELETED_ACCOUNT = 'ghost';

/** Stands for the writer of a text that Ralph took from an approved plan. No account has such a name. */
const FROM_A_PLAN = 'an approved plan';

export class Pieces {
  /** Parsing Markdown is slow, and most posts are the same at every look. */
  private readonly parsed = new Map<string, { body: string; piece: Piece }>();

  constructor(
    private readonly people: People,
    private readonly sanitiser: Sanitiser,
  ) {}

  /**
   * The text that counts. Where a stranger has changed it, the stored version stands in. `byRalph` holds the hashes of
   * the title and body that Ralph wrote from an approved plan.
   */
  ofIssue(
    { issue, comments }: IssueSnapshot,
    directives: Directives,
    stored: Piece[],
    byRalph: string[] = [],
  ): Trusted {
    const { approvedAt } = directives;
    const isMaintainer = (login: string | undefined) => login === FROM_A_PLAN || this.people.isMaintainer(login);
    const issueAuthor = this.approvableAuthor(issue.body);
    const written = (post: Post, id: string, kind: Piece['kind']): Written => {
      // Deleted accounts cannot be told apart, so only the title and body are taken for a deleted author's.
      const person = post.writer ?? (kind === 'comment' ? '' : DELETED_ACCOUNT);
      const writer = kind !== 'comment' && byRalph.includes(digestOfWritten(post.body)) ? FROM_A_PLAN : person;
      // A stranger's text is never used, and may be built to keep a parser busy.
      const mayCount = isMaintainer(writer) || writer === issueAuthor;
      return { writer, piece: this.pieceOf(mayCount ? post : { ...post, body: '' }, id, kind) };
    };

    const storedIds = new Set(stored.filter(({ kind }) => kind === 'comment').map(({ id }) => id));
    // Its writer cannot take an approved comment out of the request by making it look like a command, or like Ralph's.
    const isHeld = (post: Post) => storedIds.has(post.id) && !post.isHidden && !isMaintainer(post.writer);
    const words = new Map(directives.comments.map((post) => [post.id, post]));
    const said = comments.flatMap((post) => words.get(post.id) ?? (isHeld(post) ? post : []));
    const live = [
      written(issue.title, 'title', 'title'),
      written(issue.body, 'body', 'body'),
      ...said.map((post) => written(post, post.id, 'comment')),
    ];
    return trusted(live, stored, { isMaintainer, issueAuthor, approvedAt });
  }

  /** Whose words a maintainer's approval covers: the issue's author, unless that is a bot that is not allowed. */
  approvableAuthor({ author = DELETED_ACCOUNT }: Post): string | undefined {
    return !isBot(author) || this.people.isMaintainer(author) ? author : undefined;
  }

  /** Threads count as they stood at the last request for a review, so a reply alone does not start Ralph again. */
  async ofReview({ roundAt, guidance, commands }: Directives, threads: Thread[]): Promise<Piece[]> {
    const published = (thread: Thread) =>
      thread.comments.filter((post) => isByPerson(post) && post.publishedAt <= roundAt);
    const before = (thread: Thread) => wordsOf(published(thread), commands);
    await this.people.lookUp(threads.flatMap(before).map((post) => post.writer));

    const counting = threads.flatMap((thread) => {
      const posts = before(thread).filter((post) => this.people.isMaintainer(post.writer));
      const [first] = posts;
      if (!first) return [];
      const { id, path } = thread;
      const resolved = isSettled(thread);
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
    return [...guidance.map((post) => this.pieceOf(post, post.id, 'comment')), ...counting];
  }

  private pieceOf({ body, author = DELETED_ACCOUNT, writtenAt }: Post, id: string, kind: Piece['kind']): Piece {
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
