/** What hats keep for each other: tasks, memories and the scratchpad. Agents write all of it, so none is trusted. */
import { z } from 'zod';

export const TASK_STATUSES = ['in_progress', 'open', 'closed', 'failed'] as const;
export const MEMORY_TYPES = ['pattern', 'decision', 'fix', 'context'] as const;

/** The fields are named as in ralph-orchestrator's JSON, which a hat's instructions may rely on. */
const Task = z.object({
  id: z.string(),
  title: z.string(),
  description: z.string().optional(),
  key: z.string().optional(),
  status: z.enum(TASK_STATUSES),
  priority: z.int(),
  blocked_by: z.array(z.string()),
  created: z.string(),
  started: z.string().optional(),
  closed: z.string().optional(),
});
export type Task = z.infer<typeof Task>;

const Memory = z.object({
  id: z.string(),
  memory_type: z.enum(MEMORY_TYPES),
  content: z.string(),
  tags: z.array(z.string()),
  created: z.string(),
});
export type Memory = z.infer<typeof Memory>;

export const HatNotes = z.object({
  tasks: z.array(Task).default([]),
  memories: z.array(Memory).default([]),
  scratchpad: z.string().optional(),
});
export type HatNotes = z.infer<typeof HatNotes>;

export const isUnfinished = ({ status }: Task) => status === 'open' || status === 'in_progress';
