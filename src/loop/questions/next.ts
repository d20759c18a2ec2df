/** People's questions are answered before any work, since someone is waiting for each answer. */
import type { Config } from '../../config/config.js';
import { conclude, record, type Effect } from '../effects.js';
import { limitOn } from '../spend/limits.js';
import type { Outcome, State } from '../state.js';

const ANSWERED: Outcome = {
  status: 'SKIPPED',
  message: 'A question was dealt with, and no work was asked for.',
};

/** Undefined if the run is to go on with its work. */
export function nextForQuestions(state: State, config: Config): Effect | undefined {
  const { questions: [question] = [], answersOnly, reading, checkout, retryAt, now } = state.run;
  if (!question) {
    if (!answersOnly) return undefined;
    return reading === 'stale' ? { kind: 'read', thorough: false } : conclude(ANSWERED);
  }

  const effect: Effect = { kind: 'answer', role: 'answerer', question };
  const limit = limitOn(effect, state, config);
  // A run that is out of time leaves the question to the run that continues it.
  if (limit?.outOfTime && !answersOnly) return undefined;
  if (limit?.needsShare && !answersOnly) return conclude(limit);
  if (limit) {
    const text = limit.needsShare
      ? `This issue has no budget of its own. Ask on #${config.parent ?? ''}.`
      : limit.message;
    return record({ type: 'answered', answer: { question: question.id, text, isFailure: true } });
  }
  if (checkout !== 'current') return { kind: 'sync' };
  return retryAt > now ? { kind: 'wait', until: retryAt } : effect;
}
