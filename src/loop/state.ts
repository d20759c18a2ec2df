/** What `state.json` holds. A change that an older state does not fit needs a new version and a migration. */
import { z } from 'zod';
import { AgendaName, SLICES } from '../agenda/slices.js';
import { Ci } from './ci/schema.js';
import { Confinement } from './state/confinement.js';
import { ObjectId } from './state/object-id.js';
import { Answer, Question } from './questions/schema.js';
import { Request } from './request.js';
import { Judge, ROLE_ACTIVITIES } from './roles/names.js';
import { Metered, NO_SPEND, Spend } from './spend/spend.js';
import { BranchRules } from './rules/schema.js';
import { Children } from '../agenda/family/schema.js';
import { Planning } from '../agenda/proposal/schema.js';

export const STATE_VERSION = 1;

export const Status = z.enum([
  'SHIPPED',
  'NO_CHANGE',
  'MAX_ITERATIONS',
  'BUDGET',
  'STALLED',
  'PAUSED',
  'BLOCKED',
  'STOPPED',
  'SKIPPED',
  'ERROR',
]);
export type Status = z.infer<typeof Status>;

const Outcome = z.object({
  status: Status,
  /** What happened, and how to go on. */
  message: z.string(),
  /** Only time ran out, so another run can simply go on. */
  outOfTime: z.boolean().optional(),
  /** When the usage limit or rate limit that paused the run resets. */
  resetsAt: z.number().optional(),
  /** A gate has ruled against the head, and only a person can change that. */
  isRefusal: z.boolean().optional(),
  /** People learn of it from another comment, or need not, so it gets no notice. */
  isQuiet: z.boolean().optional(),
  /** The issue is a sub-issue, and needs a share of its parent's budget in order to go on. */
  needsShare: z.boolean().optional(),
});
export type Outcome = z.infer<typeof Outcome>;

const Head = z.object({ commit: ObjectId, tree: ObjectId, mergeBase: ObjectId, baseTree: ObjectId });
export type Head = z.infer<typeof Head>;

const Conflict = z.object({
  files: z.array(z.string()),
  /** The other side, while the merge is still open in the checkout. */
  merging: ObjectId.optional(),
});
export type Conflict = z.infer<typeof Conflict>;

/** A change that Ralph may not push, and keeps as a patch for a person. */
const Withheld = z.object({ path: z.string(), kind: z.enum(['workflow', 'submodule']), patch: z.string() });
export type Withheld = z.infer<typeof Withheld>;

/** A file or folder that the worker made and that no commit holds. */
const Uncommitted = z.object({
  path: z.string(),
  cause: z.enum([
    'refused',
    'ignored',
    'repository',
    'dependency',
    'foreign',
    'unreadable',
    'invalid',
    'encrypted',
    'no-room',
  ]),
});
export type Uncommitted = z.infer<typeof Uncommitted>;

const GateRun = z.object({
  name: z.string(),
  passed: z.boolean(),
  duration: z.number(),
  costUsd: z.number(),
  flaky: z.boolean().optional(),
  /** What it judged, if that was not the iteration's own commit: a merge, a tick or a person's push. */
  commit: z.string().optional(),
});
export type GateRun = z.infer<typeof GateRun>;

const Iteration = z.object({
  iteration: z.int(),
  timestamp: z.number(),
  duration: z.number(),
  completionPromiseFound: z.boolean(),
  fileChangesCount: z.int(),
  /** The plan item or hat. */
  subject: z.string().optional(),
  summary: z.string(),
  /** What the worker wants a person to know before merging. Undefined if it did not set that apart from its summary. */
  caveats: z.string().optional(),
  commit: z.string().optional(),
  /** The worker's call alone. */
  costUsd: z.number(),
  gates: z.array(GateRun),
  /** The time that checks on the base took. */
  baseMs: z.number().optional(),
  /** Whether every check passed on `commit`. Undefined if they never finished. */
  checksPassed: z.boolean().optional(),
});
export type Iteration = z.infer<typeof Iteration>;

const CheckRecord = z.object({
  key: z.string(),
  /** The head's tree at the time, also for a check on the base. */
  tree: z.string(),
  command: z.string(),
  result: z.enum(['passed', 'flaky', 'failed', 'setup-failed']),
  durationMs: z.number(),
  /** For a failure: how it ended, an excerpt, and where the whole log is. */
  report: z.string(),
  /** For a pass: the end of its output, where a test runner counts what it ran. */
  lastLines: z.string().optional(),
  /** For a failure: a digest of each line that reports one. */
  symptoms: z.array(z.string()).optional(),
  /** The check ran in a tree that no agent had touched. A stored result without this is not reused. */
  isolated: z.literal(true).optional(),
});
export type CheckRecord = z.infer<typeof CheckRecord>;

/** What is known of the base. Unlike a failure on the branch, it is kept from one run to the next. */
export const Base = z.object({
  /** A hash of the base's tree and of the settings that its commands ran under. */
  key: z.string(),
  /** The last iteration before this base was set up. */
  iteration: z.int(),
  /** Commands that Ralph added to `setup`, and that fail on the base. */
  droppedSetup: z.array(z.object({ name: z.string(), report: z.string() })),
  checks: z.array(CheckRecord),
  restrictions: z.object({
    variables: z.array(z.string()),
    hidden: z.array(z.string()),
    readOnly: z.array(z.string()),
  }),
  /** The hosts that its `setup` and checks reached, under `allowed_hosts`. */
  hosts: z.array(z.string()).optional(),
  /** Why no paid call can help, and the fix. */
  obstacle: z.string().optional(),
  /** The base is to be set up and checked again before the next call. */
  isDoubted: z.boolean().optional(),
});
export type Base = z.infer<typeof Base>;

const Verdict = z.object({
  key: z.string(),
  role: Judge,
  passed: z.boolean(),
  feedback: z.string(),
  /** The reviewer says that it refuses for the same reason as before. */
  repeated: z.boolean().optional(),
  /** What the reviewer wrote for the other headings of the pull request's template. */
  sections: z.array(z.object({ heading: z.string(), text: z.string() })).optional(),
  /** What was judged, so that the next review can be shown what is new. */
  on: z
    .object({ commit: ObjectId, mergeBase: ObjectId, request: z.string().optional(), item: z.string().optional() })
    .optional(),
});
export type Verdict = z.infer<typeof Verdict>;

const Inspection = z.object({
  key: z.string(),
  tests: z.array(z.string()),
  /** A hash of the content of `tests`. */
  testsDigest: z.string(),
  deletedTests: z.array(z.string()),
  skippedTests: z.array(z.string()),
  unsearched: z.array(z.string()).optional(),
  checkConfig: z.array(z.string()),
  /** The files that the gates' prompts did not show whole. Undefined if the release that stored it kept no record. */
  unshown: z.object({ source: z.array(z.string()), other: z.array(z.string()) }).optional(),
});
export type Inspection = z.infer<typeof Inspection>;

const PullRequest = z.object({
  number: z.int(),
  url: z.string(),
  mergeCommit: z.string().optional(),
  mergeRefusal: z.string().optional(),
});
export type PullRequest = z.infer<typeof PullRequest>;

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

/** A person who has asked for work. The pattern keeps out bots, and whatever else could not be mentioned. */
export const Asker = z.object({ login: z.string().regex(/^[\w-]+$/), at: z.number(), isOnPull: z.boolean() });
export type Asker = z.infer<typeof Asker>;

/** How far Ralph has read an issue. */
export const Watermarks = z.object({
  /** The times of the latest approval, command and request for work that Ralph has seen. */
  approvedAt: z.number(),
  commandsAt: z.number(),
  workAskedAt: z.number().optional(),
  asker: Asker.optional().catch(undefined),
  /** The first release dealt with the comments up to this time. Only what that release stored lacks it. */
  firstReleaseUntil: z.number().optional(),
});
export type Watermarks = z.infer<typeof Watermarks>;

const PromptPermissions = z.object({
  locked: z.boolean(),
  restoreNeeded: z.boolean(),
  restored: z.boolean(),
  lastWarning: z.string().nullable(),
});
export type PromptPermissions = z.infer<typeof PromptPermissions>;

/** What is true of one run only. The next run starts this part anew. */
const Run = z.object({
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
  /** The commit message of the first worker after a held push, in case a hook refused the old one without saying so. */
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

export function isEmpty(head: Head): boolean {
  return head.tree === head.baseTree;
}

export function hasUnpushedWork({ head, pushed }: State): boolean {
  return head !== undefined && head.commit !== (pushed ?? head.mergeBase);
}

export function hasCommits(head: Head | undefined): boolean {
  return head !== undefined && head.commit !== head.mergeBase;
}

export function isSuccess(outcome: Outcome | undefined): boolean {
  return outcome?.status === 'SHIPPED' || outcome?.status === 'NO_CHANGE';
}
