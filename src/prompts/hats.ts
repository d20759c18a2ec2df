import type { Hat, Hats } from '../config/hats/hat.js';
import type { HatEvent } from '../loop/ports/agent.js';
import { block, bullets, paragraphs } from './blocks.js';

const EMIT = 'Hand over by running `ralph emit <topic> "<payload>"` before you end your turn.';

/** Without a hat, the agent is the coordinator. */
export function hatBrief(hat: Hat | undefined, event: HatEvent, hats: Hats): string {
  return paragraphs(
    bullets('Always:', hats.guardrails),
    hat ? wearing(hat) : coordinating(hats),
    '`ralph tools task` and `ralph tools memory` keep tasks and lessons for later hats. Both take --help.',
    `When the whole request is done, and only then, end your reply with a line that holds only ${hats.completionPromise}.`,
    bullets('Before that, each of these must have been published:', hats.requiredEvents),
    `Your turn was started by the event ${event.topic}.`,
    block('payload', event.payload),
  );
}

function wearing({ name, description, instructions, publishes }: Hat): string {
  return paragraphs(
    `The work is shared between hats. You wear ${name}${description ? `: ${description}` : '.'}`,
    block('instructions', instructions),
    publishes.length > 0 && `${EMIT} You may publish: ${publishes.join(', ')}.`,
  );
}

function coordinating({ hats, cancellationPromise }: Hats): string {
  const topology = hats.map(
    ({ name, description, triggers, publishes }) =>
      `${name} takes ${triggers.join(', ')}; publishes ${publishes.join(', ') || 'nothing'}. ${description}`,
  );
  return paragraphs(
    bullets('You are the coordinator. Decide which of these hats acts next:', topology),
    EMIT,
    cancellationPromise && `To give up, emit ${cancellationPromise} with the reason.`,
  );
}
