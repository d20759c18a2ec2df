/** When a worker that is stuck moves to `escalation_model`. */
import type { Config } from '../../../config/config.js';
import { withoutLogPath } from '../../messages/check-failure.js';
import type { State } from '../../state.js';

export function mayEscalate({ escalated }: State, config: Config): boolean {
  return config.escalation_model !== undefined && !escalated;
}

/** Numbers are ignored, since timings differ between two runs of the same failure. */
export function readsTheSame(a: string, b: string): boolean {
  const withoutNumbers = (feedback: string) => withoutLogPath(feedback).replace(/\d+(\.\d+)?/g, '');
  return withoutNumbers(a) === withoutNumbers(b);
}
