/** The events of `claude --output-format stream-json`. */
import { z } from 'zod';
import { count, lenient, maybe, words } from '../text/fields.js';

/** A tool's result is text, or a list of parts. */
const parts = z.array(z.object({ text: words })).transform((list) => list.map(({ text }) => text).join('\n'));

export const Block = z.object({
  type: z.string(),
  text: words,
  thinking: words,
  name: words,
  input: lenient(z.record(z.string(), z.unknown()), {}),
  content: lenient(z.union([z.string(), parts]), ''),
  is_error: lenient(z.boolean(), false),
});

const Message = z.object({ id: words, model: words, content: z.array(Block).catch([]), usage: z.unknown().optional() });

const TotalUsage = z.object({ input_tokens: count, output_tokens: count, cache_creation_input_tokens: count });

const ModelUsage = z.object({ inputTokens: count, outputTokens: count, cacheCreationInputTokens: count });

export const Result = z.object({
  type: z.literal('result'),
  subtype: words,
  is_error: z.boolean().catch(true),
  terminal_reason: words,
  stop_reason: words,
  api_error_status: count,
  result: words,
  errors: z.array(z.string()).catch([]),
  structured_output: z.unknown().optional(),
  num_turns: count,
  total_cost_usd: maybe(z.number().nonnegative()),
  usage: maybe(TotalUsage),
  modelUsage: z.record(z.string(), ModelUsage).catch({}),
});

export const System = z.object({
  type: z.literal('system'),
  subtype: words,
  model: words,
  error: words,
  content: words,
  session_id: words,
  tools: z.array(z.string()).catch([]),
  mcp_servers: z.array(z.object({ name: words, status: words })).catch([]),
});

export const ClaudeEvent = z.discriminatedUnion('type', [
  System,
  z.object({ type: z.literal('assistant'), message: Message, error: words }),
  z.object({ type: z.literal('user'), message: Message }),
  z.object({ type: z.literal('rate_limit_event'), rate_limit_info: z.object({ status: words, resetsAt: count }) }),
  // One event of the model's own stream. `parent_tool_use_id` tells a subagent's from the main conversation's.
  z.object({
    type: z.literal('stream_event'),
    event: z.looseObject({ message: maybe(z.looseObject({ id: words })) }),
    parent_tool_use_id: words,
  }),
  Result,
]);

export const ANSWER_TOOL = 'StructuredOutput';
