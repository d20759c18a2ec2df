import { createHash } from 'node:crypto';

/** The same keys always pick the same choice. */
export function pick(choices, ...keys) {
  return choices[createHash('sha256').update(keys.join()).digest().readUInt32BE() % choices.length];
}
