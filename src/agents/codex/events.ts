/** The events of `codex exec --json`. */
import { z } from 'zod';
import { count, lenient, words } from '../text/fields.js';

export const Item = z.object({
  type: z.string(),
  text: words,
  message: words,
  command: words,
  aggregated_output: words,
  exit_code: lenient(z.number(), 0),
  query: words,
  tool: words,
  changes: lenient(z.array(z.object({ path: words, kind: words })), []),
});

export const CodexEvent = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['thread.started', 'turn.started', 'error']), message: words, thread_id: words }),
  z.object({ type: z.enum(['item.started', 'item.updated', 'item.completed']), item: Item }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: words }) }),
  z.object({
    type: z.literal('turn.completed'),
    usage: z.object({ input_tokens: count, cached_input_tokens: count, output_tokens: count }),
  }),
]);
