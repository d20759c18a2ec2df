import type { Hats } from './hats.js';
import type { Settings } from './settings.js';

/** The settings, with what a host works out before the loop starts. */
export interface Config extends Settings {
  host: 'action' | 'terminal';
  /** Fixed from the base, so that the worker cannot choose what it is judged by. */
  checks: string[];
  checksDetected: boolean;
  max_runtime_minutes: number;
  hats: Hats | undefined;
}

export function allChecks({ checks, final_checks }: Config): string[] {
  return [...checks, ...final_checks];
}
