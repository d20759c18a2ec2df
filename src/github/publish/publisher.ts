/** Makes the status comment and the pull request match the state. It writes only what differs. */
import type { Config } from '../../config/config.js';
import { messageOf } from '../../errors.js';
import { Halt } from '../../loop/halt.js';
import { howToResume } from '../../loop/messages/advice.js';
import type { Publication, Publisher } from '../../loop/ports/publisher.js';
import type { Told } from '../../loop/spend/ledger.js';
import type { Outcome, State } from '../../loop/state.js';
import { published } from '../../loop/transitions/run-end.js';
import type { RunFacts } from '../../report/comments/status-comment.js';
import { patchComment } from '../../report/pull-request/patch-comment.js';
import type { Membership } from '../family/parent.js';
import type { IssueSnapshot } from '../read/issue-reader.js';
import { addComment, ownComment, rewriteComment } from './comments.js';
import { Notifier } from './notifier.js';
import { PullPublisher } from './pull-publisher.js';
import type { Replies } from './replies.js';
import { type StatusContent, contentOfAnswers, contentOfWork, noteToParent } from './status-content.js';
import { StatusWriter, type StatusWriterOptions } from './status-writer.js';

export interface PublisherOptions extends Omit<StatusWriterOptions, 'contentOf'> {
  config: Config;
  facts: () => RunFacts;
  replies: Replies;
  /** What the ledger says that people have been told. */
  told: Told | undefined;
  /** The status comment as this job found it, for a run that only answers questions. */
  found?: StatusContent;
  /** The branch that the pull request is for. */
  target: string;
  membership?: Membership;
}

export class IssuePublisher implements Publisher {
  readonly status: StatusWriter;
  readonly notifier: Notifier;
  private readonly pull: PullPublisher;
  private readonly comments = new Map<string, { id: number; body: string }>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: PublisherOptions) {
    const { reader, sanitiser, claim, replies, config, told, facts, target } = options;
    this.status = new StatusWriter({
      reader,
      sanitiser,
      claim,
      contentOf: (state, obstacle) => this.contentOf(state, obstacle),
    });
    this.notifier = new Notifier({ github: reader.github, replies, settings: config, told });
    const { status, notifier } = this;
    this.pull = new PullPublisher({ reader, config, sanitiser, facts, target, status, notifier });
  }

  publish(state: State): Promise<Publication> {
    return this.enqueue(async () => {
      const { status } = this;
      if (status.gaveWay && !state.run.outcome) throw new Halt(status.gaveWay);
      if (status.gaveWay) return { pullRequest: state.pullRequest };

      const publication = await this.publishAll(state).catch((error: unknown) => {
        const isUnrecorded = state.callOpen && !status.hasAnnounced(state) && !(error instanceof Halt);
        throw isUnrecorded ? new Halt(this.unwritableLedgerOutcome(error)) : error;
      });
      return { ...publication, spentElsewhere: status.takeSpentElsewhere() };
    });
  }

  /** Announces the final outcome. The record of that reaches the ledger with the next publication. */
  tellPeople(state: State): Promise<void> {
    return this.enqueue(() => this.notifier.tell(state, this.options.facts()));
  }

  /** Between two publications, overwrites a later job's ledger if the last look at the issue showed one. */
  defendLedger(): Promise<void> {
    return this.enqueue(() => this.status.defend());
  }

  /** Writes go one at a time, so that an earlier state never overwrites a later one. */
  private enqueue<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => undefined);
    return result;
  }

  private contentOf(state: State, obstacle: string | undefined): StatusContent {
    const { config, target, found, membership } = this.options;
    const facts = { ...this.options.facts(), obstacle };
    const { ledger, text } = state.run.answersOnly
      ? contentOfAnswers(state, config, facts, found)
      : contentOfWork(state, config, facts, target);
    const child = membership && !(state.run.answersOnly && found) ? noteToParent(state, membership) : ledger.child;
    return { ledger: { ...ledger, child, told: this.notifier.told }, text };
  }

  private unwritableLedgerOutcome(error: unknown): Outcome {
    const said = messageOf(error);
    const fix = /\blocked\b/i.test(said) ? 'Unlock the issue' : 'Put that right';
    return {
      status: 'ERROR',
      message: `Ralph cannot write its status comment, whose ledger keeps the count of what is spent, so it calls no model. ${said}\n\n${fix}, then ${howToResume(this.options.config)}.`,
    };
  }

  private async publishAll(state: State): Promise<Publication> {
    const snapshot = await this.options.reader.latest(state.branch);
    let publication: Publication = { pullRequest: state.pullRequest };
    try {
      if (!state.run.answersOnly) publication = await this.publishWork(state, snapshot);
    } catch (error) {
      // The ledger is written whatever else failed. But the comment must not announce what did not happen.
      const mustNotReport = this.status.gaveWay !== undefined || state.run.outcome?.status === 'SHIPPED';
      if (!mustNotReport) await this.publishStatus(state, publication);
      throw error;
    }
    await this.publishStatus(state, publication).catch((error: unknown) => {
      // A merge cannot be taken back, so it must reach the state. The host publishes once more at its end.
      if (!publication.pullRequest?.mergeCommit || state.pullRequest?.mergeCommit) throw error;
    });
    // An answer that cannot be posted stays in the state, and must not cost the work its outcome.
    await this.options.replies.postAnswers(state, state.answers ?? []).catch(() => undefined);
    return publication;
  }

  private async publishWork(state: State, snapshot: IssueSnapshot): Promise<Publication> {
    // Until the request has been read, the state may be out of date about the pull request.
    const hasRead = state.run.reading !== 'none';
    const publication = hasRead ? await this.pull.publish(state, snapshot) : { pullRequest: state.pullRequest };
    await this.notifier.tellOfPlan(state);
    const patch = state.run.outcome && patchComment(state);
    if (patch) await this.createOrUpdateComment(snapshot, patch.marker, patch.body);
    return publication;
  }

  private publishStatus(state: State, publication: Publication): Promise<void> {
    return this.status.write(published(state, { type: 'published', publication }), publication.obstacle);
  }

  private async createOrUpdateComment(snapshot: IssueSnapshot, marker: string, text: string): Promise<void> {
    const { reader, sanitiser } = this.options;
    const body = sanitiser.redact(text);
    const seen = ownComment(snapshot.comments, marker);
    const existing = this.comments.get(marker) ?? (seen && { id: seen.restId, body: seen.body });
    if (existing?.body.trim() === body.trim()) return;

    const find = async () => ownComment((await reader.look(snapshot.branch)).comments, marker)?.restId;
    const rewritten = existing && (await rewriteComment(reader.github, existing.id, body));
    const id = rewritten ? existing.id : await addComment(reader.github, reader.number, body, find);
    this.comments.set(marker, { id, body });
  }
}
