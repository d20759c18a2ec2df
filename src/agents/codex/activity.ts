/** What the log shows of Codex's stream. */
import type { z } from 'zod';
import type { Activity } from '../../loop/ports/log.js';
import { activity, fileActivity, shellActivity, type Description } from '../text/activity.js';
import type { JsonObject } from '../text/json.js';
import { toolResultActivities } from '../text/tool-result.js';
import { CodexEvent, type Item } from './events.js';

export function describeCodex(raw: JsonObject): Description | undefined {
  const event = CodexEvent.safeParse(raw).data;
  if (!event) return undefined;
  if ('item' in event) {
    return { kind: `${event.type}:${event.item.type}`, activities: itemActivities(event.type, event.item) };
  }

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
      return item.changes.map(({ kind, path }) => fileActivity(kind, path) ?? activity('file', `${kind} ${path}`));
    case 'web_search':
    case 'mcp_tool_call':
      return [activity('tool', `${item.type} ${item.query || item.tool}`)];
    case 'command_execution':
      return toolResultActivities(item.aggregated_output, item.exit_code > 0);
    default:
      return [activity('other', `${item.type} ${item.message}`)];
  }
}

/** The command inside `/bin/bash -c '…'`. */
function unwrapped(command: string): string {
  return /^\S*sh -l?c (['"]?)(.*)\1$/s.exec(command)?.[2] ?? command;
}
