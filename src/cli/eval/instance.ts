/** An instance is one past change, to be made again from its request. These are the stages that it goes through. */
import { z } from 'zod';
import { Spend } from '../../loop/spend/spend.js';
import { Base, Status } from '../../loop/state.js';

export interface FromCommit {
  kind: 'commit';
  commit: string;
  message: string;
  committedAt: number;
  isMerge: boolean;
}

export interface FromFile {
  kind: 'file';
  patch: string;
  testPatch: string;
  problemStatement: string;
}

/** A change that may make an instance. Agents get only the parent's files and the request. */
export interface Candidate {
  id: string;
  title: string;
  parent: string;
  change: FromCommit | FromFile;
}

export const Rejection = z.object({
  reason: z.enum([
    'no_parent',
    'not_source_and_tests',
    'no_message',
    'unknown_base',
    'no_checks',
    'cannot_run',
    'parent_fails',
    'tests_pass',
    'change_fails',
    'needs_configuration',
    'flaky',
  ]),
  detail: z.string().optional(),
});
export type Rejection = z.infer<typeof Rejection>;

export interface Skipped extends Rejection {
  id: string;
  title: string;
}

/** What validation has learned of a usable candidate, and grading needs. */
export const Validation = z.object({
  /** The parent's preflight, which says which checks and setup commands count. */
  base: Base,
  /** The checks that fail when the true change is graded with canaries. */
  canaryChecks: z.array(z.string()),
});
export type Validation = z.infer<typeof Validation>;

export interface InstanceRequest {
  source: 'issue' | 'commit_message' | 'problem_statement';
  issue?: number;
  text: string;
}

export interface Instance extends Candidate {
  validation: Validation;
  request: InstanceRequest;
}

/** One gate in one iteration. */
const GateUse = z.object({
  gate: z.string(),
  costUsd: z.number(),
  ms: z.number(),
  refusedPatch: z.string().optional(),
});
export type GateUse = z.infer<typeof GateUse>;

/** One run of the loop. Every patch is from the parent. */
export const Attempt = z.object({
  outcome: Status,
  message: z.string(),
  spend: Spend,
  iterations: z.int(),
  ms: z.number(),
  isSandboxed: z.boolean(),
  patch: z.string(),
  /** What the worker's first call left, before `autofix` and any gate. */
  first: z.object({ patch: z.string(), spend: Spend, ms: z.number() }),
  gates: z.array(GateUse),
});
export type Attempt = z.infer<typeof Attempt>;

export const Result = z.discriminatedUnion('status', [
  /** `resolvedPatches` are the digests of the attempt's patches that pass the hidden tests. */
  z.object({ status: z.literal('graded'), attempt: Attempt, resolvedPatches: z.array(z.string()) }),
  /** The attempt is paid for, and only its grading is missing. `error` is what kept that from running. */
  z.object({ status: z.literal('ungraded'), attempt: Attempt, error: z.string().optional() }),
  /** A result that says nothing about the agent. `cut_short`: a stop or the total cap ended the attempt. */
  z.object({
    status: z.enum(['error', 'cut_short']),
    outcome: Status,
    message: z.string(),
    spend: Spend,
  }),
]);
export type Result = z.infer<typeof Result>;

/** An instance that has not been started has no result. */
export interface Entry {
  instance: Instance;
  result: Result | undefined;
}
