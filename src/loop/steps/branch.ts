import { agendaOf } from '../../agenda/index.js';
import { hasCiFailures } from '../ci/gate.js';
import type { EffectOf } from '../effects.js';
import type { Event } from '../events.js';
import type { Position } from '../ports/workspace.js';
import { forbidsMerges } from '../rules/push.js';
import { UNFINISHED_WORK_MESSAGE } from '../saving.js';
import type { Head } from '../state.js';
import { headOf, type Step } from './step.js';

export function positionOf(step: Step): Position {
  const { branch, pushed, conflict, iteration } = step.state;
  return { branch, head: headOf(step), pushed, conflict, iteration };
}

export async function sync({ child }: EffectOf<'sync'>, step: Step): Promise<Event> {
  const { state, config, workspace } = step;
  const { branch, conflict, run } = state;
  const agenda = agendaOf(state);
  const mayMerge = !run.unmerged && !run.answersOnly && !forbidsMerges(run.rules);
  const mergeBase = run.mustMerge ?? (mayMerge && !run.halt && !hasCiFailures(state));
  const relied = [...(state.pushed ? [state.pushed] : []), ...(agenda.commits?.(state) ?? [])];
  const synced = await workspace.sync({ branch, conflict, mergeBase, known: state.head?.commit, relied, child });
  const path = agenda.file?.(state, config);
  const agendaFile = path === undefined ? undefined : await workspace.readExact(synced.head.commit, path);
  // After a force push, the commit that Ralph last pushed may be gone.
  const pushed = state.pushed && synced.lost?.commits.includes(state.pushed) ? null : state.pushed;
  return { type: 'synced', synced, agendaFile, child, landed: await landedBy(synced.head, pushed, step) };
}

/** The withheld and uncommitted paths that the branch has changed since Ralph last pushed it, other than by merging the base. */
async function landedBy(
  { commit, mergeBase }: Head,
  pushed: string | null,
  { state, workspace }: Step,
): Promise<string[]> {
  let paths = [...state.withheld, ...(state.uncommitted ?? [])].map((each) => each.path);
  for (const from of paths.length > 0 ? [mergeBase, pushed ?? mergeBase] : []) {
    const files = await workspace.diff([{ from, to: commit }]);
    const isChanged = (path: string) =>
      files.some((file) => (path.endsWith('/') ? file.path.startsWith(path) : file.path === path));
    paths = paths.filter(isChanged);
  }
  return paths;
}

export async function commit({ message, revision }: EffectOf<'commit'>, step: Step): Promise<Event> {
  return { type: 'committed', committed: await step.workspace.commit(positionOf(step), message, revision) };
}

export async function chore({ message, chore }: EffectOf<'chore'>, step: Step): Promise<Event> {
  const { workspace, store } = step;
  if (chore.kind === 'revert') {
    const patch = await workspace.undo(chore.ranges);
    if (patch) store.keepPatch(chore.patchName, patch);
  }
  const revision = chore.kind === 'revise' ? chore.revision : undefined;
  const { head } = await workspace.commit(positionOf(step), message, revision);
  return { type: 'chore-done', chore: chore.kind, head };
}

export async function push(step: Step): Promise<Event> {
  const { messageRule, history, run } = step.state;
  const message = run.heldPush === 'last-try' ? UNFINISHED_WORK_MESSAGE : (messageRule?.message ?? run.answeredWith);
  const pushed = await step.workspace.push(positionOf(step), message);
  if (pushed.kind === 'pushed') {
    return { type: 'pushed', pushed, landed: await landedBy(headOf(step), step.state.pushed, step) };
  }
  // The refusal may have revealed a secret. It is redacted now, since it is not recognised once a report shortens it.
  return { type: 'pushed', pushed, landed: [], summary: step.sanitiser.redact(history.at(-1)?.summary ?? '') };
}
