/** Each pending event activates the hat that it triggers, or else the coordinator. */
import type { Config } from '../../config/config.js';
import type { Hat, Hats } from '../../config/hats/hat.js';
import { DEFAULT_HAT_ITERATIONS } from '../../config/settings.js';
import { hatFor, matches } from '../../config/hats/topics.js';
import { howToResume } from '../../loop/messages/advice.js';
import type { AnswerFormat } from '../../loop/roles/answer-format.js';
import { digest } from '../../loop/digest.js';
import type { Assignment, Effect } from '../../loop/effects.js';
import type { WorkReport } from '../../loop/events.js';
import type { AgentResultOf, HatEvent } from '../../loop/ports/agent.js';
import { readStatus, statusAnswer } from '../../loop/roles/worker.js';
import type { State } from '../../loop/state.js';
import { halted } from '../../loop/transitions/halted.js';
import { hatBrief } from '../../prompts/hats.js';
import { clip } from '../../text/shorten.js';
import { RESOLVE_CONFLICT, type Agenda, type Transition } from '../agenda.js';
import { requestAgenda } from '../request.js';
import type { HatsSlice } from '../slices.js';

const MAX_PENDING = 100;
const MAX_PAYLOAD_CHARS = 8000;
const COORDINATOR = 'coordinator';
const NO_HATS = 'the settings file defines no hats. Add some (`ralph init --hats` writes a pair), or unset `agenda`.';

const resume = (payload: string): HatEvent => ({ topic: 'task.resume', payload });
const NOTHING_PENDING = resume('No event is pending. Decide what comes next.');

export const hatsAgenda: Agenda = {
  lacks: (_request, config) => (config.hats ? undefined : NO_HATS),
  next,
  answerFormat,
  apply,
  clear: (state) => ({ ...state, hats: undefined }),
  gates: (state) => requestAgenda.gates(state),
  scope: (state, head) => requestAgenda.scope(state, head),
  // A hat that only reads or delegates changes no file, so the event is part of the key.
  progressKey: (state) => digest(state.hats?.pending[0], state.head?.tree),
  defaultLimit: () => DEFAULT_HAT_ITERATIONS,
};

function hatsOf(config: Config): Hats {
  if (!config.hats) throw new Error('The hats agenda was chosen without hats.');
  return config.hats;
}

function activationsOf(slice: HatsSlice | undefined, id: string): number {
  // Indexing would find `Object.prototype.constructor` for a hat with that name.
  return Object.entries(slice?.activations ?? {}).find(([each]) => each === id)?.[1] ?? 0;
}

/** The next event and the hat that takes it. A hat past `max_activations` turns its event into `<hat>.exhausted`. */
function route(slice: HatsSlice | undefined, hats: Hats): { event: HatEvent; hat: Hat | undefined } {
  const isExhausted = (hat: Hat) => activationsOf(slice, hat.id) >= (hat.maxActivations ?? Infinity);
  const event = slice?.pending[0] ?? NOTHING_PENDING;
  const hat = hatFor(hats, event.topic);
  if (!hat || !isExhausted(hat)) return { event, hat };

  const exhausted = { topic: `${hat.id}.exhausted`, payload: `Not handled: ${event.topic} ${event.payload}`.trim() };
  const standIn = hatFor(hats, exhausted.topic);
  return { event: exhausted, hat: standIn && !isExhausted(standIn) ? standIn : undefined };
}

function next(state: State, config: Config): Effect {
  if (state.conflict) return RESOLVE_CONFLICT;
  const hats = hatsOf(config);
  const { event, hat } = route(state.hats, hats);
  return {
    kind: 'work',
    assignment: {
      subject: `${hat?.name ?? 'Coordinator'} on ${event.topic}`,
      brief: hatBrief(hat, event, hats),
      timeoutMs: hat?.timeoutMs,
      hat: {
        id: hat?.id ?? COORDINATOR,
        publishes: hat?.publishes,
        backend: hat?.backend ?? hats.backend,
        disallowedTools: hat?.disallowedTools ?? [],
      },
    },
  };
}

/** A hat answers in prose, and hands over with `ralph emit`. A conflict is resolved with no hat on. */
function answerFormat({ hat }: Assignment, state: State, config: Config): AnswerFormat {
  if (!hat) return statusAnswer(state);
  return { schema: undefined, read: (result) => readHatsAnswer(result, state, hatsOf(config)) };
}

function readHatsAnswer(result: AgentResultOf<'ended'>, state: State, hats: Hats): WorkReport {
  const report = readStatus(result);
  const { hat } = route(state.hats, hats);
  // `ralph emit` refuses these too, but an agent can write to its file directly.
  const emitted = (result.emitted ?? [])
    .filter(({ topic }) => !hat || hat.publishes.some((pattern) => matches(pattern, topic)))
    .map(({ topic, payload }) => ({ topic, payload: clip(payload, MAX_PAYLOAD_CHARS) }));

  const lastLine = result.text.trimEnd().split('\n').at(-1)?.trim();
  const promised = [emitted.at(-1)?.topic, lastLine].includes(hats.completionPromise);
  const status = promised ? 'COMPLETE' : 'IN_PROGRESS';
  return { ...report, emitted, status: report.status === 'BLOCKED' ? report.status : status };
}

function apply({ before, after, event, config }: Transition): State {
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
  const silent = report.emitted.length === 0 && report.status !== 'COMPLETE';
  const fallback = silent && hat?.defaultPublishes ? [{ topic: hat.defaultPublishes, payload: '' }] : [];
  const isPromise = ({ topic }: HatEvent) => topic === hats.completionPromise || topic === hats.cancellationPromise;
  const events = [...report.emitted.filter((each) => !isPromise(each)), ...fallback];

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
