/** Makes the status comment and the pull request match the state. It writes only what differs. */
import { messageOf } from '../../errors.js';
import { howToResume } from '../../loop/messages/advice.js';
import { digest } from '../../loop/digest.js';
import { Halt } from '../../loop/halt.js';
import type { Publication, Publisher } from '../../loop/ports/publisher.js';
import { hasUnpushedWork, isEmpty, type Outcome, type State } from '../../loop/state.js';
import { published } from '../../loop/transitions/run-end.js';
import { reasonNotToMerge } from '../../report/pull-request/merge-holds.js';
import { patchComment } from '../../report/pull-request/patch-comment.js';
import { isAsDescribed, pullParts } from '../../report/pull-request/body.js';
import { threadReplies } from '../../report/pull-request/replies.js';
import { isDueToMerge, type RunFacts } from '../../report/comments/status-comment.js';
import type { IssueSnapshot } from '../read/issue-reader.js';
import type { Config } from '../../config/config.js';
import type { Told } from '../../loop/spend/ledger.js';
import { addComment, ownComment, rewriteComment } from './comments.js';
import { openPull, readPull, reopenPull, squashMerge, updatePull, type PublishedPull } from './pull-request.js';
import { StatusWriter, type StatusWriterOptions } from './status-writer.js';
import { answerThreads } from './threads.js';
import { markGatedCommit } from './commit-status.js';
import { Notifier } from './notifier.js';
import type { Replies } from './replies.js';
import { type StatusContent, contentOfAnswers, contentOfWork, noteToParent } from './status-content.js';
import type { Membership } from '../family/parent.js';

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
  private readonly comments = new Map<string, { id: number; body: string }>();
  /** The pull request that this run opened, or why it could not. */
  private opened: { branch: string; pull: PublishedPull | string } | undefined;
  private shown: { key: string; publication: Publication } | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: PublisherOptions) {
    const { reader, sanitiser, claim, replies, config, told } = options;
    this.status = new StatusWriter({
      reader,
      sanitiser,
      claim,
      contentOf: (state, obstacle) => this.contentOf(state, obstacle),
    });
    this.notifier = new Notifier({ github: reader.github, replies, settings: config, told });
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

  /** For the final outcome. What was said reaches the ledger with the next publication. */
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
    // Until the request has been read, the state says nothing about today's pull request.
    const hasRead = state.run.reading !== 'none';
    const publication = hasRead ? await this.publishPull(state, snapshot) : { pullRequest: state.pullRequest };
    await this.notifier.tellOfPlan(state);
    const patch = state.run.outcome && patchComment(state);
    if (patch) await this.createOrUpdateComment(snapshot, patch.marker, patch.body);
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
    const tip = state.run.checkout === 'none' ? snapshot.remoteHead : state.pushed;
    const isAsShipped = state.shipped === tip;
    const key = digest(state.branch, outcome, progress, isAsShipped);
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
      // A ready pull request goes back to draft only for a new commit or a refusal.
      const staysAsItIs = !isShipped && isAsShipped && !live?.isDraft;
      // An issue's plan shows its progress in the description.
      const keepsDescription = state.agenda !== 'plan' && isAsDescribed(state, this.notifier.told.ship);
      if (live && !staysAsItIs) {
        await updatePull(github, live, { ...this.partsOf(state), keepsDescription }, !isShipped);
      }
    }
    // Before the merge, which a rule may allow only with this status.
    const { notifier } = this;
    notifier.told = {
      ...notifier.told,
      status: await markGatedCommit(github, state, notifier.told.status, this.options.facts().runUrl),
    };
    const replies = threadReplies(state);
    if (snapshot.pull && replies.length > 0) await answerThreads(reader, snapshot.pull, replies);

    const { head } = state;
    const mayMerge = head !== undefined && isDueToMerge(state, config) && !reasonNotToMerge(state, config);
    const merge = mayMerge
      ? await squashMerge(github, pull, { commit: head.commit, base: target, issue, signOff: config.sign_off })
      : {};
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
