/** Before any work: has the planner propose a plan, and waits for a maintainer to approve it. */
import type { Config } from '../../config/config.js';
import { digest } from '../../loop/digest.js';
import { conclude, type Effect } from '../../loop/effects.js';
import { awaitingAnswer, howToResume } from '../../loop/messages/advice.js';
import { textOf } from '../../loop/request.js';
import { hasCommits, type Outcome, type State } from '../../loop/state.js';
import type { Agenda, Transition } from '../agenda.js';
import { requestAgenda } from '../request.js';
import type { PlannerResult, Proposal } from './schema.js';

const MAX_FAULTS = 2;

export const HOW_TO_DECIDE =
  'Reply `/ralph approve` to have it worked through on one branch, or `/ralph split` to have its items run as sub-issues, side by side. For a revised plan, write `/ralph` and what to change.';

const AWAITS_APPROVAL: Outcome = {
  status: 'BLOCKED',
  message: `A plan waits for approval. ${HOW_TO_DECIDE}`,
  isQuiet: true,
};

export const proposalAgenda: Agenda = {
  ...requestAgenda,
  judgesOthersCommits: false,
  takesOver,
  next,
  apply,
};

function apply({ after, event }: Transition): State {
  const state = event.type === 'planned' ? { ...after, proposal: { key: event.key, result: event.result } } : after;
  // A worker's earlier question is dropped, since a plan has been asked for.
  return { ...state, question: undefined };
}

function takesOver({ request, run: { planning }, head, pushed }: State, config: Config): boolean {
  if (!planning || textOf(request, 'plan')) return false;
  const isBegun = pushed !== null || hasCommits(head);
  return planning.askedAt !== undefined || planning.waiting !== undefined || (config.plan_first && !isBegun);
}

/** A plan is made once for each request, and again for each `/ralph plan`. */
export function planKeyOf({ request, run, branch }: State): string {
  return digest(request?.fingerprint, run.planning?.askedAt, branch);
}

/** The planner's latest result for the current request. */
export function plannerResultOf(state: State): PlannerResult | undefined {
  return state.proposal?.key === planKeyOf(state) ? state.proposal.result : undefined;
}

/** The plan that people have yet to be shown. */
export function unpostedPlanOf(state: State): Proposal | undefined {
  const result = plannerResultOf(state);
  const isPosted = state.run.planning?.waiting?.key === planKeyOf(state);
  return state.agenda === 'proposal' && result?.kind === 'plan' && !isPosted ? result.plan : undefined;
}

function next(state: State, config: Config): Effect {
  const key = planKeyOf(state);
  const { waiting } = state.run.planning ?? {};
  if (waiting?.obstacle !== undefined) return conclude({ status: 'BLOCKED', message: waiting.obstacle });

  const result = plannerResultOf(state);
  if (waiting?.key === key || result?.kind === 'plan') return conclude(AWAITS_APPROVAL);
  if (result?.kind === 'question') return conclude(awaitingAnswer(result.question, config));
  if (result && state.run.unanswered >= MAX_FAULTS) {
    const advice = `Make the request smaller or clearer, or ${howToResume(config)}.`;
    return conclude({
      status: 'ERROR',
      message: `The planner was asked twice and gave no plan that can be used. ${result.fault} ${advice}`,
    });
  }
  return { kind: 'plan', role: 'planner', key };
}
