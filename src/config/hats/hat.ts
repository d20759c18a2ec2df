import type { AgentName } from '../settings.js';

/** What a hat runs on, where that differs from the worker's settings. */
export interface HatBackend {
  agent?: AgentName;
  /** For a `custom` back end: the program, and how it takes its prompt. */
  custom?: { command: string; promptMode: 'arg' | 'stdin'; promptFlag?: string };
  args: string[];
}

export interface Hat {
  id: string;
  name: string;
  description: string;
  triggers: string[];
  publishes: string[];
  /** `instructions`, `extra_instructions` and what `events` says about this hat's topics. */
  instructions: string;
  defaultPublishes?: string;
  maxActivations?: number;
  backend?: HatBackend;
  disallowedTools: string[];
  timeoutMs?: number;
}

/** The event loop that a `ralph.yml` describes. */
export interface Hats {
  hats: Hat[];
  prompt?: string;
  promptFile?: string;
  startingEvent: string;
  completionPromise: string;
  cancellationPromise?: string;
  requiredEvents: string[];
  checkpointInterval: number;
  guardrails: string[];
  /** From the working directory, and inside it. Undefined if it is turned off. */
  scratchpad?: string;
  /** From `cli`: the back end of the coordinator and of every hat that names none. */
  backend?: HatBackend;
}
