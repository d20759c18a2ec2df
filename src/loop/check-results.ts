/** Looks up stored check results, and decides from the base's results which checks count. */
import type { Config, DetectedCheck } from '../config/config.js';
import { digest } from './digest.js';
import type { EffectOf } from './effects.js';
import type { Subject } from './gates/gate.js';
import type { Base, CheckRecord } from './state.js';

/** A check on one tree: its result if that is remembered, and otherwise how to get it. */
export interface Lookup {
  record: CheckRecord | undefined;
  effect: EffectOf<'check'>;
}

/** The settings that can turn a red base green. */
export const BASE_SETTINGS = [
  'setup',
  'working_directory',
  'pass_env',
  'sandbox',
  'sandbox_writable',
  'container_image',
  'check_timeout_minutes',
] as const;

export function baseKeyOf({ config, head }: Subject): string {
  // The network settings are left out while the network is open, so that a base stored without them keeps its key.
  const network = config.allowed_hosts ? [config.allowed_hosts, config.preflight] : [];
  return digest(head.baseTree, [...BASE_SETTINGS.map((name) => config[name]), ...network]);
}

/** Undefined until this base has been set up with these settings. */
export function baseOf(subject: Subject): Base | undefined {
  const { base } = subject.state;
  return base?.key === baseKeyOf(subject) ? base : undefined;
}

export function lookUp(
  subject: Subject,
  command: string,
  on: 'head' | 'base',
  overlay?: { tests: string[]; testsDigest: string },
): Lookup {
  const { state, config, head } = subject;
  const tree = on === 'head' ? head.tree : head.baseTree;
  const key = digest(command, tree, overlay?.testsDigest, config.setup, config.working_directory);
  // A head with the base's tree reuses only the base's passes: a failure may have come from another job's machine.
  const ofBase = (baseOf(subject)?.checks ?? []).filter((each) => on === 'base' || hasPassed(each));
  // Only a check that ran as part of the preflight has shown which hosts it needs.
  const mustShowHosts = on === 'base' && !overlay && config.allowed_hosts !== undefined;
  const record = [...ofBase, ...(mustShowHosts ? [] : state.checks)].find((each) => each.key === key);
  return { record, effect: { kind: 'check', key, command, on, overlay: overlay?.tests ?? [] } };
}

export function hasPassed(record: CheckRecord | undefined): boolean {
  return record?.result === 'passed' || record?.result === 'flaky';
}

export function isOptional(command: string, { detected = [] }: Config): boolean {
  return detected.some((each) => each.optional && each.command === command);
}

function failsOnBase(subject: Subject, command: string): boolean {
  return lookUp(subject, command, 'base').record?.result === 'failed';
}

/** The optional checks that cannot pass on the base. */
export function droppedChecks(subject: Subject): DetectedCheck[] {
  return (subject.config.detected ?? []).filter(({ optional, command }) => optional && failsOnBase(subject, command));
}

/** The checks that a commit must pass before its review. */
export function checksOf(subject: Subject): string[] {
  const dropped = new Map(droppedChecks(subject).map(({ command, fallback }) => [command, fallback ?? []]));
  return [...new Set(subject.config.checks.flatMap((command) => dropped.get(command) ?? command))];
}

/** The failures on the base of checks that count. */
export function redOnBase(subject: Subject): CheckRecord[] {
  const records = checksOf(subject).flatMap((command) => lookUp(subject, command, 'base').record ?? []);
  return records.filter(({ result }) => result === 'failed');
}

/** Whether the head shows no failure that the base does not. */
export function failsAsBefore({ symptoms = [] }: CheckRecord, base: CheckRecord): boolean {
  const known = new Set(base.symptoms);
  return symptoms.every((each) => known.has(each));
}
