import type { HostEnvironment } from '../process/launcher.js';

/** The first of these variables that is not empty. A workflow sets one to the empty string when its secret is missing. */
export function firstSet(env: HostEnvironment, ...names: string[]): string | undefined {
  return names.map((name) => env[name]?.trim()).find(Boolean);
}
