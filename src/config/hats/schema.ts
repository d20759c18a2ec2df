/** The sections of `ralph.yml` that describe hats. A key that is not named here is one that Ralph does not act on. */
import { z } from 'zod';
import { asMapping, isMapping } from '../files/mapping.js';
import { isUnset } from '../resolve.js';
import { MAX_ITERATIONS, type AgentName } from '../settings.js';
import { amount, flag, names, oneOf, SCALAR_TYPES, text, wholeNumber } from '../values.js';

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
/** A limit above the highest is lowered before it is parsed, so editors must not flag it. */
const LOWERED = { maximum: undefined };
const seconds = () => amount(HIGHEST.seconds).meta(LOWERED);

/** One item may stand for a list, and an alias may put a list inside a list. */
function listOf(item: z.ZodType<string>) {
  const type = ['array', ...SCALAR_TYPES];
  return z
    .preprocess((value) => [value].flat(2), z.array(item))
    .meta({ type, items: { type, items: { type: SCALAR_TYPES } } })
    .default([]);
}

const args = () => z.array(text(), { error: 'a list, such as ["--model", "opus"]' }).default([]);

/** A key without a value is unset, as it is for settings. */
function section<Shape extends z.ZodRawShape>(shape: Shape, shorthand?: keyof Shape) {
  const asKeys = (value: unknown) => {
    if (shorthand && typeof value === 'string') return { [shorthand]: value };
    if (!isMapping(value)) return value ?? {};
    return Object.fromEntries(Object.entries(value).filter(([, each]) => !isUnset(each)));
  };
  return z
    .preprocess(asKeys, z.object(shape, A_MAPPING))
    .meta({ type: shorthand ? ['object', 'string', 'number'] : ['object', 'null'] });
}

const eventLoop = {
  prompt: prose().optional().describe('The request at a terminal, when none is given.'),
  prompt_file: text().optional().describe('A file that holds that request.'),
  starting_event: topic().default('task.start').describe('The topic that starts the first hat.'),
  completion_promise: topic().default('LOOP_COMPLETE').describe('The topic that claims that the work is done.'),
  cancellation_promise: topic().optional().describe('The topic that ends the run as STOPPED.'),
  required_events: names().default([]).describe('Topics that must be published before the work counts as done.'),
  checkpoint_interval: wholeNumber(0, 1_000_000)
    .default(1)
    .describe('Iterations between runs of the checks. With 0, they run only on completion.'),
  max_iterations: wholeNumber(1, HIGHEST.iterations).meta(LOWERED).optional().describe('Iterations for one request.'),
  max_runtime_seconds: seconds().optional().describe('Seconds for one run.'),
  max_cost_usd: amount(HIGHEST.dollars).meta(LOWERED).optional().describe('Dollars over all runs.'),
};

const program = {
  command: text().optional().describe('The program of a `custom` back end.'),
  args: args().describe('More arguments for the program.'),
  prompt_mode: oneOf(['arg', 'stdin']).default('arg').describe('How a `custom` back end takes its prompt.'),
  prompt_flag: text().optional().describe('The flag that comes before the prompt.'),
};
const backendName = () =>
  text()
    .optional()
    .describe('`claude`, `codex`, `gemini`, `opencode`, `copilot`, `auto`, or `custom` with a `command`.');
const cli = { backend: backendName(), ...program };
const backend = { type: backendName(), ...program };

const scratchpad = {
  enabled: flag().default(true).describe('Whether the hats have a scratchpad.'),
  path: text().optional().describe('Its file, from the working directory.'),
};
const core = {
  guardrails: listOf(prose()).describe('Rules that go into every prompt.'),
  specs_dir: text().optional().describe('A folder of specifications to follow.'),
  scratchpad: section(scratchpad, 'path').optional().describe('The file in which hats leave notes for each other.'),
};

const hat = {
  name: prose().optional().describe("The hat's name in the log. Its id if unset."),
  description: prose().default('').describe('What the hat is for.'),
  triggers: names().default([]).describe('The topics that start the hat. `*` stands for one segment.'),
  publishes: names().default([]).describe('The topics that the hat may publish.'),
  instructions: prose().default('').describe('What the hat is told to do.'),
  extra_instructions: listOf(prose()).describe('Text that follows `instructions`.'),
  default_publishes: topic().optional().describe('The topic that is published if the hat publishes none.'),
  max_activations: wholeNumber(1, HIGHEST.activations).meta(LOWERED).optional().describe('How often the hat may run.'),
  backend: section(backend, 'type').optional().describe("The hat's own back end, in place of the one in `cli`."),
  backend_args: args().describe("More arguments for the hat's back end."),
  disallowed_tools: names().default([]).describe('Tools that the hat does not get.'),
  timeout: seconds().optional().describe('Seconds for one call of the hat.'),
};

const event = {
  description: prose().optional().describe('What the event means.'),
  on_trigger: prose().optional().describe('Instructions for the hat that receives it.'),
  on_publish: prose().optional().describe('Instructions for a hat that publishes it.'),
};

export const SECTIONS = {
  event_loop: section(eventLoop).prefault({}).describe('How the hats start and end, and their limits.'),
  cli: section(cli).prefault({}).describe('The program that the hats run on.'),
  core: section(core).prefault({}).describe('What every hat is told.'),
  hats: z
    .record(z.string(), section(hat).meta({ type: 'object', required: ['triggers'] }), {
      error: "a mapping from each hat's id to its keys",
    })
    .meta({ type: ['object', 'array'], maxItems: 0 })
    .describe('The hats, by id. Each is a role that an event starts.'),
  events: z.record(z.string(), section(event), A_MAPPING).default({}).describe('What events mean, by topic.'),
};

export const HatSections = section(SECTIONS);
export type HatSections = z.infer<typeof HatSections>;
export type HatSection = HatSections['hats'][string];
export type BackendSection = NonNullable<HatSection['backend']>;

export const SHAPES = { eventLoop, cli, core };
export const SECTION_NAMES = Object.keys(SECTIONS);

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
