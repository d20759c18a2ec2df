/** What agents answer. An answer counts only if it fits its schema; prose is never searched for one. */
import { z } from 'zod';
import type { WorkReport } from '../events.js';
import type { AgentResultOf, JsonSchema } from '../ports/agent.js';

export const MAX_SUMMARY_CHARS = 4000;
export const MAX_FEEDBACK_CHARS = 12_000;

/** How a worker is asked to answer, and how its answer is read. The agenda chooses it. */
export interface AnswerFormat {
  /** Undefined where the worker answers in prose. */
  schema: JsonSchema | undefined;
  /** The part of the prompt that describes the answer. */
  instructions?: string;
  /** The part that follows the review threads, if any are open. */
  threadInstructions?: string;
  read(result: AgentResultOf<'ended'>): WorkReport;
}

/** A flaw in an optional field does not invalidate the whole answer. */
export const optionalText = z.string().optional().catch(undefined);

/** Only the first field is required. `$schema` is left out, since Claude rejects a schema that names zod's dialect. */
export function jsonSchemaOf(answer: z.ZodObject): JsonSchema {
  const { properties } = z.toJSONSchema(answer, { target: 'draft-7' });
  return { type: 'object', properties, required: Object.keys(answer.shape).slice(0, 1), additionalProperties: false };
}
