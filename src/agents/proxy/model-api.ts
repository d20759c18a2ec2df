import { z } from 'zod';
import { count } from '../text/fields.js';
import type { JsonObject } from '../text/json.js';

/** What the key proxy knows of a vendor's API. Tokens are input, output and cache writes, but not cache reads. */
export interface ModelApi {
  baseUrlVariable: string;
  defaultBaseUrl: string;
  /** The paths below the base URL that may be posted to. The key opens others too, such as files and billing. */
  paths: string[];
  /** The tokens that one event of a streamed response adds. */
  tokensIn(event: JsonObject): number;
}

export const AnthropicUsage = z.object({
  input_tokens: count,
  output_tokens: count,
  cache_creation_input_tokens: count,
});

const AnthropicTokens = z.union([
  z
    .object({ type: z.literal('message_start'), message: z.object({ usage: AnthropicUsage }) })
    .transform(({ message: { usage } }) => usage.input_tokens + usage.cache_creation_input_tokens),
  z.object({ type: z.literal('message_delta'), usage: AnthropicUsage }).transform(({ usage }) => usage.output_tokens),
]);

export const ANTHROPIC: ModelApi = {
  baseUrlVariable: 'ANTHROPIC_BASE_URL',
  defaultBaseUrl: 'https://api.anthropic.com',
  paths: ['/v1/messages', '/v1/messages/count_tokens'],
  tokensIn: (event) => AnthropicTokens.safeParse(event).data ?? 0,
};

const OpenAiUsage = z.object({
  input_tokens: count,
  output_tokens: count,
  input_tokens_details: z.object({ cached_tokens: count }).nullish(),
});

const OpenAiTokens = z
  .object({ type: z.enum(['response.completed', 'response.incomplete']), response: z.object({ usage: OpenAiUsage }) })
  .transform(({ response: { usage } }) => {
    return usage.input_tokens - (usage.input_tokens_details?.cached_tokens ?? 0) + usage.output_tokens;
  });

export const OPENAI: ModelApi = {
  baseUrlVariable: 'OPENAI_BASE_URL',
  defaultBaseUrl: 'https://api.openai.com/v1',
  paths: ['/responses', '/responses/compact'],
  tokensIn: (event) => OpenAiTokens.safeParse(event).data ?? 0,
};
