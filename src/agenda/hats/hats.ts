/** Each pending event activates the hat that it triggers, or else the coordinator. */
import type { Config } from '../../config/config.js';
import type { Hats } from '../../config/hats/hat.js';
import { matches } from '../../config/hats/topics.js';
import { DEFAULT_HAT_ITERATIONS } from '../../config/settings.js';
import { digest } from '../../loop/digest.js';
import type { Assignment, Effect } from '../../loop/effects.js';
import type { WorkReport } from '../../loop/events.js';
import type { AgentResultOf } from '../../loop/ports/agent.js';
import type { AnswerFormat } from '../../loop/roles/answer-format.js';
import { readStatus, statusAnswer } from '../../loop/roles/worker.js';
import type { State } from '../../loop/state.js';
import { hatBrief } from '../../prompts/hats.js';
import { clip } from '../../text/shorten.js';
import { RESOLVE_CONFLICT, type Agenda } from '../agenda.js';
import { requestAgenda } from '../request.js';
import { COORDINATOR, hatsOf, route } from './routing.js';
import { applyToHats } from './transitions.js';

const MAX_PAYLOAD_CHARS = 8000;
const NO_HATS = 'the settings file defines no hats. Add some (`ralph init --hats` writes a pair), or unset `agenda`.';

export const hatsAgenda: Agenda = {
  lacks: (_request, config) => (config.hats ? undefined : NO_HATS),
  next,
  answerFormat,
  apply: applyToHats,
  clear: (state) => ({ ...state, hats: undefined }),
  gates: (state) => requestAgenda.gates(state),
  scope: (state, head) => requestAgenda.scope(state, head),
  // A hat that only reads or delegates changes no file, so the event is part of the key.
  progressKey: (state) => digest(state.hats?.pending[0], state.head?.tree),
  defaultLimit: () => DEFAULT_HAT_ITERATIONS,
};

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
