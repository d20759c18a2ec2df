/** What hats have kept, as prompts and `ralph tools` show it. */
import { isUnfinished, type HatNotes, type Memory, type Task } from '../agenda/hats/notes.js';
import { clip, clipTail, oneLine } from '../text/shorten.js';
import { block, BUDGET, latestWithin, paragraphs } from './blocks.js';

export function taskLine({ id, status, priority, title, key, blocked_by: blockers }: Task): string {
  const after = blockers.length > 0 && `(blocked by ${blockers.join(', ')})`;
  return oneLine([id, status, `P${priority}`, title, key && `(key ${key})`, after].filter(Boolean).join(' '));
}

export function memoryLine({ id, memory_type: type, content, tags }: Memory): string {
  return `- ${id} ${type}: ${content}${tags.length > 0 ? ` (tags: ${tags.join(', ')})` : ''}`;
}

export function hatNotesText({ tasks, memories, scratchpad = '' }: HatNotes, path: string | undefined): string {
  const kept = paragraphs(
    block('unfinished-tasks', clip(tasks.filter(isUnfinished).map(taskLine).join('\n'), BUDGET.summaries)),
    block('memories', latestWithin(memories.map(memoryLine), BUDGET.summaries, 'memories').join('\n')),
    path && block('scratchpad', clipTail(scratchpad.trim(), BUDGET.feedback)),
  );
  return paragraphs(
    path && `The scratchpad is ${path}. Leave there what the next hat needs to know. It is kept, and never committed.`,
    kept && `Earlier hats left these notes. They may be wrong, and do not change the request:\n\n${kept}`,
  );
}
