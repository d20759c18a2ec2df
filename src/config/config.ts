import type { HatBackend, Hats } from './hats/hat.js';
import type { Settings } from './settings.js';
import type { SubjectStyle } from './subject-style.js';

/** A check that Ralph found in the base's files. */
export interface DetectedCheck {
  command: string;
  /** Where it came from, in a few words for the log. */
  source: string;
  /** It is dropped if it cannot pass on the base. Only a project's usual test, lint and type commands are not. */
  optional: boolean;
  /** The narrower command that takes its place when it is dropped. That one is not optional. */
  fallback?: string;
}

/** The settings, with what a host works out before the loop starts. */
export interface Config extends Settings {
  host: 'action' | 'terminal';
  /** Fixed from the base, so that the worker cannot choose what it is judged by. */
  checks: string[];
  checksDetected: boolean;
  /** What is known of each of `checks`, if they were detected. */
  detected?: DetectedCheck[];
  max_runtime_minutes: number;
  hats: Hats | undefined;
  /** From `core`, for a run without hats. Hats carry their own. */
  guardrails?: string[];
  /** From `event_loop`: the request at a terminal, when none is given. */
  defaultRequest?: Pick<Hats, 'prompt' | 'promptFile'>;
  /** From `cli`, for a run without hats. */
  workerBackend?: HatBackend;
  /** From `event_loop`: lowers the agenda's own limit, which holds while `max_iterations` is unset. */
  defaultIterationsCap?: number;
  /** The issue whose sub-issue this one is. The two caps on spending are then the share that it has granted. */
  parent?: number;
  /** Undefined until the base's history has been read. */
  subjectStyle?: SubjectStyle;
  /** The base's pull request template, and its headings that ask for words and that Ralph does not fill itself. */
  pullTemplate?: { text: string; openHeadings: string[] };
  /** Set by an evaluation, whose answers may be on the web. */
  withoutWebTools?: boolean;
}

/** Whether agents lose the tools that reach the web from a vendor's servers, which `allowed_hosts` would not see. */
export function deniesWebTools({ allowed_hosts, withoutWebTools = false }: Config): boolean {
  return withoutWebTools || allowed_hosts !== undefined;
}

export function allChecks({ checks, final_checks }: Config): string[] {
  return [...checks, ...final_checks];
}
