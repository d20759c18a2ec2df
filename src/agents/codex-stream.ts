/** Reads `codex exec --json`. */
import { z } from 'zod';
import type { Usage } from '../loop/ports/agent.js';
import type { Activity } from '../loop/ports/log.js';
import type { Conclusion, Problem, Transcript } from './cli/cli.js';
import { activity, shellActivity, type Description } from './text/activity.js';
import { count, lenient, words } from './text/fields.js';
import { parseObject, type JsonObject } from './text/json.js';
import { endOf } from './text/limits.js';
import { withoutNulls } from './text/strict-schema.js';
import { usageLimitIn } from './text/usage-limit.js';

const Item = z.object({
  type: z.string(),
  text: words,
  message: words,
  command: words,
  aggregated_output: words,
  query: words,
  tool: words,
  changes: lenient(z.array(z.object({ path: words, kind: words })), []),
});

const Event = z.discriminatedUnion('type', [
  z.object({ type: z.enum(['thread.started', 'turn.started', 'error']), message: words }),
  z.object({ type: z.enum(['item.started', 'item.updated', 'item.completed']), item: Item }),
  z.object({ type: z.literal('turn.failed'), error: z.object({ message: words }) }),
  z.object({
    type: z.literal('turn.completed'),
    usage: z.object({ input_tokens: count, cached_input_tokens: count, output_tokens: count }),
  }),
]);

/** Codex gives no error code, only a message. The first match decides. */
const PROBLEMS: [RegExp, Problem][] = [
  [/status:? (429|5\d\d)\b/, 'outage'],
  [/status 40[13]\b|invalid_api_key|(sign|log) in again/i, 'bad-key'],
  [/status 402\b|quota exceeded|insufficient_quota|credit balance|billing/i, 'no-credit'],
  [/model_not_found|\bmodel\b.*(does not exist|not supported|not found)/i, 'unknown-model'],
  [/ran out of room|context_length_exceeded/, 'too-long'],
  [/status 40[04]\b|invalid_request_error/, 'refused'],
];

export class CodexTranscript implements Transcript {
  private started = false;
  private tokens = 0;
  private lastMessage = '';
  private end: { failure: string | undefined } | undefined;

  constructor(private readonly wantsAnswer: boolean) {}

  read(raw: JsonObject): void {
    const event = Event.safeParse(raw).data;
    this.started = true;
    if (event?.type === 'item.completed' && event.item.type === 'agent_message') this.lastMessage = event.item.text;
    if (event?.type === 'turn.failed') this.end = { failure: event.error.message };
    if (event?.type === 'turn.completed') {
      this.end = { failure: undefined };
      this.tokens = event.usage.input_tokens - event.usage.cached_input_tokens + event.usage.output_tokens;
    }
  }

  /** Its stream has no tokens until it is over. */
  goesOnPast(): boolean {
    return false;
  }

  usage(): Usage {
    return { costUsd: this.started ? 'unpriced' : 0, tokens: this.tokens };
  }

  conclusion(): Conclusion | undefined {
    if (!this.end) return undefined;
    const said = this.end.failure;
    if (said === undefined) {
      // Codex does not hold the model to the schema. Only a message that is wholly an object is an answer.
      const answer = this.wantsAnswer ? withoutNulls(parseObject(this.lastMessage)) : undefined;
      return { kind: 'ended', answer, text: endOf(this.lastMessage) };
    }
    const limit = usageLimitIn(said, Date.now());
    if (limit) return { kind: 'failed', failure: limit };
    return { kind: 'problem', problem: PROBLEMS.find(([pattern]) => pattern.test(said))?.[1] ?? 'outage', said };
  }
}

export function describeCodex(raw: JsonObject): Description | undefined {
  const event = Event.safeParse(raw).data;
  if (!event) return undefined;
  if ('item' in event)
    return { kind: `${event.type}:${event.item.type}`, activities: itemActivities(event.type, event.item) };

  const detail = 'error' in event ? event.error.message : 'message' in event ? event.message : '';
  return { kind: event.type, activities: [activity('other', `${event.type} ${detail}`)] };
}

/** An item is reported when it starts and when it ends, and each action is shown once: a command as it starts. */
function itemActivities(stage: string, item: z.infer<typeof Item>): Activity[] {
  if (item.type === 'command_execution' && stage === 'item.started') return [shellActivity(unwrapped(item.command))];
  if (stage !== 'item.completed') return [activity('other', `${stage} ${item.type}`)];

  switch (item.type) {
    case 'reasoning':
    case 'agent_message':
      return [activity('think', item.text)];
    case 'file_change':
      return item.changes.map(({ kind, path }) => activity('file', `${kind} ${path}`));
    case 'web_search':
    case 'mcp_tool_call':
      return [activity('tool', `${item.type} ${item.query || item.tool}`)];
    case 'command_execution':
      return [activity('other', `result: ${item.aggregated_output}`)];
    default:
      return [activity('other', `${item.type} ${item.message}`)];
  }
}

/** The command inside `/bin/bash -c '…'`. */
function unwrapped(command: string): string {
  return /^\S*sh -l?c (['"]?)(.*)\1$/s.exec(command)?.[2] ?? command;
}
