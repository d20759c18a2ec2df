/** Gets a tree ready for the commands and agents that run in it. */
import { duration } from '../../text/figures.js';
import { baseOf } from '../check-results.js';
import type { EffectOf } from '../effects.js';
import type { Event } from '../events.js';
import { missingProgramAdvice, setupFailure } from '../messages/base-failure.js';
import { failureReport } from '../messages/check-failure.js';
import type { NewTree, Tree } from '../ports/checks.js';
import type { ProvidedTree, Setup, WantedTree } from '../ports/workspace.js';
import { learningHosts } from './learn-hosts.js';
import { runCommand, subjectOf, type CommandStep } from './step.js';

export async function provideTree(wanted: WantedTree, step: CommandStep): Promise<ProvidedTree> {
  // Agents' programs are found before any child has run, so that no child can replace them.
  await step.agent.prepare();
  return step.workspace.provide(wanted, (tree) => setUp(tree, step));
}

/** The first setup of a base shows which optional commands to drop. For every later tree the others must pass. */
async function setUp(tree: NewTree, step: CommandStep): Promise<Setup> {
  const known = baseOf(subjectOf(step));
  const base = known?.isDoubted ? undefined : known;
  const dropped: Setup['dropped'] = [];
  const commands = await step.checks.setupFor(tree);
  if (!base && commands.length === 0) step.log.say('ralph', 'Setup: nothing to install or run');
  for (const { name, command, cwd, optional } of commands) {
    if (base?.droppedSetup.some((each) => each.name === name)) continue;

    const result = await runCommand(command, { ...tree, cwd }, step);
    if (result.ending === 'passed') step.log.say('ralph', `Setup: ${name} (${duration(result.durationMs)})`);
    else if (optional && !base && result.ending !== 'stopped') dropped.push({ name, result });
    else return { failure: result, dropped };
  }
  return { failure: undefined, dropped };
}

export async function setUpBase({ key }: EffectOf<'set-up-base'>, given: CommandStep): Promise<Event> {
  const { step, hosts } = learningHosts(given);
  const { state, config } = step;
  const { tree, setup } = await provideTree({ for: 'checks', on: 'base', overlay: [], fresh: true }, step);
  if (setup.failure?.ending === 'stopped') return { type: 'interrupted' };

  const droppedSetup = setup.dropped.map(({ name, result }) => ({ name, report: failureReport(result) }));
  const restrictions = step.checks.restrictions();
  const base = { key, iteration: state.iteration, droppedSetup, checks: [], restrictions, hosts: hosts() };
  const obstacle = setup.failure ? setupFailure(setup.failure, base, config) : await finalCheckObstacle(tree, step);
  return { type: 'base-set-up', base: { ...base, obstacle } };
}

/** Final checks are too slow to run on the base, so only their programs are looked for. */
async function finalCheckObstacle(tree: Tree, step: CommandStep): Promise<string | undefined> {
  const { config } = step;
  for (const command of config.preflight ? config.final_checks : []) {
    const program = /^\w[\w.+-]*(?=\s|$)/.exec(command)?.[0];
    if (program === undefined) continue;
    // A missing program is run anyway, so that the shell prints the same error as it would for the check.
    const result = await runCommand(`command -v '${program}' || '${program}'`, tree, step);
    if (result.missing) return missingProgramAdvice(step.sanitiser.redact(command), result.missing, config);
  }
  return undefined;
}

/** A setup failure here is caused by the branch, and reaches the worker as feedback from the checks. */
export async function prepare(step: CommandStep): Promise<Event> {
  const { setup } = await provideTree({ for: 'worker' }, step);
  return { type: setup.failure?.ending === 'stopped' ? 'interrupted' : 'prepared' };
}
