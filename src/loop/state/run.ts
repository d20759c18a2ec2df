import { z } from 'zod';
import { Children } from '../../agenda/family/schema.js';
import { Planning } from '../../agenda/proposal/schema.js';
import { Question } from '../questions/schema.js';
import { ROLE_ACTIVITIES } from '../roles/names.js';
import { BranchRules } from '../rules/schema.js';
import { Outcome } from './outcome.js';

/** What is true of one run only. The next run starts this part anew. */
export const Run = z.object({
  /** The time of the latest event: the state machine has no other clock. */
  now: z.number(),
  startedAt: z.number(),
  /** When work must stop. The time reserved for saving has already been subtracted. */
  deadline: z.number(),
  dispatchedLimit: z.int().optional(),
  /** The run answers `questions` and does no work. Of its state, the host keeps only the spend. */
  answersOnly: z.boolean().optional(),
  questions: z.array(Question).optional(),
  /** At the last thorough read the pushed branch conflicted with the base, and no sync has merged that since. */
  conflictsWithBase: z.boolean().optional(),
  /** A worker that was to resolve a conflict has asked for help. */
  askedAboutConflict: z.boolean().optional(),
  rules: BranchRules.optional(),
  planning: Planning.optional(),
  children: Children.optional(),
  /** The child whose commit the head has taken in, and the tree that must pass the checks for it to count as merged. */
  merged: z.object({ child: z.int(), commit: z.string(), tree: z.string() }).optional(),
  /**
   * How recently the live request was read.
   * - `none`: not yet, or the agenda has to start again. A thorough read comes next.
   * - `stale`: an agent call, a check or a wait has begun since. It is read again before a worker's turn.
   * - `current`: just now, without the state of CI. That is enough for a worker's turn.
   * - `thorough`: just now, with the state of CI. That is what an outcome is based on.
   */
  reading: z.enum(['none', 'stale', 'current', 'thorough']),
  /** The request has changed and no worker has seen it yet. */
  newRequest: z.boolean(),
  /** The last worker's change was refused in this run, and no worker has ended a turn since. */
  needsRepair: z.boolean().optional(),
  awaitsApproval: z.boolean(),
  /**
   * How the checkout stands against the remote branch and the base.
   * - `none`: the branch is not checked out, and `head` may be out of date. Only a read may come before the sync.
   * - `unneeded`: not checked out, but the remote branch is what the state says, so an outcome needs no sync.
   * - `stale`: checked out, but there may be more to merge. Its work is pushed first, and a sync follows.
   * - `behind`: checked out, but the remote would refuse a push. A sync comes before the next one.
   * - `current`: checked out and synced. Agents and checks run only then.
   */
  checkout: z.enum(['none', 'unneeded', 'stale', 'behind', 'current']),
  /** The agents' tree is set up for the head. */
  prepared: z.boolean(),
  rejectedPushes: z.int(),
  /** The token may not push the base's workflow changes, so the base is not merged. */
  unmerged: z.boolean(),
  /** GitHub takes the new branch only with the base merged in, so that is done even when the run is halting. */
  mustMerge: z.boolean().optional(),
  /**
   * GitHub has refused the head, so it is not pushed again before a worker's turn. `message`: for a commit's message.
   * `last-try`: no worker is to come, so Ralph tries a message of its own. `refused`: nothing is left to try.
   */
  heldPush: z.enum(['message', 'last-try', 'refused']).optional(),
  /** The first commit message that a worker gave after a held push. A hook may refuse a message without saying so. */
  answeredWith: z.string().optional(),
  /** When the last worker's summary is logged. `due`: once its work is pushed. `now`: with the latest event. */
  summary: z.enum(['due', 'now']).optional(),
  cannotSave: z.boolean(),
  /** Agent calls in a row that failed. */
  failures: z.int(),
  retryAt: z.number(),
  /** Calls in a row in which a judge or the planner gave no valid answer. */
  unanswered: z.int(),
  /** What people are told that Ralph is doing. No decision depends on it. */
  activity: z.enum(['starting', 'preparing', 'checking', 'waiting', ...Object.values(ROLE_ACTIVITIES)]),
  /** A reason to end as soon as the work is saved. */
  halt: Outcome.optional(),
  outcome: Outcome.optional(),
});
export type Run = z.infer<typeof Run>;

export function newRun(now: number, deadline: number): Run {
  return {
    now,
    startedAt: now,
    deadline,
    reading: 'none',
    newRequest: false,
    awaitsApproval: false,
    checkout: 'none',
    prepared: false,
    rejectedPushes: 0,
    unmerged: false,
    cannotSave: false,
    failures: 0,
    retryAt: 0,
    unanswered: 0,
    activity: 'starting',
  };
}
