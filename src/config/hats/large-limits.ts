/** People write a huge number to mean "no limit". Such a limit is lowered to the most that Ralph allows. */
import { isMapping } from '../files/mapping.js';
import type { KeyPath, YamlFile } from '../files/yaml-file.js';
import { HIGHEST } from './schema.js';

const LOOP_LIMITS = {
  max_iterations: HIGHEST.iterations,
  max_runtime_seconds: HIGHEST.seconds,
  max_cost_usd: HIGHEST.dollars,
};
const HAT_LIMITS = { timeout: HIGHEST.seconds, max_activations: HIGHEST.activations };

export function lowerLargeLimits(file: YamlFile): { file: YamlFile; warnings: string[] } {
  const warnings: string[] = [];

  function lowered(section: unknown, path: KeyPath, limits: Record<string, number>): unknown {
    if (!isMapping(section)) return section;
    const values = { ...section };
    for (const [key, highest] of Object.entries(limits)) {
      const value = section[key];
      if (typeof value !== 'string' || !(Number(value) > highest)) continue;
      values[key] = highest;
      const keys = [...path, key];
      warnings.push(`${file.where(keys)}: ${keys.join('.')} is lowered from ${value} to ${highest}, Ralph's highest.`);
    }
    return values;
  }

  const { event_loop: loop, hats } = file.values;
  const values: YamlFile['values'] = { ...file.values, event_loop: lowered(loop, ['event_loop'], LOOP_LIMITS) };
  if (isMapping(hats)) {
    values.hats = Object.fromEntries(
      Object.entries(hats).map(([id, hat]) => [id, lowered(hat, ['hats', id], HAT_LIMITS)]),
    );
  }
  return { file: { ...file, values }, warnings };
}
