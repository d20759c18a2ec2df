import { agendaOf } from '../agenda/index.js';
import type { Config } from '../config/config.js';
import { short } from '../text/figures.js';
import { conflictRepair } from './conflicts/repair.js';
import { conclude, record, roleCalledBy, type Effect } from './effects.js';
import { firstObjection, type Round, type Subject } from './gates/gate.js';
import { awaitingAnswer } from './messages/advice.js';
import { preflight } from './preflight.js';
import { nextForQuestions } from './questions/next.js';
import { mayEscalate } from './roles/worker/escalation.js';
import { lastTryToPush, nextToSave } from './saving.js';
import { isStalled, limitOn } from './spend/limits.js';
import { isEmpty, type Head, type Outcome, type State } from './state.js';

/** Names the one thing to do next. It asks only what is still missing, so starting and resuming are the same. */
export function next(state: State, config: Config): Effect {
  const effect = nextToSave(state, config) ?? advance(state, config);
  return effect.kind === 'conclude' ? (lastTryToPush(state) ?? effect) : effect;
}

function advance(state: State, config: Config): Effect {
  const { run, head } = state;
  if (run.halt) return conclude(run.halt);

  if (run.reading === 'none') return { kind: 'read', thorough: true };
  if (!head || run.checkout === 'none' || run.checkout === 'stale') return { kind: 'sync' };

  const forQuestions = nextForQuestions(state, config);
  if (forQuestions) return forQuestions;

  const wanted = nextForRequest(state, config, head);
  const limit = limitOn(wanted, state, config);
  const effect = limit ? conclude(limit) : wanted;
  return prerequisite(effect, { state, config, head }) ?? effect;
}

function nextForRequest(state: State, config: Config, head: Head): Effect {
  if (state.needsAutofix && !state.conflict && !isEmpty(head)) return { kind: 'autofix' };
  const repair = conflictRepair(state, config);
  if (repair) return repair;
  if (state.question !== undefined) return conclude(awaitingAnswer(state.question, config));
  const agenda = agendaOf(state);
  const chore = state.conflict ? undefined : agenda.chore?.(state, config);
  if (chore) return chore;
  if (state.claim && !state.conflict) return nextForClaim({ state, config, head, scope: agenda.scope(state, head) });
  return agenda.next(state, config);
}

function nextForClaim(round: Round): Effect {
  const { state, head, scope } = round;
  const agenda = agendaOf(state);
  const ruling = firstObjection(agenda.gates(state), (gate) => gate(round));
  switch (ruling.kind) {
    case 'needs':
      return ruling.effect;
    case 'refuse':
      return record({
        type: 'refused',
        gate: ruling.gate,
        feedback: ruling.feedback,
        saidToRepeat: ruling.saidToRepeat,
      });
    case 'block':
      return conclude({ status: 'BLOCKED', message: ruling.reason, isRefusal: true });
    case 'pass':
      if (state.claim === 'progress' || scope.item) return record({ type: 'passed' });
      return conclude(agenda.unfinished?.(state, round.config) ?? success(head));
  }
}

function success(head: Head): Outcome {
  if (isEmpty(head)) return { status: 'NO_CHANGE', message: 'Nothing needed changing, and the reviewer agrees.' };
  return { status: 'SHIPPED', message: `Every gate passed on ${short(head.commit)}.` };
}

/** What must come before an effect: a read of the request, a sync, a wait, the preflight, setup or an escalation. */
function prerequisite(effect: Effect, subject: Subject): Effect | undefined {
  const { state, config } = subject;
  const { run } = state;
  if (effect.kind === 'record') return undefined;
  if (effect.kind === 'conclude') return run.reading === 'thorough' ? undefined : { kind: 'read', thorough: true };
  if (run.checkout !== 'current') return effect.kind === 'sync' ? undefined : { kind: 'sync' };

  const callsAgent = roleCalledBy(effect) !== undefined;
  if (callsAgent && run.retryAt > run.now) return { kind: 'wait', until: run.retryAt };
  if (effect.kind === 'work' && run.reading === 'stale') return { kind: 'read', thorough: false };

  const usesAgentsTree = effect.kind === 'work' || effect.kind === 'autofix';
  const onBase = usesAgentsTree || effect.kind === 'judge' || effect.kind === 'check' ? preflight(subject) : undefined;
  if (onBase) return onBase;
  if (usesAgentsTree && !run.prepared) return { kind: 'prepare' };

  const isStuck = isStalled(state) || state.feedback?.repeated;
  return effect.kind === 'work' && isStuck && mayEscalate(state, config) ? record({ type: 'escalated' }) : undefined;
}
