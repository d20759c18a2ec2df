import { digest } from '../digest.js';
import type { EffectOf } from '../effects.js';
import type { Event } from '../events.js';
import { findingsOf } from '../findings.js';
import type { Position } from '../ports/workspace.js';
import { headOf, type Step } from './step.js';

function positionOf(step: Step): Position {
  const { branch, pushed, conflict, iteration } = step.state;
  return { branch, head: headOf(step), pushed, conflict, iteration };
}

export async function sync({ state, config, workspace }: Step): Promise<Event> {
  const { branch, conflict, run } = state;
  const synced = await workspace.sync({ branch, conflict, mergeBase: !run.unmerged && !run.halt });
  const plan = config.plan === undefined ? undefined : await workspace.read(synced.head.commit, config.plan);
  return { type: 'synced', synced, plan };
}

export async function commit({ message, revision }: EffectOf<'commit'>, step: Step): Promise<Event> {
  return { type: 'committed', committed: await step.workspace.commit(positionOf(step), message, revision) };
}

export async function chore({ message, chore }: EffectOf<'chore'>, step: Step): Promise<Event> {
  const { workspace, store } = step;
  await workspace.clearOutputs('all');
  if (chore.kind === 'revert' && chore.ranges.length > 0) {
    store.keepPatch(chore.patchName, await workspace.undo(chore.ranges));
  }
  const revision = chore.kind === 'revise' ? chore.revision : undefined;
  const { head } = await workspace.commit(positionOf(step), message, revision);
  return { type: 'chore-done', chore: chore.kind, head };
}

export async function push(step: Step): Promise<Event> {
  return { type: 'pushed', pushed: await step.workspace.push(positionOf(step)) };
}

export async function inspect({ key, scope }: EffectOf<'inspect'>, { workspace, config }: Step): Promise<Event> {
  const diff = await workspace.diff(scope.ranges);
  const findings = findingsOf(diff, [...config.checks, ...config.final_checks]);
  const tests = new Set(findings.tests);
  const testsDigest = digest(diff.files.filter((file) => tests.has(file.path)));
  return { type: 'inspected', inspection: { key, testsDigest, ...findings } };
}
