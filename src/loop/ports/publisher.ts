import type { PullRequest, State } from '../state.js';

export interface Publication {
  pullRequest?: PullRequest;
  /** Why shipped work cannot be offered as a pull request, and what a person can do about it. */
  obstacle?: string;
}

export interface Publisher {
  /** Makes what people see match the state. Safe to call at any time, and free when nothing differs. */
  publish(state: State): Promise<Publication>;
}
