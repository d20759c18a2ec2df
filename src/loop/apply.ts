import { agendaOf } from '../agenda/index.js';
import type { Config } from '../config/config.js';
import type { TimedEvent } from './events.js';
import { answered } from './questions/transitions.js';
import { withRun, type State } from './state.js';
import { began } from './transitions/began.js';
import { choreDone, committed, synced } from './transitions/branch.js';
import { callFailed, escalated, interrupted, planned, unanswered, worked } from './transitions/calls.js';
import { halted } from './transitions/halted.js';
import { pushed } from './transitions/push.js';
import { read } from './transitions/reading.js';
import { baseChecked, checked, judged, passed, refused, withChecksNoted } from './transitions/round.js';
import { concluded, published } from './transitions/run-end.js';
import { started } from './transitions/run-start.js';
import { withSummaryTimed } from './transitions/summary.js';

/** The state after an event: first what holds for every agenda, then the agenda's own part. */
export function apply(before: State, event: TimedEvent, config: Config): State {
  const after = withSummaryTimed(transition(withRun(before, { now: event.at }), event, config), event, config);
  return agendaOf(after).apply?.({ before, after, event, config }) ?? after;
}

function transition(state: State, event: TimedEvent, config: Config): State {
  switch (event.type) {
    case 'started':
      return started(state, event, config);
    case 'prompt-lock-changed':
      return { ...state, promptPermissions: event.permissions };
    case 'confinement-changed':
      return { ...state, confinement: event.confinement };
    case 'metered':
      return { ...state, metered: event.metered };
    case 'began':
      return began(state, event, config);
    case 'read':
      return read(state, event, config);
    case 'background-read':
      return { ...state, request: state.request && { ...state.request, backgroundLeftOut: event.leftOut } };
    case 'synced':
      return synced(state, event);
    case 'base-set-up':
      return { ...state, base: event.base };
    case 'base-checked':
      return baseChecked(state, event);
    case 'prepared':
      return withRun(state, { prepared: true });
    case 'worked':
      return worked(state, event);
    case 'committed':
      return withChecksNoted(committed(state, event), config);
    case 'chore-done':
      return choreDone(state, event);
    case 'pushed':
      return pushed(state, event);
    case 'rewording-due':
      return withRun(state, { heldPush: 'last-try' });
    case 'checked':
      return checked(state, event, config);
    case 'inspected':
      return { ...state, inspection: event.inspection };
    case 'judged':
      return judged(state, event);
    case 'answered':
      return answered(state, event);
    case 'unanswered':
      return unanswered(state, event);
    case 'call-failed':
      return callFailed(state, event, config);
    case 'interrupted':
      return interrupted(state, event);
    case 'planned':
      return planned(state, event);
    case 'waited':
      return state;
    // These change only the agenda's own slice.
    case 'split-begun':
    case 'split':
    case 'granted':
    case 'child-started':
    case 'children-started':
      return state;
    case 'passed':
      return passed(state);
    case 'refused':
      return refused(state, event);
    case 'claimed':
      return { ...state, claim: 'complete' };
    case 'escalated':
      return escalated(state);
    case 'halted':
      return halted(state, event);
    case 'concluded':
      return concluded(state, event);
    case 'published':
      return published(state, event);
  }
}
