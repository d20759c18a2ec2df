/** What `event_loop`, `cli` and `core` mean to a run that wears no hats. */
import type { z } from 'zod';
import { asMapping } from '../files/mapping.js';
import type { YamlFile } from '../files/yaml-file.js';
import { isUnset, shown } from '../resolve.js';
import type { AgentName } from '../settings.js';
import { readBackend, SUPPORTED_BACKENDS } from './backend.js';
import { specsGuardrail } from './file.js';
import type { HatBackend } from './hat.js';
import { SHAPES } from './schema.js';

type Warn = (text: string) => void;

export interface LoopLimits {
  max_iterations: number | undefined;
  max_runtime_minutes: number | undefined;
  max_cost_usd: number | undefined;
}

const LIMIT_KEYS = ['max_iterations', 'max_runtime_seconds', 'max_cost_usd'].map((key) => `event_loop.${key}`);

/** The keys that can only hold a run back. */
export const RESTRICTING_KEYS = [...LIMIT_KEYS, 'core.guardrails', 'core.specs_dir'];
/** The keys that choose what is done, and by which program. */
export const DIRECTING_KEYS = [
  'event_loop.prompt',
  'event_loop.prompt_file',
  ...Object.keys(SHAPES.cli).map((key) => `cli.${key}`),
];

export function keysInSections({ values }: YamlFile): string[] {
  return ['event_loop', 'cli', 'core', 'events'].flatMap((section) => {
    const keys = Object.keys(asMapping(values[section])).map((key) => `${section}.${key}`);
    return typeof values[section] === 'string' || Array.isArray(values[section]) ? [section] : keys;
  });
}

export function readLimits(file: YamlFile, warn: Warn): LoopLimits {
  const read = keyReader(file, 'event_loop', warn);
  const seconds = read('max_runtime_seconds', SHAPES.eventLoop.max_runtime_seconds);
  return {
    max_iterations: read('max_iterations', SHAPES.eventLoop.max_iterations),
    max_runtime_minutes: seconds && seconds / 60,
    max_cost_usd: read('max_cost_usd', SHAPES.eventLoop.max_cost_usd),
  };
}

export function readGuardrails(file: YamlFile, warn: Warn): string[] {
  const items = [asMapping(file.values.core).guardrails].flat(2).filter((item) => !isUnset(item));
  // Each is read by itself, so that a mistake in one does not drop the others.
  const guardrails = items.flatMap((item, index) => {
    const { data } = SHAPES.core.guardrails.safeParse(item);
    const place = file.where(['core', 'guardrails', index]);
    if (!data) warn(`${place}: this guardrail is left out. core.guardrails must hold text, got ${shown([item])}.`);
    return data ?? [];
  });
  const specs = keyReader(file, 'core', warn)('specs_dir', SHAPES.core.specs_dir);
  return [...guardrails.filter(Boolean), ...specsGuardrail(specs)];
}

export function readPrompt(file: YamlFile, warn: Warn): { prompt?: string; promptFile?: string } {
  const read = keyReader(file, 'event_loop', warn);
  return {
    prompt: read('prompt', SHAPES.eventLoop.prompt),
    promptFile: read('prompt_file', SHAPES.eventLoop.prompt_file),
  };
}

/** `agent` is Ralph's own setting, which beats the file's back end and the arguments that are meant for it. */
export function readWorkerBackend(file: YamlFile, agent: AgentName | undefined, warn: Warn): HatBackend | undefined {
  const read = keyReader(file, 'cli', warn);
  const section = {
    type: read('backend', SHAPES.cli.backend),
    command: read('command', SHAPES.cli.command),
    args: read('args', SHAPES.cli.args) ?? [],
    prompt_mode: read('prompt_mode', SHAPES.cli.prompt_mode) ?? 'arg',
    prompt_flag: read('prompt_flag', SHAPES.cli.prompt_flag),
  };
  if (section.type === 'custom' && !section.command) {
    warn(`${file.where(['cli', 'backend'])}: the custom back end is left out. Add "command: <program>".`);
    return undefined;
  }

  const backend = readBackend(section, file.where(['cli', 'backend']), (problem) => {
    const fix = agent ? '' : ` To choose, set agent to ${SUPPORTED_BACKENDS}.`;
    warn(`${problem}, so ${agent ?? 'claude'} runs in its place.${fix}`);
    return { args: [] };
  });
  const isBeaten = agent && backend.agent && (backend.custom !== undefined || backend.agent !== agent);
  return isBeaten ? undefined : backend;
}

/** A mistake is only a warning, since the file may be kept for another tool. */
function keyReader(file: YamlFile, section: string, warn: Warn) {
  return <Value>(key: string, schema: z.ZodType<Value>): Value | undefined => {
    const value = asMapping(file.values[section])[key];
    if (isUnset(value)) return undefined;
    const { data, error } = schema.safeParse(value);
    const problem = error?.issues[0]?.message;
    if (problem) {
      warn(`${file.where([section, key])}: ${section}.${key} is left out. It must be ${problem}, got ${shown(value)}.`);
    }
    return data;
  };
}
