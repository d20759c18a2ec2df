/** Reads `claude --output-format stream-json`. */
import { z } from 'zod';
import type { Usage } from '../loop/ports/agent.js';
import type { Activity } from '../loop/ports/log.js';
import { passing } from './backend.js';
import type { Conclusion, Problem, Transcript } from './cli/cli.js';
import { AnthropicUsage } from './proxy/model-api.js';
import { activity, shellActivity, type Description } from './text/activity.js';
import { count, lenient, words } from './text/fields.js';
import type { JsonObject } from './text/json.js';
import { endOf } from './text/limits.js';
import { usageLimitIn } from './text/usage-limit.js';

const maybe = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);

const Block = z.object({
  type: z.string(),
  text: words,
  thinking: words,
  name: words,
  input: lenient(z.record(z.string(), z.unknown()), {}),
  content: words,
  is_error: lenient(z.boolean(), false),
});

const Message = z.object({ id: words, content: z.array(Block).catch([]), usage: maybe(AnthropicUsage) });

const ModelUsage = z.object({ inputTokens: count, outputTokens: count, cacheCreationInputTokens: count });

const Result = z.object({
  type: z.literal('result'),
  subtype: words,
  is_error: z.boolean().catch(true),
  terminal_reason: words,
  api_error_status: count,
  result: words,
  errors: z.array(z.string()).catch([]),
  structured_output: z.unknown().optional(),
  num_turns: count,
  total_cost_usd: maybe(z.number().nonnegative()),
  usage: maybe(AnthropicUsage),
  modelUsage: z.record(z.string(), ModelUsage).catch({}),
});

const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('system'), subtype: words, model: words, error: words, content: words }),
  z.object({ type: z.literal('assistant'), message: Message, error: words }),
  z.object({ type: z.literal('user'), message: Message }),
  z.object({ type: z.literal('rate_limit_event'), rate_limit_info: z.object({ status: words, resetsAt: count }) }),
  Result,
]);

const ANSWER_TOOL = 'StructuredOutput';
const MAX_OPEN_MESSAGES = 32;

const PROBLEMS: Record<string, Problem> = {
  authentication_failed: 'bad-key',
  billing_error: 'no-credit',
  model_not_found: 'unknown-model',
  invalid_request: 'refused',
};

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
const tokensOf = (usage?: z.infer<typeof AnthropicUsage>) => sum(Object.values(usage ?? {}));

export class ClaudeTranscript implements Transcript {
  private started = false;
  private result: z.infer<typeof Result> | undefined;
  private lastError = '';
  private limit: { resetsAt: number | undefined } | undefined;
  private awaitsTool = false;
  /** The usage with which each message opened, which does not yet hold its output. */
  private openingTokens = 0;
  /** Each block of a message repeats its usage, and the blocks of subagents interleave. */
  private recentMessages: string[] = [];

  read(raw: JsonObject): void {
    const event = Event.safeParse(raw).data;
    this.started = true;
    if (event?.type === 'result') this.result = event;
    if (event?.type === 'rate_limit_event') {
      const { status, resetsAt } = event.rate_limit_info;
      this.limit = status === 'rejected' ? { resetsAt: resetsAt * 1000 || undefined } : undefined;
    }
    if (event?.type === 'assistant') {
      const { id, usage, content } = event.message;
      this.lastError = event.error;
      if (!this.recentMessages.includes(id)) {
        this.openingTokens += tokensOf(usage);
        this.recentMessages = [id, ...this.recentMessages.slice(0, MAX_OPEN_MESSAGES - 1)];
      }
      this.awaitsTool = content.some((block) => block.type === 'tool_use' && block.name !== ANSWER_TOOL);
    }
  }

  goesOnPast(tokens: number): boolean {
    return this.awaitsTool && this.openingTokens >= tokens;
  }

  usage(): Usage {
    const { result } = this;
    // Only the figures by model include subagents.
    const byModel = sum(Object.values(result?.modelUsage ?? {}).flatMap((usage) => Object.values(usage)));
    return {
      costUsd: result?.total_cost_usd ?? (this.started ? 'unreported' : 0),
      tokens: Math.max(byModel, tokensOf(result?.usage), this.openingTokens),
    };
  }

  conclusion(): Conclusion | undefined {
    const { result } = this;
    switch (result?.subtype) {
      case undefined:
        return undefined;
      case 'error_max_turns':
        return { kind: 'cut-off', by: 'turns' };
      case 'error_max_budget_usd':
        return { kind: 'cut-off', by: 'budget' };
      case 'error_max_structured_output_retries':
        return { kind: 'ended', answer: undefined, text: '' };
      case 'success':
        // This only says that the CLI did not crash: a failed model call is a "success" too.
        if (result.is_error) return this.failure(result);
        return { kind: 'ended', answer: result.structured_output ?? undefined, text: endOf(result.result) };
      default:
        return passing(`claude ended with ${result?.subtype ?? ''}: ${result?.errors.join(' ') ?? ''}`);
    }
  }

  private failure({ result: said, terminal_reason, api_error_status: status }: z.infer<typeof Result>): Conclusion {
    const limit =
      this.limit && this.lastError === 'rate_limit'
        ? ({ kind: 'usage-limit', message: said, ...this.limit } as const)
        : usageLimitIn(said, Date.now());
    if (limit) return { kind: 'failed', failure: limit };

    if (terminal_reason === 'prompt_too_long') return { kind: 'problem', problem: 'too-long', said };
    return { kind: 'problem', problem: PROBLEMS[this.lastError] ?? (status === 400 ? 'refused' : 'outage'), said };
  }
}

export function describeClaude(raw: JsonObject): Description | undefined {
  const event = Event.safeParse(raw).data;
  const other = (kind: string, detail: string) => ({ kind, activities: [activity('other', `${kind} ${detail}`)] });
  switch (event?.type) {
    case undefined:
      return undefined;
    case 'system':
      // Another model is about to do the work, which the user should see at any level.
      if (event.subtype === 'model_fallback') {
        return { kind: 'system:model_fallback', activities: [activity('ralph', event.content)] };
      }
      return other(`system:${event.subtype}`, event.model || event.error);
    case 'rate_limit_event':
      return other(event.type, event.rate_limit_info.status);
    case 'result':
      return other(`result:${event.subtype}${event.is_error ? ':error' : ''}`, `after ${event.num_turns} turns`);
    case 'assistant':
    case 'user': {
      const { content } = event.message;
      const kind = [event.type, content[0]?.type, content[0]?.name].filter(Boolean).join(':');
      return { kind, activities: content.map((block) => blockActivity(event.type, block)).filter(({ text }) => text) };
    }
  }
}

function blockActivity(speaker: 'assistant' | 'user', block: z.infer<typeof Block>): Activity {
  if (block.type === 'tool_use') return toolActivity(block.name, block.input);
  if (speaker === 'assistant') return activity('think', block.thinking || block.text);
  return activity('other', `${block.is_error ? 'failed' : 'result'}: ${block.content || block.text}`);
}

function toolActivity(name: string, input: JsonObject): Activity {
  const field = (...keys: string[]) => keys.map((key) => words.parse(input[key])).find(Boolean) ?? '';
  const path = field('file_path', 'notebook_path');
  if (path) return activity('file', `${name} ${path}`);

  switch (name) {
    case 'Bash':
      return shellActivity(field('command'));
    case 'Grep':
    case 'Glob':
      return activity('grep', [field('pattern'), field('path')].filter(Boolean).join(' in '));
    case ANSWER_TOOL:
      return activity('other', `answer: ${JSON.stringify(input)}`);
    default:
      return activity('tool', `${name} ${field('description', 'url', 'query')}`);
  }
}
