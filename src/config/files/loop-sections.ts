/** Decides how much of ralph-orchestrator's sections in `ralph.yml` a run takes. Ralph's own settings always beat them. */
import type { Config } from '../config.js';
import {
  DIRECTING_KEYS,
  keysInSections,
  readGuardrails,
  readLimits,
  readPrompt,
  readWorkerBackend,
} from '../hats/hatless.js';
import { isUnset, resolveSettings, type Layer } from '../resolve.js';
import { DEFAULT_RUNTIME_MINUTES, type AgentName } from '../settings.js';
import type { SettingsFile } from './settings-file.js';

export interface LoopSections extends Pick<
  Config,
  'hats' | 'guardrails' | 'defaultRequest' | 'workerBackend' | 'defaultIterationsCap'
> {
  /** The settings that the sections imply. */
  layer: Layer;
}

export interface RunFacts {
  host: Config['host'];
  isIssue: boolean;
  /** Ralph's own settings, the strongest first. */
  layers: Layer[];
  warn: (text: string) => void;
}

export const NO_SECTIONS: LoopSections = { layer: { values: {} }, hats: undefined };

export function readLoopSections(file: SettingsFile, run: RunFacts): LoopSections {
  const { agenda, plan } = resolveSettings(...run.layers);
  // Hats that a repository keeps for other work must not take over a one-line issue.
  const mayUseHats = agenda === 'hats' || (agenda === 'auto' && !run.isIssue && plan === undefined);
  if (file.hasHats && mayUseHats) return withHats(file, run);
  return file.hasHats || run.isIssue ? restrictionsOnly(file, run) : withoutHats(file, run);
}

function withHats(file: SettingsFile, { layers, warn }: RunFacts): LoopSections {
  file.loweredLimits.forEach(warn);
  const hats = file.hats({ agent: chosenAgent(layers), warn });
  return { layer: file.hatLayer, hats, defaultRequest: { prompt: hats?.prompt, promptFile: hats?.promptFile } };
}

function withoutHats(file: SettingsFile, { layers, warn }: RunFacts): LoopSections {
  const { sections } = file;
  file.loweredLimits.forEach(warn);
  const backend = readWorkerBackend(sections, chosenAgent(layers), warn);
  return {
    // A custom program is only the worker. The gates still run on `agent`.
    layer: { values: { ...readLimits(sections, warn), agent: backend?.custom ? undefined : backend?.agent } },
    hats: undefined,
    guardrails: readGuardrails(sections, warn),
    defaultRequest: readPrompt(sections, warn),
    workerBackend: backend,
  };
}

/** The sections were written for other work, so they may hold this run back, and never widen or redirect it. */
function restrictionsOnly(file: SettingsFile, { host, warn }: RunFacts): LoopSections {
  const { sections } = file;
  const idle = file.hasHats ? [] : keysInSections(sections).filter((key) => DIRECTING_KEYS.includes(key));
  if (idle.length > 0) warn(`${file.path}: these keys do not apply to work on an issue: ${idle.join(', ')}`);

  const limits = readLimits(sections, warn);
  const ifBelow = (limit: number | undefined, usual: number) => (limit && limit < usual ? limit : undefined);
  const values = {
    max_cost_usd: ifBelow(limits.max_cost_usd, resolveSettings().max_cost_usd),
    max_runtime_minutes: ifBelow(limits.max_runtime_minutes, DEFAULT_RUNTIME_MINUTES[host]),
  };
  return {
    layer: { values },
    hats: undefined,
    guardrails: readGuardrails(sections, warn),
    defaultIterationsCap: limits.max_iterations,
  };
}

function chosenAgent(layers: Layer[]): AgentName | undefined {
  return layers.every(({ values }) => isUnset(values.agent)) ? undefined : resolveSettings(...layers).agent;
}
