/** What the end of an agent call changes. Only a worker call that did not fail uses an iteration. */
import type { Config } from '../../config/config.js';
import { clip } from '../../text/shorten.js';
import type { EventOf, WorkReport } from '../events.js';
import { howToResume } from '../messages/advice.js';
import { addDollars, charge, type Usage } from '../spend/spend.js';
import { withRun, type Iteration, type Outcome, type State } from '../state.js';
import { halted } from './halted.js';

const BACK_OFF_MS = [2000, 8000, 30_000];
const FULL_SUMMARIES = 20;
const CLAIMS = { COMPLETE: 'complete', IN_PROGRESS: 'progress', BLOCKED: undefined } as const;

/** Charges the open call, and closes it. */
export function settle(state: State, usage: Usage): State {
  return { ...state, spend: charge(state.spend, usage), callOpen: false, metered: undefined };
}

export function costBetween(before: State, after: State): number {
  return addDollars(after.spend.costUsd, -before.spend.costUsd);
}

export function worked(before: State, { assignment, report, usage, durationMs }: EventOf<'worked'>): State {
  const state = withRun(settle(before, usage), { failures: 0, unanswered: 0, needsRepair: undefined });
  const iteration = state.iteration + 1;
  const record: Iteration = {
    iteration,
    timestamp: state.run.now,
    duration: durationMs,
    completionPromiseFound: report.status === 'COMPLETE',
    fileChangesCount: 0,
    subject: assignment.subject,
    summary: report.summary,
    caveats: report.caveats,
    costUsd: costBetween(before, state),
    gates: [],
  };
  const message = report.commitMessage || `chore: ${assignment.subject ?? `iteration ${iteration}`}`;
  const after: State = {
    ...state,
    iteration,
    history: [...shortenOldest(state.history), record],
    unsaved: { message, counted: true },
    changeType: state.changeType ?? /^(?:feat|fix|docs|perf|refactor)(?=[(!:])/.exec(message)?.[0],
    claim: assignment.aside ? state.claim : CLAIMS[report.status],
    question: report.status === 'BLOCKED' ? report.summary || 'The worker needs help, and did not say why.' : undefined,
    notices: [],
    replies: withReplies(state.replies, report, iteration),
  };
  return assignment.isConflictRepair ? asConflictRepair(before, after) : after;
}

/** The turn is counted apart, and an earlier question still stands. */
function asConflictRepair({ question, allowance }: State, after: State): State {
  const conflictRepairs = (allowance.conflictRepairs ?? 0) + 1;
  return withRun(
    { ...after, question: after.question ?? question, allowance: { ...allowance, conflictRepairs } },
    { askedAboutConflict: after.question !== undefined },
  );
}

/** Keeps the state small however long the history grows. */
function shortenOldest(history: Iteration[]): Iteration[] {
  const old = history.at(-FULL_SUMMARIES);
  return old ? history.with(-FULL_SUMMARIES, { ...old, summary: clip(old.summary, 200) }) : history;
}

function withReplies(replies: State['replies'], { threads = [] }: WorkReport, iteration: number): State['replies'] {
  const given = threads.map(({ id, fixed, reply }) => ({ thread: id, fixed, reply, iteration }));
  return [...replies.filter((old) => !given.some(({ thread }) => thread === old.thread)), ...given];
}

export function unanswered(state: State, { usage }: EventOf<'unanswered'>): State {
  return withRun(settle(state, usage), { failures: 0, unanswered: state.run.unanswered + 1 });
}

export function planned(before: State, { result, usage }: EventOf<'planned'>): State {
  const unanswered = result.kind === 'fault' ? before.run.unanswered + 1 : 0;
  return withRun(settle(before, usage), { failures: 0, unanswered });
}

export function interrupted(state: State, { usage }: EventOf<'interrupted'>): State {
  return usage ? settle(state, usage) : state;
}

export function escalated(state: State): State {
  return { ...state, escalated: true, stalls: 0 };
}

export function callFailed(before: State, { failure, usage }: EventOf<'call-failed'>, config: Config): State {
  const { now, deadline, failures } = before.run;
  const state = withRun(settle(before, usage), { failures: failures + 1 });
  const halt = (outcome: Outcome) => halted(state, { outcome });
  const backOff = BACK_OFF_MS[failures];

  switch (failure.kind) {
    case 'fatal':
      return halt({ status: 'ERROR', message: failure.message });
    case 'transient': {
      if (backOff !== undefined) return withRun(state, { retryAt: now + backOff });
      const message = `The agent failed ${failures + 1} times in a row. Once the cause is gone, ${howToResume(config)}. The last failure: ${failure.message}`;
      return halt({ status: 'ERROR', message });
    }
    case 'usage-limit': {
      const { resetsAt } = failure;
      if (backOff !== undefined && resetsAt !== undefined && resetsAt < deadline) {
        return withRun(state, { retryAt: Math.max(resetsAt, now + backOff) });
      }
      const when = resetsAt === undefined ? 'Once it resets' : `After ${new Date(resetsAt).toISOString()}`;
      const message = `The model's usage limit is reached. ${when}, ${howToResume(config)}.\n\n${failure.message}`;
      return halt({ status: 'PAUSED', message, resetsAt });
    }
  }
}
