/** Follows one run of Claude: what it has spent, and how it ended. */
import type { z } from 'zod';
import type { AgentFailure, AgentResult } from '../../loop/ports/agent.js';
import type { Usage } from '../../loop/spend/spend.js';
import { SPENDING_CAP, type Problem } from '../advice.js';
import { failed, transient } from '../backend.js';
import { Meter, type MeterReading } from '../metering/meter.js';
import { ANTHROPIC } from '../proxy/model-api.js';
import type { JsonObject } from '../text/json.js';
import { endOf } from '../text/limits.js';
import { usageLimitIn } from '../text/usage-limit.js';
import type { ExplainProblem, Transcript } from '../vendor/cli.js';
import { ANSWER_TOOL, ClaudeEvent, type Result, type System } from './events.js';

const MAX_OPEN_MESSAGES = 32;

const PROBLEMS: Record<string, Problem> = {
  authentication_failed: 'bad-key',
  billing_error: 'no-credit',
  model_not_found: 'unknown-model',
  invalid_request: 'bad-request',
};

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);

export class ClaudeTranscript implements Transcript {
  private started = false;
  private resultEvent: z.infer<typeof Result> | undefined;
  private lastError = '';
  private limit: { resetsAt: number | undefined } | undefined;
  private model = '';
  private readonly meter = new Meter(ANTHROPIC);
  /** What takes each open response's events, by its id. Each block repeats its usage, and subagents' interleave. */
  private readonly responses = new Map<string, (event: JsonObject) => void>();
  /** The id of the response that each conversation is streaming. */
  private readonly streaming = new Map<string, string>();
  awaitsTool = false;
  id: string | undefined;

  /** `onStart` is told which tools and servers Claude has. */
  constructor(private readonly onStart: (event: z.infer<typeof System>) => void) {}

  read(raw: JsonObject): void {
    const event = ClaudeEvent.safeParse(raw).data;
    this.started = true;
    if (event?.type === 'result') this.resultEvent = event;
    if (event?.type === 'system' && event.subtype === 'init') {
      this.model = event.model;
      this.id = event.session_id;
      this.onStart(event);
    }
    if (event?.type === 'rate_limit_event') {
      const { status, resetsAt } = event.rate_limit_info;
      this.limit = status === 'rejected' ? { resetsAt: resetsAt * 1000 || undefined } : undefined;
    }
    if (event?.type === 'stream_event') {
      const { event: part, parent_tool_use_id: conversation } = event;
      if (part.message) this.streaming.set(conversation, part.message.id);
      this.count(this.streaming.get(conversation) ?? '', part);
    }
    if (event?.type === 'assistant') {
      const { id, model, usage, content } = event.message;
      this.lastError = event.error;
      this.count(id, { type: 'message', model, usage });
      this.awaitsTool = content.some((block) => block.type === 'tool_use' && block.name !== ANSWER_TOOL);
    }
  }

  private count(id: string, event: JsonObject): void {
    const take = this.responses.get(id) ?? this.meter.follow(this.model);
    this.responses.set(id, take);
    take(event);
    const [oldest = ''] = this.responses.keys();
    if (this.responses.size > MAX_OPEN_MESSAGES) this.responses.delete(oldest);
  }

  get reading(): MeterReading {
    return this.meter.reading;
  }

  get contextTokens(): number {
    return this.meter.contextTokens;
  }

  usage(): Usage {
    const result = this.resultEvent;
    // Only the figures by model include subagents.
    const byModel = sum(Object.values(result?.modelUsage ?? {}).flatMap((usage) => Object.values(usage)));
    return {
      costUsd: result?.total_cost_usd ?? (this.started ? 'unreported' : 0),
      tokens: Math.max(byModel, sum(Object.values(result?.usage ?? {}))),
    };
  }

  result(usage: Usage, explain: ExplainProblem): AgentResult | undefined {
    const result = this.resultEvent;
    switch (result?.subtype) {
      case undefined:
        return undefined;
      case 'error_max_turns':
        return { kind: 'cut-off', by: 'turns', usage };
      case 'error_max_budget_usd':
        return { kind: 'cut-off', by: 'budget', usage };
      case 'error_max_structured_output_retries':
        return { kind: 'ended', answer: undefined, text: '', usage };
      case 'success':
        // This only says that the CLI did not crash: a failed model call is a "success" too.
        if (result.is_error) return failed(this.failure(result, explain), usage);
        return { kind: 'ended', answer: result.structured_output ?? undefined, text: endOf(result.result), usage };
      default:
        return failed(
          transient(`claude ended with ${result?.subtype ?? ''}: ${result?.errors.join(' ') ?? ''}`),
          usage,
        );
    }
  }

  private failure(event: z.infer<typeof Result>, explain: ExplainProblem): AgentFailure {
    const { result: said, terminal_reason, api_error_status: status } = event;
    const limit =
      this.limit && this.lastError === 'rate_limit'
        ? ({ kind: 'usage-limit', message: said, ...this.limit } as const)
        : usageLimitIn(said, Date.now());
    if (limit) return limit;

    if (terminal_reason === 'prompt_too_long') return explain('too-long', said);
    if (event.stop_reason === 'refusal') return explain('declined', said);
    if (SPENDING_CAP.test(said)) return explain('spending-cap', said);
    // A login that was revoked is refused with 403 too.
    if (status === 403 && !/revoked|expired|token.*invalid/i.test(said)) return explain('forbidden', said);
    return explain(PROBLEMS[this.lastError] ?? (status === 400 ? 'bad-request' : 'outage'), said);
  }
}
