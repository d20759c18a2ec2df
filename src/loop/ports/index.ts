import type { Sanitiser } from '../../text/sanitiser.js';
import type { Event } from '../events.js';
import type { BranchRules } from '../rules/schema.js';
import type { State } from '../state.js';
import type { Agent } from './agent.js';
import type { Checks } from './checks.js';
import type { Log } from './log.js';
import type { Publisher } from './publisher.js';
import type { RequestSource } from './source.js';
import type { Store } from './store.js';
import type { SubIssues } from './sub-issues.js';
import type { Workspace } from './workspace.js';

export interface Clock {
  now(): number;
  /** Settles early, and quietly, on `stop`. */
  sleep(ms: number, stop: AbortSignal): Promise<void>;
}

export interface Ports {
  source: RequestSource;
  /** A host that pushes nowhere has none. */
  rules?: { of(branch: string): Promise<BranchRules> };
  /** Only a job on GitHub has them. */
  subIssues?: SubIssues;
  workspace: Workspace;
  agent: Agent & { prepare(): Promise<void> };
  checks: Checks;
  store: Store;
  publisher: Publisher;
  log: Log;
  /** Tells the log what has just happened. */
  narrate(event: Event, state: State): void;
  sanitiser: Sanitiser;
  clock: Clock;
  /** Aborted, with an Error that says why, when the run is to stop. */
  stop: AbortSignal;
}
