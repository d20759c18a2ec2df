/** What differs between a run on a local request and one on an issue. */
import type { Layer } from '../../../config/resolve.js';
import type { RequestSource } from '../../../loop/ports/source.js';
import type { Ledger } from '../../../loop/spend/ledger.js';
import { type State } from '../../../loop/state.js';
import type { FolderStore } from '../../../store/store.js';
import type { Project } from '../../project.js';
import { type RunRecord } from '../../runs/record.js';

export interface RunOptions {
  request: string | undefined;
  /** The request as text, even if a file has that name. */
  prompt: string | undefined;
  flags: Layer;
  dryRun: boolean;
}

export interface Resumption {
  state: State;
  /** The state came from elsewhere, and knows nothing of the worktree. */
  imported: boolean;
  ledger?: Ledger;
}

/** Creating one writes none of the run's files, so a dry run uses it too. */
export interface RunSource {
  project: Project;
  /** The state of a run that has none yet. */
  blank: State;
  source: RequestSource;
  /** Where the request comes from, in words. */
  title: string;
  /** What later runs of this name must remember about the request. */
  record: RunRecord;
  /** The state to go on from. */
  resume(store: FolderStore, hasWorktree: boolean): Promise<Resumption>;
  /** What the user can do with the commits. */
  nextStep(state: State): string;
  /** Makes `stop` end any wait for GitHub. */
  endWaitsOn?(stop: AbortSignal): void;
}
