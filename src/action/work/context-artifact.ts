/** Keeps an issue's context between jobs: restores it from an artifact, and uploads it during and after the loop. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../config/config.js';
import type { Repository } from '../../git/repository.js';
import { bundle } from '../../git/sync/bundle.js';
import { Checkpoints } from '../../github/artifacts/checkpoints.js';
import type { ArtifactLibrary } from '../../github/artifacts/library.js';
import { supportsArtifacts } from '../../github/artifacts/names.js';
import type { Event } from '../../loop/events.js';
import { MINUTE } from '../../loop/spend/limits.js';
import { hasUnpushedWork, type State } from '../../loop/state.js';
import { BUNDLE } from '../../store/names.js';
import { openArtifactLibrary } from '../../wiring/github.js';
import { restoreContext } from '../../wiring/restore-context.js';
import type { ActionContext } from '../action-context.js';
import type { IssueContext } from '../issue-context.js';

/** After these, the state holds something that was paid for and is not in git. */
const CHECKPOINT_EVENTS: Event['type'][] = [
  'pushed',
  'base-checked',
  'checked',
  'judged',
  'refused',
  'committed',
  'answered',
];

interface ContextArtifactOptions {
  config: Config;
  /** The newest artifact from before this process. */
  earlierId: number | undefined;
  /** Whether the issue is still this job's. */
  holdsIssue: () => boolean;
}

/** Where context is not kept, it restores and uploads nothing. */
export class ContextArtifact {
  private readonly library: ArtifactLibrary | undefined;
  private readonly checkpoints: Checkpoints | undefined;
  private earlierId: number | undefined;
  private isCheckpointDue = false;

  constructor(
    private readonly action: ActionContext,
    private readonly issue: IssueContext,
    { config, earlierId, holdsIssue }: ContextArtifactOptions,
  ) {
    this.earlierId = earlierId;
    if (!config.persist_context) return;
    if (!supportsArtifacts(action.serverUrl)) {
      action.log.warn('Context is not kept between runs on GitHub Enterprise Server. Going on from the branch.');
      return;
    }
    this.library = openArtifactLibrary(action.env);
    this.checkpoints = new Checkpoints({
      library: this.library,
      issue: issue.number,
      retentionDays: config.retention_days,
      runtimeMs: config.max_runtime_minutes * MINUTE,
      scratchDir: issue.dir,
      log: action.log,
      pack: () => issue.store.pack(),
      mayUpload: () => holdsIssue() && !awaitsPush(issue.store.latest),
    });
  }

  /** The newest artifact that this process has uploaded. */
  get uploadedId(): number | undefined {
    return this.checkpoints?.id;
  }

  get newestId(): number | undefined {
    return this.uploadedId ?? this.earlierId;
  }

  /** Settles once the upload thread has read its code, which must be before any child could change that. */
  async loaded(): Promise<void> {
    await this.library?.loaded;
  }

  /** Puts the context's files into the store, and gives its state. */
  async restore(blank: State): Promise<State | undefined> {
    const { action, issue, library } = this;
    if (!library) return undefined;
    const restored = await restoreContext({
      github: action.github,
      library,
      token: action.token,
      issue: issue.number,
      workflow: action.workflow?.path,
      notBefore: this.earlierId,
      scratchDir: issue.dir,
      log: action.log,
      store: issue.store,
      source: issue.source,
      blank,
    });
    if (restored) this.earlierId = restored.artifact;
    return restored?.state;
  }

  noteEvent({ type }: Event): void {
    this.isCheckpointDue ||= CHECKPOINT_EVENTS.includes(type);
  }

  /** Schedules an upload in the background. A state that has an outcome waits for `upload` instead. */
  checkpointIfDue(state: State): void {
    if (this.isCheckpointDue && !state.run.outcome) this.checkpoints?.schedule();
    this.isCheckpointDue = false;
  }

  cancelCheckpoint(): void {
    this.checkpoints?.cancel();
  }

  /** Puts the commits that could not be pushed into the context, for the next job. */
  async bundleUnpushedCommits(state: State, { git }: Repository): Promise<void> {
    const { branch, head, pushed, run } = state;
    // Until the branch has been checked out, a restored bundle is the only copy of its commits.
    if (!head || run.checkout === 'none' || run.checkout === 'unneeded') return;
    const file = join(this.issue.store.dir, BUNDLE);
    rmSync(file, { force: true });
    if (hasUnpushedWork(state)) await bundle(git, { branch, head, pushed }, file);
  }

  /** The last upload. False if it failed. */
  async upload(): Promise<boolean> {
    return (await this.checkpoints?.finish()) ?? true;
  }

  async close(): Promise<void> {
    await this.library?.close();
  }
}

/** A worker's summary may quote a secret that Ralph learns of only when GitHub refuses the push. */
function awaitsPush(state: State | undefined): boolean {
  return state !== undefined && (state.unsaved?.counted === true || hasUnpushedWork(state));
}
