import type { Children, Family, PlannedChild } from '../../agenda/family/schema.js';
import type { Proposal } from '../../agenda/proposal/schema.js';

export interface SubIssues {
  /** Why no sub-issue could be made or started here, in a sentence. It changes nothing. */
  obstacle(): Promise<string | undefined>;
  /** The sub-issues as they are now. `family` says which runs to ask about. */
  list(family: Family | undefined): Promise<Children>;
  /** Makes each item and each of its links that is not there yet. */
  create(plan: Proposal): Promise<PlannedChild[]>;
  /** Gives the trigger label to those that lack it. */
  label(children: number[]): Promise<void>;
  /** Dispatches a run, and gives its id if GitHub tells it. */
  start(child: number): Promise<string | undefined>;
}
