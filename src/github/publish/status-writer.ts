/**
 * Writes the status comment, and with it decides which job works on the issue: the one that the ledger names.
 *
 * GitHub has no conditional write. So a job looks before it writes, and after its first write it looks again, once any
 * job that looked at the same moment has written too. Whoever then finds another's ledger gives way.
 */
import { Halt } from '../../loop/halt.js';
import { spentBeyond, withSpent, type Holder, type Ledger } from '../../loop/spend/ledger.js';
import type { Spend } from '../../loop/spend/spend.js';
import type { Outcome, State } from '../../loop/state.js';
import type { Sanitiser } from '../../text/sanitiser.js';
import { givingWayTo, type Claim } from '../other-job.js';
import type { IssueReader, IssueSnapshot } from '../read/issue-reader.js';
import { PAGE_SIZE, type Post } from '../read/queries.js';
import { ledgerIn, statusCommentOn, statusHeader } from '../status-header.js';
import { addComment, deleteComment, readComment, rewriteComment } from './comments.js';
import type { StatusContent } from './status-content.js';

export interface StatusWriterOptions {
  reader: IssueReader;
  sanitiser: Sanitiser;
  claim: Claim;
  /** `obstacle` is why there is no pull request. */
  contentOf: (state: State, obstacle: string | undefined) => StatusContent;
}

interface Comment {
  id: number;
  body: string;
}

interface Written extends Comment {
  state: State;
  obstacle: string | undefined;
  ledger: Ledger;
  at: number;
}

/** A look this recent need not be repeated: a job that wrote after it has not yet confirmed its hold, and will give way. */
const RECENT_MS = 1000;
const CONFIRM_AFTER_MS = 1500;

export class StatusWriter {
  /** Set once another job turns out to have the issue. Nothing is written from then on. */
  gaveWay: Outcome | undefined;
  private last: Written | undefined;
  private hasCreated = false;
  /** A second look after the first write found no other job's ledger. */
  private isConfirmed = false;
  private isReleased = false;
  private spentElsewhere: Spend | undefined;

  constructor(private readonly options: StatusWriterOptions) {}

  get holdsIssue(): boolean {
    return this.isConfirmed && !this.gaveWay;
  }

  /** Whether the ledger already counts the call that is open. */
  hasAnnounced({ callOpen, spend }: State): boolean {
    return (
      callOpen && this.isConfirmed && this.last?.state.callOpen === true && this.last.state.spend.calls === spend.calls
    );
  }

  /** From the next write on, the ledger says that another job may start. */
  release(): void {
    this.isReleased = true;
  }

  /** What another job paid before this one took the ledger back. The caller adds it to the state. */
  takeSpentElsewhere(): Spend | undefined {
    const { spentElsewhere } = this;
    this.spentElsewhere = undefined;
    if (this.last) this.last.state = withSpent(this.last.state, spentElsewhere);
    return spentElsewhere;
  }

  /** Throws a `Halt` if another job has the issue. */
  async assertHeld(state: State): Promise<void> {
    this.checkHolder(await this.read(state, 'recent'), state);
  }

  /** Like `assertHeld`, and takes the ledger back from a job that could not tell whether this one was alive. */
  async defend(): Promise<void> {
    const { last } = this;
    if (!last || !this.holdsIssue || last.state.run.outcome) return;
    const comment = await this.read(last.state, 'as last seen');
    if (this.checkHolder(comment, last.state)) await this.send(last.state, last.obstacle);
  }

  async write(state: State, obstacle: string | undefined): Promise<void> {
    const isSame = this.render(state, obstacle).body === this.last?.body;
    if (!isSame) await this.send(state, obstacle);
    if (!this.isConfirmed) await this.confirmHold(state);
  }

  private async send(state: State, obstacle: string | undefined): Promise<void> {
    const { reader, claim } = this.options;
    const { github, number } = reader;
    const isSafe = this.isConfirmed && !this.isReleased && !claim.job.replaced;
    const comment = await this.read(state, isSafe ? 'recent' : 'now');
    const overtaking = this.checkHolder(comment, state);
    const spent = overtaking && this.last && spentBeyond(overtaking, this.last.ledger, this.spentElsewhere);
    const { body, ledger } = this.render(state, obstacle, spent ?? this.spentElsewhere);

    const find = async () => {
      const { comments } = await reader.look(state.branch);
      return comments.find((post) => post.isOwn && this.isMine(ledgerIn(post.body)))?.restId;
    };
    const isRewritten = comment && (await rewriteComment(github, comment.id, body));
    const id = isRewritten ? comment.id : await addComment(github, number, body, find);
    if (!isRewritten) {
      this.hasCreated = true;
      this.isConfirmed = false;
    }
    this.spentElsewhere = spent ?? this.spentElsewhere;
    this.last = { id, body, state, obstacle, ledger, at: Date.now() };
  }

  /**
   * Looks for another job that wrote at the same moment. Of two new comments the older one wins, so that case needs no
   * wait. A run that already has its outcome will make no paid call, so it needs no look.
   */
  private async confirmHold(state: State): Promise<void> {
    const { reader } = this.options;
    if (this.hasCreated) {
      const isOlderOwnComment = (post: Post) => post.isOwn && post.restId < (this.last?.id ?? 0);
      const first = statusCommentOn(await reader.look(state.branch), isOlderOwnComment);
      if (first) await this.withdraw(ledgerIn(first.body));
    } else if (!state.run.outcome) {
      await reader.github.waits.pause(CONFIRM_AFTER_MS);
      this.checkHolder(await this.read(state, 'now'), state);
    }
    this.isConfirmed = true;
  }

  private async withdraw(theirs: Ledger | undefined): Promise<never> {
    // A comment that stays does no harm: the next job reads the one whose ledger has seen more.
    if (this.last) await deleteComment(this.options.reader.github, this.last.id).catch(() => undefined);
    return this.giveWay(theirs);
  }

  /**
   * Throws a `Halt` if the comment's ledger is another job's and this job must give way. If that job started only
   * because it could not tell that this one was alive, this gives its ledger, which is then to be overwritten.
   */
  private checkHolder(comment: Comment | undefined, state: State): Ledger | undefined {
    const { job, found } = this.options.claim;
    const ledger = comment && ledgerIn(comment.body);
    if (!ledger || this.isMine(ledger)) return undefined;
    // After the first write, only a person's late edit brings the old ledger back, unless its job may be alive.
    if (JSON.stringify(ledger) === JSON.stringify(found) && !(this.last && job.replaced)) return undefined;

    const isOvertaken = ledger.holder?.replaced === job.id && ledger.holder.phase === 'working';
    return isOvertaken && !state.run.halt && !this.isReleased ? ledger : this.giveWay(ledger);
  }

  private isMine(ledger: Ledger | undefined): boolean {
    return ledger?.holder?.id === this.options.claim.job.id;
  }

  private giveWay(theirs: Ledger | undefined): never {
    this.gaveWay = givingWayTo(this.options.reader.github, theirs?.holder);
    throw new Halt(this.gaveWay);
  }

  private async read({ branch }: State, when: 'now' | 'recent' | 'as last seen'): Promise<Comment | undefined> {
    const { reader } = this.options;
    const seen = await reader.latest(branch);
    const isGoodEnough = when === 'as last seen' || (when === 'recent' && Date.now() - seen.seenAt < RECENT_MS);
    if (isGoodEnough) return this.last && seen.seenAt <= this.last.at ? this.last : this.commentIn(seen);

    let snapshot: IssueSnapshot;
    try {
      snapshot = await reader.look(branch);
    } catch (error) {
      // When GraphQL's rate limit is used up, REST can still read the comment, so that Ralph can report the pause.
      const id = this.last?.id ?? statusCommentOn(seen)?.restId;
      if (id === undefined) throw error;
      return readComment(reader.github, id);
    }
    return this.commentIn(snapshot);
  }

  private async commentIn(snapshot: IssueSnapshot): Promise<Comment | undefined> {
    const { comments } = snapshot;
    const post = comments.find(({ restId }) => restId === this.last?.id) ?? statusCommentOn(snapshot);
    if (!post) return undefined;
    // A look reads only the newest page of comments again.
    const isCurrent = comments.slice(-PAGE_SIZE).includes(post);
    return isCurrent ? { id: post.restId, body: post.body } : readComment(this.options.reader.github, post.restId);
  }

  private render(own: State, obstacle: string | undefined, spentElsewhere = this.spentElsewhere) {
    const { sanitiser, claim, contentOf } = this.options;
    const state = withSpent(own, spentElsewhere);
    const content = contentOf(state, obstacle);
    const phase: Holder['phase'] = this.isReleased ? 'ended' : state.run.outcome ? 'ending' : 'working';
    const ledger = { ...content.ledger, holder: { ...claim.job, phase } };
    // The header is not redacted: a secret that happens to be a run of digits would damage the ledger.
    return { ledger, body: statusHeader(ledger, state.branch) + sanitiser.redact(content.text) };
  }
}
