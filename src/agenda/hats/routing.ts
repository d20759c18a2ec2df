/** Which hat takes the next event. */
import type { Config } from '../../config/config.js';
import type { Hat, Hats } from '../../config/hats/hat.js';
import { hatFor } from '../../config/hats/topics.js';
import type { HatEvent } from '../../loop/ports/agent.js';
import type { HatsSlice } from '../slices.js';

export const COORDINATOR = 'coordinator';

export const resume = (payload: string): HatEvent => ({ topic: 'task.resume', payload });
const NOTHING_PENDING = resume('No event is pending. Decide what comes next.');

export function hatsOf(config: Config): Hats {
  if (!config.hats) throw new Error('The hats agenda was chosen without hats.');
  return config.hats;
}

export function activationsOf(slice: HatsSlice | undefined, id: string): number {
  // Indexing would find `Object.prototype.constructor` for a hat with that name.
  return Object.entries(slice?.activations ?? {}).find(([each]) => each === id)?.[1] ?? 0;
}

/** The next event and the hat that takes it. A hat past `max_activations` turns its event into `<hat>.exhausted`. */
export function route(slice: HatsSlice | undefined, hats: Hats): { event: HatEvent; hat: Hat | undefined } {
  const isExhausted = (hat: Hat) => activationsOf(slice, hat.id) >= (hat.maxActivations ?? Infinity);
  const event = slice?.pending[0] ?? NOTHING_PENDING;
  const hat = hatFor(hats, event.topic);
  if (!hat || !isExhausted(hat)) return { event, hat };

  const exhausted = { topic: `${hat.id}.exhausted`, payload: `Not handled: ${event.topic} ${event.payload}`.trim() };
  const standIn = hatFor(hats, exhausted.topic);
  return { event: exhausted, hat: standIn && !isExhausted(standIn) ? standIn : undefined };
}
