/** Turns the hat sections of `ralph.yml` into an event loop, and into the settings that they imply. */
import { posix } from 'node:path';
import { UserError } from '../../errors.js';
import { asMapping } from '../files/mapping.js';
import type { KeyPath, YamlFile } from '../files/yaml-file.js';
import { isUnset, shown, type Layer } from '../resolve.js';
import { DEFAULT_HAT_ITERATIONS, type AgentName, type SettingName } from '../settings.js';
import { isUnsupported, readBackend, SUPPORTED_BACKENDS, type OnUnsupported } from './backend.js';
import { missingCommands } from './commands.js';
import type { HatBackend, Hat, Hats } from './hat.js';
import { agentFor, HatSections, type HatSection } from './schema.js';
import { matches } from './topics.js';

const RESERVED_TRIGGERS = ['task.start', 'task.resume'];

const SCRATCHPAD = '.ralph/agent/scratchpad.md';
const EARLIER_SCRATCHPAD = '.agent/scratchpad.md';

const SOURCES: Partial<Record<SettingName, KeyPath>> = {
  max_iterations: ['event_loop', 'max_iterations'],
  max_runtime_minutes: ['event_loop', 'max_runtime_seconds'],
  max_cost_usd: ['event_loop', 'max_cost_usd'],
};

export function hatLayer(file: YamlFile): Layer {
  const { max_iterations, max_runtime_seconds: seconds, max_cost_usd } = asMapping(file.values.event_loop);
  return {
    values: {
      max_iterations: isUnset(max_iterations) ? DEFAULT_HAT_ITERATIONS : max_iterations,
      // What is not a number goes through as it is, so that it is refused and not dropped.
      max_runtime_minutes: Number(seconds) / 60 || seconds,
      max_cost_usd,
      agent: agentFor(asMapping(file.values.cli).backend),
    },
    where: (name) => file.where(SOURCES[name] ?? []),
  };
}

export interface HatOptions {
  /** The `agent` setting, if it is set. */
  agent?: AgentName;
  warn?: (text: string) => void;
}

export function readHats(file: YamlFile, { agent, warn }: HatOptions): Hats {
  const sections = parseSections(file);
  checkTopics(sections, file);

  const { event_loop: loop, core } = sections;
  const onUnsupported: OnUnsupported = (problem) => {
    if (!agent) throw new UserError(`${problem}. Set agent to ${SUPPORTED_BACKENDS}.`);
    warn?.(`${problem}, so ${agent} runs in its place.`);
    return { args: [] };
  };
  const backend = sharedBackend(sections, file, onUnsupported);
  const hats: Hats = {
    hats: Object.entries(sections.hats).map(([id, hat]) => ({
      ...hatOf(id, hat, sections.events),
      // Arguments for a program that Ralph lacks would mean nothing to the agent that stands in for it.
      backend: ownBackend(
        isUnsupported(hat.backend?.type ?? sections.cli.backend) ? { ...hat, backend_args: [] } : hat,
        backend,
        file.where(['hats', id, 'backend']),
        onUnsupported,
      ),
    })),
    prompt: loop.prompt,
    promptFile: loop.prompt_file,
    startingEvent: loop.starting_event,
    completionPromise: loop.completion_promise,
    cancellationPromise: loop.cancellation_promise,
    requiredEvents: loop.required_events,
    checkpointInterval: loop.checkpoint_interval,
    guardrails: [...core.guardrails.filter(Boolean), ...specsGuardrail(core.specs_dir)],
    scratchpad: scratchpadOf(sections, file, warn),
    backend,
  };
  for (const warning of commandWarnings(hats, file)) warn?.(warning);
  return hats;
}

function commandWarnings({ hats, guardrails, prompt = '' }: Hats, file: YamlFile): string[] {
  const texts = [
    { keys: ['event_loop', 'prompt'], name: 'the prompt', text: prompt },
    { keys: ['core', 'guardrails'], name: 'a guardrail', text: guardrails.join('\n') },
    ...hats.map(({ id, instructions }) => ({ keys: ['hats', id], name: `hat "${id}"`, text: instructions })),
  ];
  const fix = 'A hat has only ralph emit, ralph tools task and ralph tools memory, so reword that step.';
  return texts.flatMap(({ keys, name, text }) => {
    const missing = missingCommands(text).join(', ');
    return missing ? `${file.where(keys)}: ${name} calls ${missing}, which would fail. ${fix}` : [];
  });
}

function parseSections(file: YamlFile): HatSections {
  const result = HatSections.safeParse(file.values, { reportInput: true });
  if (result.success) return result.data;

  const mistakes = result.error.issues.map(({ path, message, input }) => {
    const name = path.filter((key) => typeof key === 'string').join('.');
    const isItem = typeof path.at(-1) === 'number';
    const problem = isItem ? `a list of text, got ${shown([input])}` : `${message}, got ${shown(input)}`;
    return `${file.where(path)}: ${name} must be ${problem}`;
  });
  throw new UserError(mistakes.join('\n'));
}

function checkTopics({ hats }: HatSections, file: YamlFile): void {
  const owners = new Map<string, string>();

  for (const [id, hat] of Object.entries(hats)) {
    const mistake = (keys: KeyPath, problem: string, fix: string) =>
      new UserError(`${file.where(['hats', id, ...keys])}: hat "${id}" ${problem}. ${fix}`);

    if (hat.triggers.length === 0) {
      throw mistake(['triggers'], 'would never run', 'List the topics that start it under "triggers".');
    }
    for (const [index, trigger] of hat.triggers.entries()) {
      if (RESERVED_TRIGGERS.includes(trigger)) {
        const fix = 'Use a topic of your own, such as "work.start", and name it in event_loop.starting_event.';
        throw mistake(['triggers', index], `is triggered by "${trigger}", which is reserved`, fix);
      }
      const owner = owners.get(trigger) ?? id;
      if (owner !== id) {
        const fix = 'Give each trigger to one hat.';
        throw mistake(['triggers', index], `shares the trigger "${trigger}" with hat "${owner}"`, fix);
      }
      owners.set(trigger, id);
    }
    if (hat.default_publishes && !covers(hat.publishes, hat.default_publishes)) {
      const problem = `publishes "${hat.default_publishes}" by default but does not declare it`;
      throw mistake(['default_publishes'], problem, 'Add it to "publishes".');
    }
  }
}

function covers(patterns: string[], topic: string): boolean {
  return patterns.some((pattern) => matches(pattern, topic));
}

function hatOf(id: string, hat: HatSection, events: HatSections['events']): Hat {
  return {
    id,
    name: hat.name ?? id,
    description: hat.description,
    triggers: [...new Set(hat.triggers)],
    publishes: hat.publishes,
    instructions: [hat.instructions, ...hat.extra_instructions, ...eventNotes(hat, events)]
      .filter(Boolean)
      .join('\n\n'),
    defaultPublishes: hat.default_publishes,
    maxActivations: hat.max_activations,
    disallowedTools: hat.disallowed_tools,
    timeoutMs: hat.timeout && Math.ceil(hat.timeout * 1000),
  };
}

function eventNotes(hat: HatSection, events: HatSections['events']): string[] {
  return Object.entries(events).flatMap(([topic, { description, on_trigger, on_publish }]) => {
    const receives = covers(hat.triggers, topic);
    const publishes = covers(hat.publishes, topic);
    return [
      ...(description && (receives || publishes) ? [`The event ${topic} means: ${description}`] : []),
      ...(on_trigger && receives ? [`When you receive ${topic}: ${on_trigger}`] : []),
      ...(on_publish && publishes ? [`When you publish ${topic}: ${on_publish}`] : []),
    ];
  });
}

function scratchpadOf({ core, hats }: HatSections, file: YamlFile, warn: HatOptions['warn']): string | undefined {
  if (core.scratchpad?.enabled === false) return undefined;
  // Hats that were written for an earlier ralph-orchestrator name its default path in their text.
  const usual = JSON.stringify([core.guardrails, hats]).includes(EARLIER_SCRATCHPAD) ? EARLIER_SCRATCHPAD : SCRATCHPAD;
  const path = posix.normalize((core.scratchpad?.path ?? usual).replaceAll('\\', '/'));
  if (!/^([/~]|\w:|\.(\.|git)?(\/|$))|\/$/.test(path)) return path;
  warn?.(`${file.where(['core', 'scratchpad'])}: ${path} is no file in the project, so the scratchpad is ${usual}.`);
  return usual;
}

export function specsGuardrail(folder: string | undefined): string[] {
  return folder ? [`The specifications are in ${folder}. Read the ones that apply, and follow them.`] : [];
}

/** A named agent is left out here: it travels as the `agent` setting, where a flag or an input can beat it. */
function sharedBackend({ cli }: HatSections, file: YamlFile, onUnsupported: OnUnsupported): HatBackend | undefined {
  const backend = readBackend({ ...cli, type: cli.backend }, file.where(['cli', 'backend']), onUnsupported);
  if (backend.custom) return backend;
  return backend.args.length > 0 ? { args: backend.args } : undefined;
}

function ownBackend(
  hat: HatSection,
  shared: HatBackend | undefined,
  place: string,
  onUnsupported: OnUnsupported,
): HatBackend | undefined {
  const { backend: section, backend_args: extra } = hat;
  if (!section && extra.length === 0) return undefined;

  const meansShared = section?.type === 'custom' && !section.command && shared?.custom;
  const backend = section && !meansShared ? readBackend(section, place, onUnsupported) : shared;
  const args = [...(backend?.args ?? []), ...(meansShared ? section.args : []), ...extra];
  return { ...backend, args };
}
