/** What all agent calls share: limits, redaction, and the handling of failures. */
import type { Event } from '../../events.js';
import type { AgentCall, AgentResult, AgentResultOf } from '../../ports/agent.js';
import { budgetLeft } from '../../spend/budget.js';
import { MINUTE } from '../../spend/limits.js';
import { NO_USAGE } from '../../spend/spend.js';
import { timeLimit, type Step, type TimeLimit } from '../step.js';

/** A call before the run's limits are applied to it. */
export type WantedCall = Omit<AgentCall, 'budgetUsd' | 'budgetTokens' | 'timeoutMs'> & { timeoutMs?: number };

export const NOT_CALLED: Event = { type: 'interrupted', usage: NO_USAGE };

export function callLimit(ownMs: number | undefined, step: Step): TimeLimit {
  return timeLimit(ownMs ?? step.config.agent_timeout_minutes * MINUTE, step);
}

/** Makes a call within what is left of the limits. A failure, a stop or the run's deadline never reaches `toEvent`. */
export async function callAgent(
  wanted: WantedCall,
  step: Step,
  toEvent: (result: AgentResultOf<'ended' | 'cut-off'>, durationMs: number) => Event,
): Promise<Event> {
  const { state, config, clock, stop } = step;
  if (stop.aborted) return NOT_CALLED;

  const limit = callLimit(wanted.timeoutMs, step);
  const left = budgetLeft(state, config);
  const call: AgentCall = {
    ...wanted,
    prompt: step.sanitiser.redactKnown(wanted.prompt),
    timeoutMs: limit.ms,
    budgetUsd: left.costUsd,
    budgetTokens: left.tokens,
  };
  const startedAt = clock.now();
  const result = redacted(await step.agent.call(call, stop), step);

  if (result.kind === 'failed') return { type: 'call-failed', failure: result.failure, usage: result.usage };
  if (result.kind === 'cut-off' && (result.by === 'stop' || (result.by === 'time' && limit.isDeadline))) {
    return { type: 'interrupted', usage: result.usage };
  }
  return toEvent(result, clock.now() - startedAt);
}

/** A result is redacted first, since shortening or escaping could leave a secret in a form that is not recognised. */
function redacted(result: AgentResult, { sanitiser }: Step): AgentResult {
  const redact = (_key: string, value: unknown) => (typeof value === 'string' ? sanitiser.redact(value) : value);
  return JSON.parse(JSON.stringify(result, redact)) as AgentResult;
}
