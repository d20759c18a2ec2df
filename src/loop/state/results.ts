/** What the gates and the preflight have found. Each result has a key that covers all that it depends on. */
import { z } from 'zod';
import { Judge } from '../roles/names.js';
import { ObjectId } from './object-id.js';

export const CheckRecord = z.object({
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

export const Verdict = z.object({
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

export const Inspection = z.object({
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
