/** The steps that `main` and `post` share: running the loop, uploading the context and publishing the outcome. */
import { join } from 'node:path';
import { messageOf } from '../../errors.js';
import { removeCredentials } from '../../git/remote/credentials.js';
import type { Claim } from '../../github/other-job.js';
import type { IssuePublisher } from '../../github/publish/publisher.js';
import type { StatusContent } from '../../github/publish/status-content.js';
import type { EventOf } from '../../loop/events.js';
import type { Publication } from '../../loop/ports/publisher.js';
import { withRun, type Outcome, type State } from '../../loop/state.js';
import type { Continuation, RunFacts } from '../../report/comments/status-comment.js';
import { jobSummary } from '../../report/job-summary/summary.js';
import { STATE_FOLDER } from '../../store/names.js';
import { recordFailure, runLoop } from '../../wiring/run-loop.js';
import type { ActionContext } from '../action-context.js';
import { dispatchNextRun } from '../dispatch.js';
import { dispatchIfChildrenMoved } from '../family/sub-issues.js';
import type { IssueContext } from '../issue-context.js';
import type { Handover } from '../runner/handover.js';
import type { JobResult } from '../runner/result.js';
import type { JobCheckout } from './checkout.js';
import { ContextArtifact } from './context-artifact.js';
import { createHost } from './host.js';
import { createPublisher, targetBranchOf } from './publisher.js';

interface LoopOptions {
  /** Without it, the loop goes on with the run that the state is in the middle of. */
  start?: EventOf<'started'>;
  stop: AbortSignal;
  abandon?: AbortSignal;
  /** Called once `start` is saved. */
  onStarted?: () => void;
}

/** What is known from before this process: from the ledger in `main`, and from `main` in `post`. */
interface Earlier extends Pick<Handover, 'claim' | 'artifact' | 'continuation' | 'told'> {
  /** The status comment as this job found it. */
  found?: StatusContent;
}

export class IssueRun {
  readonly publisher: IssuePublisher;
  readonly artifact: ContextArtifact;
  private readonly claim: Claim;
  private continuation: Continuation | undefined;

  constructor(
    private readonly action: ActionContext,
    private readonly issue: IssueContext,
    readonly checkout: JobCheckout,
    earlier: Earlier,
  ) {
    const { config, repository } = checkout;
    this.claim = earlier.claim;
    this.continuation = earlier.continuation;
    this.publisher = createPublisher(action, issue, {
      config,
      claim: this.claim,
      facts: () => this.facts,
      told: earlier.told,
      found: earlier.found,
    });
    this.artifact = new ContextArtifact(action, issue, {
      config,
      earlierId: earlier.artifact,
      holdsIssue: () => this.publisher.status.holdsIssue && !issue.store.latest?.run.answersOnly,
    });
    issue.store.showIn({
      folder: join(repository.cwd, STATE_FOLDER),
      facts: {
        issue: issue.number,
        repo: action.repository,
        merge_strategy: config.merge_strategy,
        default_branch: targetBranchOf(issue, config),
        subjectStyle: config.subjectStyle,
      },
    });
  }

  /** Why this job has left the issue to another. It then neither uploads nor publishes. */
  get gaveWay(): Outcome | undefined {
    return this.publisher.status.gaveWay;
  }

  get handover(): Handover {
    const { issue, checkout, claim, artifact, continuation } = this;
    return {
      issue: issue.number,
      dir: issue.dir,
      base: checkout.base,
      claim,
      artifact: artifact.newestId,
      continuation,
      told: this.publisher.notifier.told,
      membership: issue.parent.membership,
    };
  }

  private get facts(): RunFacts {
    return { runUrl: this.action.run.url, artifact: this.artifact.newestId, continuation: this.continuation };
  }

  /** An error in starting or closing the loop becomes the run's outcome, as an error inside the loop does. */
  async runLoop(state: State, options: LoopOptions): Promise<State> {
    let unsavedStart = options.start;
    const host = createHost(this.action, this.issue, this.checkout, {
      publisher: { publish: (current) => this.publishThenCheckpoint(current) },
      stop: options.stop,
      abandon: options.abandon,
      onSaved: (event) => {
        if (event.type === 'started') {
          options.onStarted?.();
          unsavedStart = undefined;
        }
        this.artifact.noteEvent(event);
      },
    });

    try {
      const [restoreCredentials] = await Promise.all([removeCredentials(host.repository), this.artifact.loaded()]);
      try {
        return await runLoop(host, state, options.start);
      } finally {
        restoreCredentials();
        this.artifact.cancelCheckpoint();
      }
    } catch (error) {
      return recordFailure(host, this.issue.store.latest ?? state, unsavedStart, error);
    }
  }

  /** False if the upload failed, so that `post` must try again. */
  async uploadContext(state: State): Promise<boolean> {
    let isSaved = true;
    if (!this.gaveWay && !state.run.answersOnly) {
      await this.artifact
        .bundleUnpushedCommits(state, this.checkout.repository)
        .catch((error: unknown) => this.warn('keep the unpushed commits', error));
      isSaved = await this.artifact.upload();
    }
    await this.artifact.close();
    return isSaved;
  }

  /**
   * Tells people the outcome and releases the issue, so that the next job can start. With `mayContinue`, a run that is
   * out of time dispatches that job, which must find the issue released. People are told after the dispatch, since
   * a run that continues by itself needs no notice.
   */
  async finish(state: State, { mayContinue }: { mayContinue: boolean }): Promise<void> {
    if (mayContinue && state.run.outcome?.outOfTime) {
      await this.release(state);
      if (!this.gaveWay) this.continuation = await dispatchNextRun(this.action, this.issue, this.checkout.config);
      if (this.continuation) this.action.log.say('ralph', this.continuation.text);
    }
    if (!this.gaveWay) {
      await this.publisher.tellPeople(state).catch((error: unknown) => this.warn('notify or reply', error));
    }
    await this.release(state);
    if (mayContinue && !this.gaveWay && !this.continuation) {
      await dispatchIfChildrenMoved(this.action, this.issue, state).catch((error: unknown) =>
        this.warn('look at the sub-issues', error),
      );
    }
  }

  resultOf(state: State, { unsaved }: { unsaved: boolean }): JobResult {
    const outcome = state.run.outcome ?? state.run.halt;
    const summary = jobSummary(withRun(state, { outcome }), this.checkout.config, this.facts);
    return { outcome, issue: this.issue.number, state, artifact: this.artifact.uploadedId, summary, unsaved };
  }

  private async release(state: State): Promise<void> {
    this.publisher.status.release();
    await this.publisher.publish(state).catch((error: unknown) => {
      if (!this.gaveWay) this.warn('report on the issue', error);
    });
  }

  /** Publishing comes first because it finds out whether another job has the issue, whose artifact must stay newest. */
  private async publishThenCheckpoint(state: State): Promise<Publication> {
    try {
      return await this.publisher.publish(state);
    } finally {
      this.artifact.checkpointIfDue(state);
    }
  }

  private warn(what: string, error: unknown): void {
    this.action.log.warn(`Could not ${what}: ${messageOf(error)}`);
  }
}
