/** What `state.json` holds. A change that an older state does not fit needs a new version and a migration. */
import { z } from 'zod';
import { AgendaName, SLICES } from '../agenda/slices.js';
import { Ci } from './ci/schema.js';
import { Answer } from './questions/schema.js';
import { Request } from './request.js';
import { Metered, NO_SPEND, Spend } from './spend/spend.js';
import { Conflict, Head, PullRequest, Uncommitted, Withheld } from './state/branch.js';
import { Confinement } from './state/confinement.js';
import { Iteration } from './state/history.js';
import { ObjectId } from './state/object-id.js';
import { Base, CheckRecord, Inspection, Verdict } from './state/results.js';
import { newRun, Run } from './state/run.js';
import { Watermarks } from './state/watermarks.js';

// Other code imports every part of the state from this file.
export * from './state/branch.js';
export * from './state/history.js';
export * from './state/outcome.js';
export * from './state/results.js';
export * from './state/run.js';
export * from './state/watermarks.js';

export const STATE_VERSION = 1;

/** The iterations that the current request may use. */
export const Allowance = z.object({
  /** The iteration after which the current request began. */
  from: z.int().nonnegative(),
  dispatchedLimit: z.int().optional(),
  /** The limit that people had set when Ralph last looked. */
  lastLimit: z.int().optional(),
  /** Each repair of red CI adds an iteration. */
  repairs: z.int().nonnegative(),
  /** The iterations that only resolved a conflict with the base. They have a cap of their own. */
  conflictRepairs: z.int().nonnegative().optional(),
});

const PromptPermissions = z.object({
  locked: z.boolean(),
  restoreNeeded: z.boolean(),
  restored: z.boolean(),
  lastWarning: z.string().nullable(),
});
export type PromptPermissions = z.infer<typeof PromptPermissions>;

export const State = z.object({
  version: z.literal(STATE_VERSION),
  changeId: z.string(),
  iteration: z.int().nonnegative(),
  contextFile: z.string(),
  history: z.array(Iteration),
  promptPermissions: PromptPermissions,

  request: Request.optional(),
  watermarks: Watermarks,
  allowance: Allowance,
  spend: Spend,
  /** An agent call has begun and its cost is not yet known. */
  callOpen: z.boolean(),
  /** What the open call has used so far. */
  metered: Metered.optional(),
  confinement: Confinement.optional(),

  branch: z.string(),
  head: Head.optional(),
  pushed: ObjectId.nullable(),
  /** The last commit that shipped, unless a gate has refused it since. */
  shipped: ObjectId.optional(),
  /** A worker has run, and what it left is not yet committed. `counted` if that call was an iteration. */
  unsaved: z.object({ message: z.string(), counted: z.boolean() }).optional(),
  conflict: Conflict.optional(),
  withheld: z.array(Withheld),
  uncommitted: z.array(Uncommitted).optional(),
  /** Why GitHub last refused a commit's message, and the worker's latest message since. */
  messageRule: z.object({ reason: z.string(), message: z.string().optional() }).optional(),
  pullRequest: PullRequest.optional(),
  title: z.string().optional(),
  /** The Conventional Commits type of the worker's first commit, for a title until the reviewer gives one. */
  changeType: z.string().optional(),

  agenda: AgendaName,
  ...SLICES,

  /** What the gates are to judge. A claim that shipped stays, so that the outcome can be derived again. */
  claim: z.enum(['complete', 'progress']).optional(),
  question: z.string().optional(),
  /** Answers to people's questions, until they are posted. */
  answers: z.array(Answer).optional(),
  /** `repeated`: the refusal before it was the same. */
  feedback: z.object({ gate: z.string(), text: z.string(), repeated: z.boolean().optional() }).optional(),
  /** Things that Ralph did, which the next worker should know. */
  notices: z.array(z.string()),
  replies: z.array(z.object({ thread: z.string(), fixed: z.boolean(), reply: z.string(), iteration: z.int() })),

  /** A worker has run, and `autofix` has not since. */
  needsAutofix: z.boolean().optional(),
  base: Base.optional(),
  checks: z.array(CheckRecord),
  verdicts: z.array(Verdict),
  inspection: Inspection.optional(),
  ci: Ci.optional(),

  /** The agenda's progress keys that have been seen already. Reaching one again is a stall. */
  visited: z.array(z.string()),
  stalls: z.int(),
  escalated: z.boolean(),

  run: Run,
});
export type State = z.infer<typeof State>;

export function newState({ changeId, branch, contextFile }: Pick<State, 'changeId' | 'branch' | 'contextFile'>): State {
  return {
    version: STATE_VERSION,
    changeId,
    iteration: 0,
    contextFile,
    history: [],
    promptPermissions: { locked: false, restoreNeeded: false, restored: false, lastWarning: null },
    watermarks: { approvedAt: 0, commandsAt: 0 },
    allowance: { from: 0, repairs: 0 },
    spend: NO_SPEND,
    callOpen: false,
    branch,
    pushed: null,
    withheld: [],
    agenda: 'request',
    notices: [],
    replies: [],
    checks: [],
    verdicts: [],
    visited: [],
    stalls: 0,
    escalated: false,
    run: newRun(0, 0),
  };
}

export function withRun(state: State, changes: Partial<Run>): State {
  return { ...state, run: { ...state.run, ...changes } };
}

export function withLastIteration(state: State, change: (last: Iteration) => Partial<Iteration>): State {
  const last = state.history.at(-1);
  return last ? { ...state, history: state.history.with(-1, { ...last, ...change(last) }) } : state;
}

export function hasUnpushedWork({ head, pushed }: State): boolean {
  return head !== undefined && head.commit !== (pushed ?? head.mergeBase);
}
