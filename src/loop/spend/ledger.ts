import { z } from 'zod';
import { Family, ChildNote } from '../../agenda/family/schema.js';
import { Allowance, State, Status, Watermarks } from '../state.js';
import { addDollars, higher, NO_SPEND, Spend, spendIfCutOff } from './spend.js';

/** The job that wrote a ledger. */
export const Holder = z.object({
  id: z.string(),
  /** Its workflow run, and which attempt of that. */
  run: z.string(),
  attempt: z.int().optional(),
  /** `ending`: it has an outcome and is saving its context. `ended`: the next job may start. */
  phase: z.enum(['working', 'ending', 'ended']),
  /** The job that it took over from without knowing whether that was alive. If it is, it takes the ledger back. */
  replaced: z.string().optional(),
});
export type Holder = z.infer<typeof Holder>;

/** What people have been told, so that nothing is said twice. */
export const Told = z.object({
  /** Every command up to this time has had its reply. */
  repliedUntil: z.number().optional(),
  /** The key of the last outcome that was announced, and how many have been. */
  outcome: z.string().optional(),
  outcomes: z.int().optional(),
  /** How many runs in a row have ended in an error. */
  errors: z.int().optional(),
  /** The last time that the work shipped. */
  ship: z.object({ branch: z.string(), iteration: z.int(), request: z.string().optional() }).optional(),
  /** The commit whose status `ralph` is a success. */
  status: z.string().optional(),
});
export type Told = z.infer<typeof Told>;

/** How the last run ended, for upkeep, which reads no artifact and no settings file. */
export const Ending = z.object({
  status: Status,
  /** When the limit that paused the run resets. */
  resetsAt: z.number().optional(),
  /** Ralph has dispatched the next run. */
  isContinued: z.boolean().optional(),
  isOutOfBudget: z.boolean().optional(),
  /** These two let a parent tell whether a child only needs another turn. */
  needsShare: z.boolean().optional(),
  outOfTime: z.boolean().optional(),
  /** A hash of how the sub-issues stood when the run had done all that it could for them. */
  children: z.string().optional(),
  /** The head whose conflict with the base Ralph has left to a person. */
  conflictLeftAt: z.string().optional(),
  /** The gated commit, which GitHub has refused to merge so far, and a hash of what people had written for it. */
  merge: z.object({ commit: z.string(), request: z.string(), base: z.string(), signOff: z.boolean() }).optional(),
});
export type Ending = z.infer<typeof Ending>;

/** The part of the state that must outlive the artifact for limits to hold. It is kept in the status comment. */
export const Ledger = z.object({
  iteration: z.int().nonnegative(),
  spend: Spend,
  watermarks: Watermarks,
  fingerprint: z.string().optional(),
  allowance: Allowance,
  claimed: z.boolean(),
  artifact: z.int().optional(),
  shipped: State.shape.shipped.catch(undefined),
  /** The pushed commit at which the worker asked a question that has no answer yet. */
  askedAt: z.string().optional().catch(undefined),
  holder: Holder.optional().catch(undefined),
  told: Told.optional().catch(undefined),
  ending: Ending.optional().catch(undefined),
  family: Family.optional().catch(undefined),
  child: ChildNote.optional().catch(undefined),
});
export type Ledger = z.infer<typeof Ledger>;

export function ledgerOf(state: State, artifact: number | undefined): Ledger {
  return {
    iteration: state.iteration,
    spend: spendIfCutOff(state),
    watermarks: state.watermarks,
    fingerprint: state.request?.fingerprint,
    allowance: state.allowance,
    claimed: state.claim === 'complete',
    artifact,
    shipped: state.shipped,
    askedAt: (state.question !== undefined && state.pushed) || undefined,
    family: state.family,
  };
}

const LOST_QUESTION = 'The worker has asked a question in an earlier comment, and it has no answer yet.';

/** Half-done work must not go to the gates just because its question was lost with the artifact. */
function waitingAt(askedAt: string | undefined): Partial<State> {
  return askedAt ? { question: LOST_QUESTION, pushed: askedAt } : {};
}

/** With the artifact gone, a run that no person asked for keeps the old allowance and gets no new one. */
export function continueFrom(ledger: Ledger, blank: State): State {
  if (ledger.fingerprint === undefined) return blank;
  return {
    ...blank,
    request: { fingerprint: ledger.fingerprint, pieces: [], changes: [] },
    allowance: ledger.allowance,
    claim: ledger.claimed ? 'complete' : undefined,
    ...waitingAt(ledger.askedAt),
  };
}

/** An artifact can be older than the ledger, as when uploads fail. Its request must not then look new in every run. */
export function caughtUp(state: State, { fingerprint, allowance, claimed, askedAt }: Ledger): State {
  const { request } = state;
  if (!request || fingerprint === undefined) return state;
  const waiting = waitingAt(askedAt);
  if (fingerprint === request.fingerprint) return { ...state, allowance, ...(state.question === undefined && waiting) };
  const claim = claimed ? 'complete' : undefined;
  return {
    ...state,
    request: { ...request, fingerprint },
    allowance,
    claim,
    question: undefined,
    stalls: 0,
    ...waiting,
  };
}

/** What another job has added to the ledger that this one wrote, on top of what others added `earlier`. */
export function spentBeyond({ spend: theirs }: Ledger, { spend: ours }: Ledger, earlier = NO_SPEND): Spend {
  return sumOf(earlier, {
    ...theirs,
    calls: Math.max(0, theirs.calls - ours.calls),
    costUsd: Math.max(0, addDollars(theirs.costUsd, -ours.costUsd)),
    tokens: Math.max(0, theirs.tokens - ours.tokens),
  });
}

export function withSpent(state: State, more: Spend | undefined): State {
  return more?.calls ? { ...state, spend: sumOf(state.spend, more) } : state;
}

export function sumOf(a: Spend, b: Spend): Spend {
  return {
    ...higher(a, b),
    calls: a.calls + b.calls,
    costUsd: addDollars(a.costUsd, b.costUsd),
    tokens: a.tokens + b.tokens,
  };
}
