import { agendaOf } from '../../agenda/index.js';
import type { Config } from '../../config/config.js';
import type { Effect } from '../effects.js';
import { howToRaiseLimit, howToResume, howToSayMore } from '../messages/advice.js';
import type { Judge } from '../roles/names.js';
import { mayEscalate } from '../roles/worker/escalation.js';
import type { Outcome, State } from '../state.js';
import { budgetLimit } from './budget.js';

export const MINUTE = 60_000;
const MAX_STALLS = 2;
const MAX_UNANSWERED = 2;

/** Two minutes, or a tenth of a short run, are held back for pushing, uploading and reporting. */
export function deadlineOf(startedAt: number, config: Config): number {
  const runtime = config.max_runtime_minutes * MINUTE;
  return startedAt + runtime - Math.min(2 * MINUTE, runtime / 10);
}

export function iterationsUsed({ iteration, allowance }: State): number {
  return iteration - allowance.from - (allowance.conflictRepairs ?? 0);
}

export function iterationsAllowed(state: State, config: Config): number {
  const { dispatchedLimit, repairs } = state.allowance;
  const defaultLimit = Math.min(agendaOf(state).defaultLimit(state), config.defaultIterationsCap ?? Infinity);
  return (dispatchedLimit ?? config.max_iterations ?? defaultLimit) + repairs;
}

export function isStalled(state: State): boolean {
  return state.stalls >= MAX_STALLS;
}

export function isOutOfBudget(state: State, config: Config): boolean {
  return budgetLimit(state, config)?.status === 'BUDGET';
}

/** The limit that forbids this effect, if one does. */
export function limitOn(effect: Effect, state: State, config: Config): Outcome | undefined {
  switch (effect.kind) {
    case 'work': {
      const outOfIterations = effect.assignment.isConflictRepair ? undefined : iterationLimit(state, config);
      return budgetLimit(state, config) ?? stallLimit(state, config) ?? outOfIterations ?? runtimeLimit(state, config);
    }
    case 'answer':
    case 'plan':
      return budgetLimit(state, config) ?? runtimeLimit(state, config);
    case 'judge':
      return budgetLimit(state, config) ?? runtimeLimit(state, config) ?? verdictLimit(effect.role, state, config);
    case 'autofix':
    case 'check':
      return runtimeLimit(state, config);
    default:
      return undefined;
  }
}

function stallLimit(state: State, config: Config): Outcome | undefined {
  if (!isStalled(state) || mayEscalate(state, config)) return undefined;
  return {
    status: 'STALLED',
    message: `${MAX_STALLS} iterations in a row brought nothing new. To go on, ${howToSayMore(config)} with a hint.`,
  };
}

function iterationLimit(state: State, config: Config): Outcome | undefined {
  const allowed = iterationsAllowed(state, config);
  if (iterationsUsed(state) < allowed) return undefined;
  return {
    status: 'MAX_ITERATIONS',
    message: `Used ${iterationsUsed(state)} of ${allowed} iterations on this request. To go on, ${howToSayMore(config)}, or ${howToRaiseLimit(config)} with a higher \`max_iterations\`.`,
  };
}

function runtimeLimit({ run }: State, config: Config): Outcome | undefined {
  if (Math.max(run.now, run.retryAt) < run.deadline) return undefined;
  return {
    status: 'PAUSED',
    message: `This run's ${config.max_runtime_minutes} minutes (\`max_runtime_minutes\`) are up. To go on, ${howToResume(config)}.`,
    outOfTime: true,
  };
}

function verdictLimit(role: Judge, { run }: State, config: Config): Outcome | undefined {
  if (run.unanswered < MAX_UNANSWERED) return undefined;
  return {
    status: 'ERROR',
    message: `The ${role} agent was asked twice and gave no valid verdict. Check its model and its turn and time limits, then ${howToResume(config)}: it resumes at this gate.`,
  };
}
