import type { Family } from '../agenda/family/schema.js';
import type { WornHat } from './ports/agent.js';
import type { Range } from './ports/diff.js';
import type { ChildCommit, Revision } from './ports/workspace.js';
import type { Answer, Question } from './questions/schema.js';
import type { Judge, Role } from './roles/names.js';
import type { Usage } from './spend/spend.js';
import type { Outcome } from './state.js';

/** What one worker call is to do. */
export interface Assignment {
  /** The plan item or hat, as people are shown it. */
  subject?: string;
  /** The agenda's part of the prompt. */
  brief: string;
  hat?: WornHat;
  timeoutMs?: number;
  /** The turn only resolves a conflict, and neither advances the agenda nor changes the open claim. */
  aside?: boolean;
  /** No other work would be done, so the turn is counted as a repair and not against `max_iterations`. */
  isConflictRepair?: boolean;
}

/** What a round of gates judges: the whole branch, or the commits of one plan item. */
export interface Scope {
  ranges: Range[];
  item?: { key: string; text: string };
  /** Anything else that the reviewer must know. */
  remark?: string;
}

/** A commit that the agenda makes itself, without a worker. */
export type Chore = { kind: 'revise'; revision: Revision } | { kind: 'revert'; ranges: Range[]; patchName: string };

/** An event that follows from the state alone, and so needs no port. */
export type Decision =
  | { type: 'passed' }
  | { type: 'refused'; gate: string; feedback: string; saidToRepeat?: boolean }
  /** The agenda has no work left, so the branch goes to the gates. */
  | { type: 'claimed' }
  | { type: 'escalated' }
  /** Children are given their turns. `family` holds them, and is to be published before any child is started. */
  | { type: 'granted'; family: Family }
  /** There is no `usage` if a limit kept the call from being made. */
  | { type: 'answered'; answer: Answer; usage?: Usage }
  /** The run is about to end with a commit whose message GitHub has refused. */
  | { type: 'rewording-due' };

export type Effect =
  | { kind: 'read'; thorough: boolean }
  /** With `child`, a sub-issue's gated commit is merged in as well. */
  | { kind: 'sync'; child?: ChildCommit }
  | { kind: 'set-up-base'; key: string }
  | { kind: 'prepare' }
  | { kind: 'work'; assignment: Assignment }
  | { kind: 'commit'; message: string; revision: Revision | undefined }
  | { kind: 'autofix' }
  | { kind: 'chore'; message: string; chore: Chore }
  | { kind: 'push' }
  | { kind: 'check'; key: string; command: string; on: 'head' | 'base'; overlay: string[] }
  | { kind: 'inspect'; key: string; scope: Scope }
  | { kind: 'judge'; key: string; role: Judge; scope: Scope }
  | { kind: 'answer'; role: 'answerer'; question: Question }
  | { kind: 'plan'; role: 'planner'; key: string }
  | { kind: 'begin-split' }
  | { kind: 'split' }
  | { kind: 'start-children'; children: number[] }
  | { kind: 'wait'; until: number }
  | { kind: 'record'; event: Decision }
  | { kind: 'conclude'; outcome: Outcome };

export type EffectOf<Kind extends Effect['kind']> = Extract<Effect, { kind: Kind }>;

export const record = (event: Decision): Effect => ({ kind: 'record', event });
export const conclude = (outcome: Outcome): Effect => ({ kind: 'conclude', outcome });

/** The effects that take long or cost money. A `began` event is saved and published before each. */
const SLOW_KINDS = ['set-up-base', 'prepare', 'work', 'check', 'judge', 'answer', 'plan', 'wait'] as const;
export type SlowEffect = EffectOf<(typeof SLOW_KINDS)[number]>;

export function isSlow(effect: Effect): effect is SlowEffect {
  return SLOW_KINDS.some((kind) => kind === effect.kind);
}

/** Undefined for an effect that calls no agent, and so costs nothing. */
export function roleCalledBy(effect: Effect): Role | undefined {
  if (effect.kind === 'work') return 'worker';
  return 'role' in effect ? effect.role : undefined;
}

/** Whether the effect is setup or a part of the preflight. */
export function isPreparation(effect: Effect): boolean {
  return effect.kind === 'check' ? isOfPlainBase(effect) : effect.kind === 'set-up-base' || effect.kind === 'prepare';
}

/** Whether the check runs on the base as it is, without the branch's tests laid over it. */
export function isOfPlainBase({ on, overlay }: EffectOf<'check'>): boolean {
  return on === 'base' && overlay.length === 0;
}
