/** How the loop's events change the hats' queue. */
import type { Config } from '../../config/config.js';
import type { Hat, Hats } from '../../config/hats/hat.js';
import type { WorkReport } from '../../loop/events.js';
import { howToResume } from '../../loop/messages/advice.js';
import type { HatEvent } from '../../loop/ports/agent.js';
import type { State } from '../../loop/state.js';
import { halted } from '../../loop/transitions/halted.js';
import type { Transition } from '../agenda.js';
import type { HatsSlice } from '../slices.js';
import { activationsOf, COORDINATOR, hatsOf, resume, route } from './routing.js';

const MAX_PENDING = 100;

export function applyToHats({ before, after, event, config }: Transition): State {
  if (event.type === 'read' && !after.run.halt) {
    const changed = after.request?.fingerprint !== before.request?.fingerprint;
    if (after.hats && !changed) return after;
    // Events that were still pending when the loop completed are not carried over to the next request.
    return { ...after, hats: start(before.claim === 'complete' ? undefined : after.hats, hatsOf(config)) };
  }
  const slice = after.hats;
  if (!slice) return after;

  if (event.type === 'worked' && !event.assignment.aside) return activated(after, slice, event.report, config);
  const gate = event.type === 'refused' || event.type === 'pushed' ? after.feedback?.gate : undefined;
  if (gate !== undefined && before.claim === 'complete' && !after.claim) {
    const refusal = resume(`The claim that the work is complete was refused by ${gate}. See the feedback.`);
    return { ...after, hats: { ...slice, pending: [refusal, ...slice.pending] } };
  }
  return after;
}

function start(earlier: HatsSlice | undefined, hats: Hats): HatsSlice {
  const pending = earlier?.pending.length ? earlier.pending : [{ topic: hats.startingEvent, payload: '' }];
  return { pending, activations: {}, published: [], sinceChecks: 0 };
}

function activated(state: State, slice: HatsSlice, report: WorkReport, config: Config): State {
  // A hat that was cut off, or that asked a question, gets its event again.
  if (!report.emitted || report.status === 'BLOCKED') return state;

  const hats = hatsOf(config);
  const { hat } = route(slice, hats);
  const events = eventsToQueue(report.emitted, report.status, hat, hats);

  const topics = [...slice.published, ...events.map((each) => each.topic)];
  const published = hats.requiredEvents.filter((topic) => topics.includes(topic));
  const missing = hats.requiredEvents.filter((topic) => !published.includes(topic));
  const complete = report.status === 'COMPLETE' && missing.length === 0;
  if (report.status === 'COMPLETE' && !complete) {
    events.push(resume(`The work is not complete before these events are published: ${missing.join(', ')}`));
  }

  const checksDue = hats.checkpointInterval > 0 && slice.sinceChecks + 1 >= hats.checkpointInterval;
  const id = hat?.id ?? COORDINATOR;
  const moved: State = {
    ...state,
    claim: complete ? 'complete' : checksDue ? 'progress' : undefined,
    hats: {
      pending: [...slice.pending.slice(1), ...events].slice(0, MAX_PENDING),
      activations: { ...slice.activations, [id]: activationsOf(slice, id) + 1 },
      published,
      sinceChecks: complete || checksDue ? 0 : slice.sinceChecks + 1,
    },
  };

  const cancelled = report.emitted.find(({ topic }) => topic === hats.cancellationPromise);
  if (!cancelled) return moved;
  const message = `The ${id} hat cancelled the loop. To go on, ${howToResume(config)}.\n\n${cancelled.payload}`.trim();
  return halted(moved, { outcome: { status: 'STOPPED', message } });
}

/** A promise ends the loop and triggers no hat. An unfinished hat that emitted nothing publishes its default topic. */
function eventsToQueue(
  emitted: HatEvent[],
  status: WorkReport['status'],
  hat: Hat | undefined,
  hats: Hats,
): HatEvent[] {
  const isSilent = emitted.length === 0 && status !== 'COMPLETE';
  if (isSilent && hat?.defaultPublishes) return [{ topic: hat.defaultPublishes, payload: '' }];
  return emitted.filter(({ topic }) => topic !== hats.completionPromise && topic !== hats.cancellationPromise);
}
