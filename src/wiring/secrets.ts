import { KEY_NAMES } from '../config/settings.js';
import type { HostEnvironment } from '../process/launcher.js';
import { secretsIn } from '../process/secrets.js';

/** From the raw settings, so that they are known even when another setting is invalid. */
export function keysIn(values: Record<string, unknown>): string[] {
  return KEY_NAMES.map((name) => values[name]).flatMap((value) => (typeof value === 'string' && value.trim()) || []);
}

export function knownSecrets(values: Record<string, unknown>, env: HostEnvironment): string[] {
  return [...keysIn(values), ...secretsIn(env)];
}
