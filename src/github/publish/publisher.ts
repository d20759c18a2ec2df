/** Makes the status comment and the pull request match the state. It writes only what differs. */
import { messageOf } from '../../errors.js';
import { howToResume } from '../../loop/advice.js';
import { digest } from '../../loop/digest.js';
import { Halt } from '../../loop/halt.js';
import type { Publication, Publisher } from '../../loop/ports/publisher.js';
import { hasUnpushedWork, isEmpty, type Outcome, type State } from '../../loop/state.js';
import { published } from '../../loop/transitions/run.js';
import { reasonNotToMerge } from '../../report/pull-request/merge-holds.js';
import { patchComment } from '../../report/pull-request/patch-comment.js';
import { pullParts } from '../../report/pull-request/body.js';
import { threadReplies } from '../../report/pull-request/replies.js';
import { isDueToMerge } from '../../report/status-comment.js';
import type { IssueSnapshot } from '../read/issue-reader.js';
import { addComment, ownComment, rewriteComment } from './comments.js';
import { openPull, readPull, reopenPull, squashMerge, updatePull, type PublishedPull } from './pull-request.js';
import { StatusWriter, type StatusWriterOptions } from './status-writer.js';
import { answerThreads } from './threads.js';

export interface PublisherOptions extends StatusWriterOptions {
  /** The branch that the pull request is for. */
  target: string;
}

export class IssuePublisher implements Publisher {
  readonly status: StatusWriter;
  private readonly comments = new Map<string, { id: number; body: string }>();
  /** The pull request that this run opened, or why it could not. */
  private opened: { branch: string; pull: PublishedPull | string } | undefined;
  private shown: { key: string; publication: Publication } | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: PublisherOptions) {
    this.status = new StatusWriter(options);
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
      // Until the request has been read, the state says nothing about today's pull request.
      if (state.run.reading !== 'none') publication = await this.publishPull(state, snapshot);
      const patch = state.run.outcome && patchComment(state);
      if (patch) await this.createOrUpdateComment(snapshot, patch.marker, patch.body);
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
    return publication;
  }

  private publishStatus(state: State, publication: Publication): Promise<void> {
    return this.status.write(published(state, { type: 'published', publication }), publication.obstacle);
  }

  private async publishPull(state: State, snapshot: IssueSnapshot): Promise<Publication> {
    const { reader, config, target } = this.options;
    const { outcome } = state.run;
    // While Ralph works, only a plan's progress is worth a request. The rest waits for the outcome.
    const progress = state.plan?.items.map((item) => item.status);
    const key = digest(state.branch, outcome, progress);
    if (this.shown?.key === key) return this.shown.publication;
    if (snapshot.pull ?? state.pushed) await this.status.assertHeld(state);

    const existed = snapshot.pull !== undefined || this.opened?.branch === state.branch;
    const pull = await this.pullFor(state, snapshot);
    if (!pull) return { pullRequest: state.pullRequest };
    if (typeof pull === 'string') return { obstacle: pull };

    const { github, number: issue } = reader;
    const isShipped = outcome?.status === 'SHIPPED';
    if (existed || outcome) {
      const live = await readPull(github, pull);
      if (live) await updatePull(github, live, this.partsOf(state), !isShipped);
    }
    const replies = threadReplies(state);
    if (snapshot.pull && replies.length > 0) await answerThreads(reader, snapshot.pull, replies);

    const { head } = state;
    const mayMerge = head !== undefined && isDueToMerge(state, config) && !reasonNotToMerge(state, config);
    const merge = mayMerge ? await squashMerge(github, pull, { commit: head.commit, base: target, issue }) : {};
    this.shown = { key, publication: { pullRequest: { number: pull.number, url: pull.url, ...merge } } };
    return this.shown.publication;
  }

  private async pullFor(state: State, { pull }: IssueSnapshot): Promise<PublishedPull | string | undefined> {
    if (pull?.state === 'OPEN') return pull;
    if (this.opened?.branch === state.branch) return this.opened.pull;

    const { head, run, branch } = state;
    const hasWork = head && !isEmpty(head) && !hasUnpushedWork(state) && run.checkout !== 'none';
    // A person who closes or merges the pull request during a run does not want another.
    const wasEnded =
      pull !== undefined && (pull.state === 'MERGED' || state.watermarks.approvedAt < (pull.closedAt ?? 0));
    if (!hasWork || wasEnded) return undefined;

    const { reader, target: base, config } = this.options;
    const reopened = pull && (await reopenPull(reader.github, pull)) ? pull : undefined;
    const proposal = { head: branch, base, parts: this.partsOf(state), template: config.pullTemplate?.text };
    this.opened = { branch, pull: reopened ?? (await openPull(reader.github, proposal)) };
    return this.opened.pull;
  }

  private partsOf(state: State) {
    const { reader, config, facts, sanitiser } = this.options;
    const {
      title,
      summary,
      testing,
      sections = [],
      reference,
    } = pullParts(state, config, reader.number, facts().runUrl);
    return {
      title: sanitiser.redact(title),
      summary: sanitiser.redact(summary),
      testing: sanitiser.redact(testing),
      sections: sections.map(({ heading, text }) => ({ heading, text: sanitiser.redact(text) })),
      reference,
    };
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
