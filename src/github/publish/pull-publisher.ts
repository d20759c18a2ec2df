/** Makes the pull request match the state: opens it, updates it, answers its threads and merges it. */
import type { Config } from '../../config/config.js';
import { digest } from '../../loop/digest.js';
import type { Publication } from '../../loop/ports/publisher.js';
import { hasUnpushedWork, isEmpty, type State } from '../../loop/state.js';
import { isDueToMerge, type RunFacts } from '../../report/comments/status-comment.js';
import { isAsDescribed, pullParts } from '../../report/pull-request/body.js';
import { reasonNotToMerge } from '../../report/pull-request/merge-holds.js';
import { threadReplies } from '../../report/pull-request/replies.js';
import type { PullParts } from '../../report/pull-request/text.js';
import type { Sanitiser } from '../../text/sanitiser.js';
import type { IssueSnapshot, IssueReader } from '../read/issue-reader.js';
import { markGatedCommit } from './commit-status.js';
import type { Notifier } from './notifier.js';
import {
  openPull,
  readPull,
  reopenPull,
  squashMerge,
  updatePull,
  type PublishedPull,
  type MergeResult,
} from './pull-request.js';
import type { StatusWriter } from './status-writer.js';
import { answerThreads } from './threads.js';

interface PullPublisherOptions {
  reader: IssueReader;
  config: Config;
  sanitiser: Sanitiser;
  facts: () => RunFacts;
  /** The branch that the pull request is for. */
  target: string;
  status: Pick<StatusWriter, 'assertHeld'>;
  /** Holds the ledger's record of what was last shipped, and of the commit that has the status. */
  notifier: Pick<Notifier, 'told' | 'noteMarkedCommit'>;
}

export class PullPublisher {
  /** The pull request that this run opened, or why it could not. */
  private opened: { branch: string; pull: PublishedPull | string } | undefined;
  /** The last publication, under a digest of the parts of the state that call for a new one. */
  private last: { key: string; publication: Publication } | undefined;

  constructor(private readonly options: PullPublisherOptions) {}

  async publish(state: State, snapshot: IssueSnapshot): Promise<Publication> {
    const { reader, status } = this.options;
    const { outcome } = state.run;
    // While Ralph works, only a plan's progress is worth a request. The rest waits for the outcome.
    const progress = state.plan?.items.map((item) => item.status);
    const tip = state.run.checkout === 'none' ? snapshot.remoteHead : state.pushed;
    const isAsShipped = state.shipped === tip;
    const key = digest(state.branch, outcome, progress, isAsShipped);
    if (this.last?.key === key) return this.last.publication;
    if (snapshot.pull ?? state.pushed) await status.assertHeld(state);

    const existed = snapshot.pull !== undefined || this.opened?.branch === state.branch;
    const pull = await this.findOrOpen(state, snapshot);
    if (!pull) return { pullRequest: state.pullRequest };
    if (typeof pull === 'string') return { obstacle: pull };

    if (existed || outcome) await this.update(state, pull, isAsShipped);
    // The commit status comes before the merge, which a rule may allow only with that status.
    await this.setCommitStatus(state);
    const replies = threadReplies(state);
    if (snapshot.pull && replies.length > 0) await answerThreads(reader, snapshot.pull, replies);
    const merge = await this.mergeIfDue(state, pull);

    this.last = { key, publication: { pullRequest: { number: pull.number, url: pull.url, ...merge } } };
    return this.last.publication;
  }

  /** Undefined if there is to be no pull request yet. A string says why none could be opened. */
  private async findOrOpen(state: State, { pull }: IssueSnapshot): Promise<PublishedPull | string | undefined> {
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
    const newPull = { head: branch, base, parts: this.partsOf(state), template: config.pullTemplate?.text };
    this.opened = { branch, pull: reopened ?? (await openPull(reader.github, newPull)) };
    return this.opened.pull;
  }

  private async update(state: State, pull: PublishedPull, isAsShipped: boolean): Promise<void> {
    const { reader, notifier } = this.options;
    const live = await readPull(reader.github, pull);
    if (!live) return;
    const wantsDraft = state.run.outcome?.status !== 'SHIPPED';
    // A ready pull request goes back to draft only for a new commit or a refusal.
    if (wantsDraft && isAsShipped && !live.isDraft) return;

    // An issue's plan shows its progress in the description.
    const keepsDescription = state.agenda !== 'plan' && isAsDescribed(state, notifier.told.ship);
    await updatePull(reader.github, live, { ...this.partsOf(state), keepsDescription }, wantsDraft);
  }

  private async setCommitStatus(state: State): Promise<void> {
    const { reader, notifier, facts } = this.options;
    notifier.noteMarkedCommit(await markGatedCommit(reader.github, state, notifier.told.status, facts().runUrl));
  }

  private async mergeIfDue(state: State, pull: PublishedPull): Promise<MergeResult | undefined> {
    const { reader, config, target } = this.options;
    const { head } = state;
    if (!head || !isDueToMerge(state, config) || reasonNotToMerge(state, config)) return undefined;
    const merge = { commit: head.commit, base: target, issue: reader.number, signOff: config.sign_off };
    return squashMerge(reader.github, pull, merge);
  }

  private partsOf(state: State): PullParts {
    const { reader, config, facts, sanitiser } = this.options;
    const parts = pullParts(state, config, reader.number, facts().runUrl);
    return {
      title: sanitiser.redact(parts.title),
      summary: sanitiser.redact(parts.summary),
      testing: sanitiser.redact(parts.testing),
      sections: (parts.sections ?? []).map(({ heading, text }) => ({ heading, text: sanitiser.redact(text) })),
      reference: parts.reference,
    };
  }
}
