/** The roles as `state.json` names them. They are apart from the table in `index.ts`, whose entries read the state. */
import { z } from 'zod';

/** The roles whose verdict is a gate, in the order in which they are asked. */
export const Judge = z.enum(['reviewer', 'security']);
export type Judge = z.infer<typeof Judge>;

export const Role = z.enum(['worker', ...Judge.options, 'answerer', 'planner']);
export type Role = z.infer<typeof Role>;

/** The value of `run.activity` while each role is called. */
export const ROLE_ACTIVITIES = {
  worker: 'working',
  reviewer: 'reviewing',
  security: 'securing',
  answerer: 'answering',
  planner: 'planning',
} as const satisfies Record<Role, string>;
