/** The sections of `ralph.yml` that describe hats. A key that is not named here is one that Ralph does not act on. */
import { z } from 'zod';
import { asMapping, isMapping } from '../mapping.js';
import { isUnset } from '../resolve.js';
import { MAX_ITERATIONS, type AgentName } from '../settings.js';
import { amount, flag, names, oneOf, text, wholeNumber } from '../values.js';

const FIVE_DAYS_IN_SECONDS = 432_000;
export const HIGHEST = {
  iterations: MAX_ITERATIONS,
  seconds: FIVE_DAYS_IN_SECONDS,
  dollars: 1_000_000,
  activations: 1_000_000,
};
const A_MAPPING = { error: 'a mapping of "name: value" lines' };

const AGENTS_BY_BACKEND = new Map<string, AgentName>([
  ['claude', 'claude'],
  ['claude-code', 'claude'],
  ['codex', 'codex'],
  ['gemini', 'gemini'],
  ['opencode', 'opencode'],
  ['copilot', 'copilot'],
]);

export function agentFor(backend: unknown): AgentName | undefined {
  return typeof backend === 'string' ? AGENTS_BY_BACKEND.get(backend.trim().toLowerCase()) : undefined;
}

const prose = () => text(200_000).transform((value) => value.trim());
const topic = () => text(200).transform((value) => value.trim());
const seconds = () => amount(HIGHEST.seconds);

/** One item may stand for a list, and an alias may put a list inside a list. */
const listOf = (item: z.ZodType<string>) => z.preprocess((value) => [value].flat(2), z.array(item)).default([]);
const args = () => z.array(text(), { error: 'a list, such as ["--model", "opus"]' }).default([]);

/** A key without a value is unset, as it is for settings. */
function section<Shape extends z.ZodRawShape>(shape: Shape, shorthand?: keyof Shape) {
  const asKeys = (value: unknown) => {
    if (shorthand && typeof value === 'string') return { [shorthand]: value };
    if (!isMapping(value)) return value ?? {};
    return Object.fromEntries(Object.entries(value).filter(([, each]) => !isUnset(each)));
  };
  return z.preprocess(asKeys, z.object(shape, A_MAPPING));
}

const eventLoop = {
  prompt: prose().optional(),
  prompt_file: text().optional(),
  starting_event: topic().default('task.start'),
  completion_promise: topic().default('LOOP_COMPLETE'),
  cancellation_promise: topic().optional(),
  required_events: names().default([]),
  checkpoint_interval: wholeNumber(0, 1_000_000).default(1),
  max_iterations: wholeNumber(1, HIGHEST.iterations).optional(),
  max_runtime_seconds: seconds().optional(),
  max_cost_usd: amount(HIGHEST.dollars).optional(),
};

const program = {
  command: text().optional(),
  args: args(),
  prompt_mode: oneOf(['arg', 'stdin']).default('arg'),
  prompt_flag: text().optional(),
};
const cli = { backend: text().optional(), ...program };
const backend = { type: text().optional(), ...program };

const scratchpad = { enabled: flag().default(true), path: text().optional() };
const core = {
  guardrails: listOf(prose()),
  specs_dir: text().optional(),
  scratchpad: section(scratchpad, 'path').optional(),
};

const hat = {
  name: prose().optional(),
  description: prose().default(''),
  triggers: names().default([]),
  publishes: names().default([]),
  instructions: prose().default(''),
  extra_instructions: listOf(prose()),
  default_publishes: topic().optional(),
  max_activations: wholeNumber(1, HIGHEST.activations).optional(),
  backend: section(backend, 'type').optional(),
  backend_args: args(),
  disallowed_tools: names().default([]),
  timeout: seconds().optional(),
};

const event = { description: prose().optional(), on_trigger: prose().optional(), on_publish: prose().optional() };

const sections = {
  event_loop: section(eventLoop).prefault({}),
  cli: section(cli).prefault({}),
  core: section(core).prefault({}),
  hats: z.record(z.string(), section(hat), { error: "a mapping from each hat's id to its keys" }),
  events: z.record(z.string(), section(event), A_MAPPING).default({}),
};

export const HatSections = section(sections);
export type HatSections = z.infer<typeof HatSections>;
export type HatSection = HatSections['hats'][string];
export type BackendSection = NonNullable<HatSection['backend']>;

export const SHAPES = { eventLoop, cli, core };
export const SECTION_NAMES = Object.keys(sections);

/** The keys inside these sections that have no effect, as dotted paths. Works on a file that is not valid, too. */
export function ignoredHatKeys(values: Record<string, unknown>): string[] {
  const unknown = (path: string, value: unknown, shape: z.ZodRawShape) =>
    Object.keys(asMapping(value))
      .filter((key) => !Object.hasOwn(shape, key))
      .map((key) => `${path}.${key}`);
  // Ralph starts a named agent itself, whatever program the file gives for it.
  const idleCommand = (path: string, value: unknown, nameKey: string) =>
    agentFor(asMapping(value)[nameKey]) && asMapping(value).command ? [`${path}.command`] : [];

  return [
    ...unknown('event_loop', values.event_loop, eventLoop),
    ...unknown('cli', values.cli, cli),
    ...idleCommand('cli', values.cli, 'backend'),
    ...unknown('core', values.core, core),
    ...unknown('core.scratchpad', asMapping(values.core).scratchpad, scratchpad),
    ...Object.entries(asMapping(values.hats)).flatMap(([id, keys]) => [
      ...unknown(`hats.${id}`, keys, hat),
      ...unknown(`hats.${id}.backend`, asMapping(keys).backend, backend),
      ...idleCommand(`hats.${id}.backend`, asMapping(keys).backend, 'type'),
    ]),
    ...Object.entries(asMapping(values.events)).flatMap(([name, keys]) => unknown(`events.${name}`, keys, event)),
  ];
}
