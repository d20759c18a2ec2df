/** Each of Ralph's commits names its iteration in a trailer, by which a later run finds its place on the branch. */
import type { Checkout } from '../checkout.js';

const ITERATION_TRAILER = 'Ralph-Iteration';
const TRAILER_LINE = new RegExp(String.raw`^${ITERATION_TRAILER}\s*:`, 'im');

/** The trailer's value, as a placeholder for `git log --format`. */
export const ITERATION_FORMAT = `%(trailers:key=${ITERATION_TRAILER},valueonly)`;

/** All the trailers of an iteration's commit. */
export function trailersFor(checkout: Checkout, iteration: number): Record<string, string | undefined> {
  return { [ITERATION_TRAILER]: String(iteration), ...checkout.trailers() };
}

export function hasIterationTrailer(message: string): boolean {
  return TRAILER_LINE.test(message);
}
