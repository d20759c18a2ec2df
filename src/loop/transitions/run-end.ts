/** What a run's outcome and its publication change. */
import type { EventOf } from '../events.js';
import { withoutLogPath } from '../messages/check-failure.js';
import { withSpent } from '../spend/ledger.js';
import { isSuccess, withRun, type CheckRecord, type Outcome, type State } from '../state.js';

export function shippedBy(outcome: Outcome | undefined, { head }: State): string | undefined {
  return outcome?.status === 'SHIPPED' ? head?.commit : undefined;
}

/** The checks' logs are removed when a run ends. */
export function withoutLogPaths(state: State): State {
  const { feedback, base } = state;
  const plain = (record: CheckRecord) => ({ ...record, report: withoutLogPath(record.report) });
  return {
    ...state,
    feedback: feedback && { ...feedback, text: withoutLogPath(feedback.text) },
    checks: state.checks.map(plain),
    base: base && { ...base, checks: base.checks.map(plain) },
  };
}

export function concluded(state: State, { outcome }: EventOf<'concluded'>): State {
  const feedback = isSuccess(outcome) ? undefined : state.feedback;
  const shipped = outcome.isRefusal ? undefined : (shippedBy(outcome, state) ?? state.shipped);
  return withRun(withoutLogPaths({ ...state, feedback, shipped }), { outcome });
}

export function published(before: State, { publication }: EventOf<'published'>): State {
  const state = { ...withSpent(before, publication.spentElsewhere), pullRequest: publication.pullRequest };
  const { outcome } = state.run;
  if (!publication.obstacle || outcome?.status !== 'SHIPPED') return state;
  return withRun(state, { outcome: { status: 'BLOCKED', message: publication.obstacle } });
}
