import type { Children, PlannedChild } from '../agenda/family/schema.js';
import type { PlannerResult } from '../agenda/proposal/schema.js';
import type { Assignment, Chore, Decision, SlowEffect } from './effects.js';
import type { AgentFailure, HatEvent } from './ports/agent.js';
import type { Publication } from './ports/publisher.js';
import type { Reading } from './ports/source.js';
import type { ChildCommit, Committed, Pushed, Synced } from './ports/workspace.js';
import type { BranchRules } from './rules/schema.js';
import type { Ledger } from './spend/ledger.js';
import type { Metered, Usage } from './spend/spend.js';
import type { Confinement } from './state/confinement.js';
import type { Base, CheckRecord, Head, Inspection, Outcome, PromptPermissions, Verdict } from './state.js';

/** What a worker says of its iteration. */
export interface WorkReport {
  status: 'COMPLETE' | 'IN_PROGRESS' | 'BLOCKED';
  summary: string;
  caveats?: string;
  commitMessage?: string;
  threads?: { id: string; fixed: boolean; reply: string }[];
  emitted?: HatEvent[];
}

interface Start {
  ledger?: Ledger;
  dispatchedLimit?: number;
  fresh: boolean;
  answersOnly?: boolean;
  /** The checkout is the one that the last run left, so its uncommitted edits are still there. */
  sameCheckout: boolean;
}

export type Event =
  | Decision
  | ({ type: 'started'; startedAt: number } & Start)
  | { type: 'prompt-lock-changed'; permissions: PromptPermissions }
  | { type: 'confinement-changed'; confinement: Confinement }
  | { type: 'metered'; metered: Metered }
  | { type: 'began'; effect: SlowEffect }
  /** Only a thorough read finds out `conflictsWithBase` and the `rules`. */
  | {
      type: 'read';
      reading: Reading;
      thorough: boolean;
      conflictsWithBase?: boolean;
      rules?: BranchRules;
      children?: Children;
    }
  /** `agendaFile`: the text of the agenda's file on the branch. `landed`: withheld paths whose change has now reached the branch. */
  | { type: 'synced'; synced: Synced; agendaFile: string | undefined; landed: string[]; child?: ChildCommit }
  | { type: 'background-read'; leftOut: string[] }
  | { type: 'base-set-up'; base: Base }
  /** `obstacle`: the check cannot run here at all. `hosts`: those that it reached, under `allowed_hosts`. */
  | { type: 'base-checked'; check: CheckRecord; obstacle?: string; hosts?: string[] }
  | { type: 'prepared' }
  | { type: 'worked'; assignment: Assignment; report: WorkReport; usage: Usage; durationMs: number }
  | { type: 'committed'; committed: Committed; byAutofix?: boolean }
  | { type: 'chore-done'; chore: Chore['kind']; head: Head }
  /** `summary`: the last worker's summary, redacted again in case GitHub's refusal has just revealed a secret in it. */
  | { type: 'pushed'; pushed: Pushed; landed: string[]; summary?: string }
  | { type: 'checked'; check: CheckRecord; on: 'head' | 'base' }
  | { type: 'inspected'; inspection: Inspection }
  | { type: 'judged'; verdict: Verdict; title: string | undefined; usage: Usage; durationMs: number }
  | { type: 'planned'; key: string; result: PlannerResult; usage: Usage }
  | { type: 'split-begun' }
  /** `planned` are the children that Ralph has made from the approved plan. */
  | { type: 'split'; planned: PlannedChild[]; children: Children }
  | { type: 'child-started'; child: number; run: string | undefined }
  | { type: 'children-started' }
  | { type: 'unanswered'; usage: Usage }
  | { type: 'call-failed'; failure: AgentFailure; usage: Usage }
  /** A stop or the run's deadline ended an effect early. */
  | { type: 'interrupted'; usage?: Usage }
  | { type: 'waited' }
  | { type: 'halted'; outcome: Outcome; cannotSave?: boolean }
  | { type: 'concluded'; outcome: Outcome }
  | { type: 'published'; publication: Publication };

export type EventOf<Type extends Event['type']> = Extract<Event, { type: Type }>;
export type TimedEvent = Event & { at: number };
