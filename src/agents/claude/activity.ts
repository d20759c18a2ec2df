/** What the log shows of Claude's stream. */
import type { z } from 'zod';
import type { Activity } from '../../loop/ports/log.js';
import { activity, fileActivity, shellActivity, type Description } from '../text/activity.js';
import { words } from '../text/fields.js';
import type { JsonObject } from '../text/json.js';
import { toolResultActivities } from '../text/tool-result.js';
import { ANSWER_TOOL, ClaudeEvent, type Block } from './events.js';

export function describeClaude(raw: JsonObject): Description | undefined {
  const event = ClaudeEvent.safeParse(raw).data;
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
    case 'stream_event':
      return { kind: event.type, activities: [], isFragment: true };
    case 'rate_limit_event':
      return other(event.type, event.rate_limit_info.status);
    case 'result':
      return other(`result:${event.subtype}${event.is_error ? ':error' : ''}`, `after ${event.num_turns} turns`);
    case 'assistant':
    case 'user': {
      const { content } = event.message;
      const kind = [event.type, content[0]?.type, content[0]?.name].filter(Boolean).join(':');
      return {
        kind,
        activities: content.flatMap((block) => blockActivity(event.type, block)).filter(({ text }) => text),
      };
    }
  }
}

function blockActivity(speaker: 'assistant' | 'user', block: z.infer<typeof Block>): Activity | Activity[] {
  if (block.type === 'tool_use') return toolActivity(block.name, block.input);
  if (speaker === 'assistant') return activity('think', block.thinking || block.text);
  if (block.type === 'tool_result') return toolResultActivities(block.content, block.is_error);
  return activity('other', `${block.is_error ? 'failed' : 'result'}: ${block.content || block.text}`);
}

function toolActivity(name: string, input: JsonObject): Activity {
  const field = (...keys: string[]) => keys.map((key) => words.parse(input[key])).find(Boolean) ?? '';
  const path = field('file_path', 'notebook_path');
  if (path) return fileActivity(name, path) ?? activity('file', `${name} ${path}`);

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
