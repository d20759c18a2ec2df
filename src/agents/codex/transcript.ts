/** Follows one run of Codex: its tokens, and how it ended. */
import type { AgentResult } from '../../loop/ports/agent.js';
import type { Usage } from '../../loop/spend/spend.js';
import { SPENDING_CAP, type Problem } from '../advice.js';
import { failed } from '../backend.js';
import { NOTHING_USED } from '../metering/meter.js';
import { parseObject, type JsonObject } from '../text/json.js';
import { endOf } from '../text/limits.js';
import { withoutNulls } from '../text/strict-schema.js';
import { usageLimitIn } from '../text/usage-limit.js';
import type { ExplainProblem, Transcript } from '../vendor/cli.js';
import { CodexEvent } from './events.js';

/** Codex gives no error code, only a message. The first match decides. */
const PROBLEMS: [RegExp, Problem][] = [
  [SPENDING_CAP, 'spending-cap'],
  [/status:? (429|5\d\d)\b/, 'outage'],
  [/usage polic|invalid_prompt|content_filter|cyber_policy|flagged/i, 'declined'],
  [/status 403\b/, 'forbidden'],
  [/status 401\b|invalid_api_key|(sign|log) in again/i, 'bad-key'],
  [/status 402\b|quota exceeded|insufficient_quota|credit balance|billing/i, 'no-credit'],
  [/model_not_found|\bmodel\b.*(does not exist|not supported|not found)/i, 'unknown-model'],
  [/ran out of room|context_length_exceeded/, 'too-long'],
  [/status 40[04]\b|invalid_request_error/, 'bad-request'],
];

export class CodexTranscript implements Transcript {
  /** Codex reports no tokens until its turn is over. */
  readonly reading = NOTHING_USED;
  readonly awaitsTool = false;
  readonly contextTokens = 0;
  id: string | undefined;
  private started = false;
  private tokens = 0;
  private lastMessage = '';
  private end: { failure: string | undefined } | undefined;

  constructor(private readonly wantsAnswer: boolean) {}

  read(raw: JsonObject): void {
    const event = CodexEvent.safeParse(raw).data;
    this.started = true;
    if (event?.type === 'thread.started') this.id = event.thread_id;
    if (event?.type === 'item.completed' && event.item.type === 'agent_message') this.lastMessage = event.item.text;
    if (event?.type === 'turn.failed') this.end = { failure: event.error.message };
    if (event?.type === 'turn.completed') {
      this.end = { failure: undefined };
      this.tokens = event.usage.input_tokens - event.usage.cached_input_tokens + event.usage.output_tokens;
    }
  }

  usage(): Usage {
    return { costUsd: this.started ? 'unpriced' : 0, tokens: this.tokens };
  }

  result(usage: Usage, explain: ExplainProblem): AgentResult | undefined {
    if (!this.end) return undefined;
    const said = this.end.failure;
    if (said === undefined) {
      // Codex does not hold the model to the schema. Only a message that is wholly an object is an answer.
      const answer = this.wantsAnswer ? withoutNulls(parseObject(this.lastMessage)) : undefined;
      return { kind: 'ended', answer, text: endOf(this.lastMessage), usage };
    }
    const problem = PROBLEMS.find(([pattern]) => pattern.test(said))?.[1] ?? 'outage';
    return failed(usageLimitIn(said, Date.now()) ?? explain(problem, said), usage);
  }
}
