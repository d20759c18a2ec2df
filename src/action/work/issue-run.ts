/** The steps that `main` and `post` share: running the loop, uploading the context and publishing the outcome. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../errors.js';
import { bundle } from '../../git/sync/bundle.js';
import { removeCredentials } from '../../git/remote/credentials.js';
import type { Claim } from '../../github/other-job.js';
import type { IssuePublisher } from '../../github/publish/publisher.js';
import type { Event, EventOf } from '../../loop/events.js';
import type { Publication } from '../../loop/ports/publisher.js';
import { hasUnpushedWork, withRun, type Outcome, type State } from '../../loop/state.js';
import type { Continuation, RunFacts } from '../../report/comments/status-comment.js';
import { jobSummary } from '../../report/job-summary/summary.js';
import { BUNDLE, STATE_FOLDER } from '../../store/names.js';
import type { Host } from '../../wiring/host.js';
import { recordFailure, runLoop } from '../../wiring/run-loop.js';
import type { StatusContent } from '../../github/publish/status-content.js';
import type { ActionContext } from '../action-context.js';
import type { JobCheckout } from './checkout.js';
import { ContextArtifact } from './context-artifact.js';
import { dispatchNextRun } from '../dispatch.js';
import type { Handover } from '../runner/handover.js';
import type { IssueContext } from '../issue-context.js';
import { pathsOf } from './host.js';
import { createPublisher, targetBranchOf } from './publisher.js';
import type { JobResult } from '../runner/result.js';
import { dispatchIfChildrenMoved } from '../family/sub-issues.js';

interface LoopOptions {
  /** Without it, the loop goes on with the run that the state is in the middle of. */
  start?: EventOf<'started'>;
  stop: AbortSignal;
  abandon?: AbortSignal;
  /** Called once `start` is saved. */
  onStarted?: () => void;
}

export class IssueRun {
  readonly publisher: IssuePublisher;
  readonly artifact: ContextArtifact;
  private readonly claim: Claim;
  private continuation: Continuation | undefined;

  /** `earlier` is what is known from before this process: from the ledger in `main`, and from `main` in `post`. */
  constructor(
    private readonly action: ActionContext,
    private readonly issue: IssueContext,
    readonly checkout: JobCheckout,
    earlier: Pick<Handover, 'claim' | 'artifact' | 'continuation' | 'told'> & { found?: StatusContent },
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

  /** An error in starting or closing the loop ends the run as one inside the loop does. */
  async runLoop(state: State, options: LoopOptions): Promise<State> {
    let unsavedStart = options.start;
    const host = this.createHost(options, (event) => {
      if (event.type === 'started') {
        options.onStarted?.();
        unsavedStart = undefined;
      }
      this.artifact.noteEvent(event);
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
      await this.bundleUnpushedCommits(state).catch((error: unknown) => this.warn('keep the unpushed commits', error));
      isSaved = await this.artifact.upload();
    }
    await this.artifact.close();
    return isSaved;
  }

  /**
   * Tells people the outcome and releases the issue, so that the next job can start. With `mayContinue`, a run that is
   * out of time dispatches that job, which must find the issue released. Only then is it known whether to tell anyone.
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

  private async release(state: State): Promise<void> {
    this.publisher.status.release();
    await this.publisher.publish(state).catch((error: unknown) => {
      if (!this.gaveWay) this.warn('report on the issue', error);
    });
  }

  resultOf(state: State, { unsaved }: { unsaved: boolean }): JobResult {
    const outcome = state.run.outcome ?? state.run.halt;
    const summary = jobSummary(withRun(state, { outcome }), this.checkout.config, this.facts);
    return { outcome, issue: this.issue.number, state, artifact: this.artifact.uploadedId, summary, unsaved };
  }

  private createHost({ stop, abandon }: LoopOptions, onSaved: (event: Event) => void): Host {
    const { action, issue, checkout } = this;
    return {
      config: checkout.config,
      env: action.env,
      secrets: action.secrets,
      sanitiser: action.sanitiser,
      log: action.log,
      repository: checkout.repository,
      remote: checkout.remote,
      files: checkout.files,
      source: issue.source,
      rules: checkout.rules,
      subIssues: issue.subIssues,
      store: issue.store,
      onSaved,
      publisher: { publish: (state) => this.publishThenCheckpoint(state) },
      setOwnFilesShown: (isShown) => issue.store.setShown(isShown),
      run: action.run,
      paths: pathsOf(action, issue, checkout.repository),
      stop,
      abandon,
    };
  }

  /** Publishing comes first because it finds out whether another job has the issue, whose artifact must stay newest. */
  private async publishThenCheckpoint(state: State): Promise<Publication> {
    try {
      return await this.publisher.publish(state);
    } finally {
      this.artifact.checkpointIfDue(state);
    }
  }

  private async bundleUnpushedCommits(state: State): Promise<void> {
    const { branch, head, pushed, run } = state;
    // Until the branch has been checked out, a restored bundle is the only copy of its commits.
    if (!head || run.checkout === 'none' || run.checkout === 'unneeded') return;
    const file = join(this.issue.store.dir, BUNDLE);
    rmSync(file, { force: true });
    if (hasUnpushedWork(state)) await bundle(this.checkout.repository.git, { branch, head, pushed }, file);
  }

  private warn(what: string, error: unknown): void {
    this.action.log.warn(`Could not ${what}: ${messageOf(error)}`);
  }
}
