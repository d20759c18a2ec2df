/** Brings a run's commits to the user. */
import { resolve } from 'node:path';
import { UserError } from '../../../errors.js';
import type { Git } from '../../../git/git.js';
import { resolveCommit } from '../../../git/history.js';
import { isSuccess, type State } from '../../../loop/state.js';
import { counted, short } from '../../../text/figures.js';
import { recordOf, stateOf } from '../../runs/record.js';
import { commandFor, type RunLocation } from '../../runs/run-location.js';
import { print } from '../../screen/terminal.js';
import { mergeIntoCheckout } from './merge.js';

export interface GatherOptions {
  all?: boolean;
  patches?: string;
}

export async function gather(location: RunLocation, { all, patches }: GatherOptions): Promise<void> {
  const { git } = location.repository;
  const state = stateOf(location);
  const { branch } = state;
  const { planPath } = recordOf(location);
  const tip = await resolveCommit(git, `refs/heads/${branch}`);
  if (!tip) throw new UserError(`The branch ${branch} is gone. \`${commandFor(location, 'run')}\` starts it anew.`);

  const commits = await revisions(git, '--first-parent', `HEAD..${tip}`);
  if (commits.length === 0) {
    print(`Nothing to gather: your branch has every commit of ${branch}.`);
    return;
  }
  const last = all ? tip : await lastThatPassed(git, commits, state, planPath);
  const takeAll = `\`${commandFor(location, 'gather --all')}\``;
  if (!last) {
    throw new UserError(`No new commit of ${branch} has passed the checks. To take them anyway, use ${takeAll}.`);
  }

  if (patches === undefined) {
    const count = (await revisions(git, `HEAD..${last}`)).length;
    const remarks = await mergeIntoCheckout(location, { commit: last, branch, planPath });
    print(`Gathered ${counted(count, 'commit')} of ${branch}, up to ${short(last)}.`, ...remarks);
  } else {
    await writePatches(git, last, resolve(patches));
  }
  const left = commits.indexOf(last);
  if (left > 0) {
    print(`Left out ${counted(left, 'later commit')} on which the checks have not passed. ${takeAll} takes those too.`);
  }
  if (state.run.outcome?.status !== 'SHIPPED') {
    const refusal = state.feedback ? `, and was last refused by the ${state.feedback.gate} gate` : '';
    print(`This work has not shipped${refusal}. See \`${commandFor(location, 'status')}\`.`);
  }
}

/** `commits` are newest first. One that differs from a passing commit only in the plan, as after a tick, passes too. */
async function lastThatPassed(git: Git, commits: string[], state: State, planPath: string | undefined) {
  const { head, history, run } = state;
  if (!head) return undefined;
  const passed = history.flatMap(({ checksPassed, commit }) => (checksPassed && commit ? commit : []));
  if (isSuccess(run.outcome)) passed.push(head.commit);
  if (planPath === undefined) return commits.find((commit) => passed.includes(commit));

  async function contentOf(commit: string): Promise<string | undefined> {
    const { ok, stdout } = await git.attempt(['diff-tree', '-r', '-z', head?.mergeBase ?? '', commit]);
    const entries = stdout.match(/[^\0]*\0[^\0]*\0/g) ?? [];
    return ok ? entries.filter((entry) => !entry.endsWith(`\0${planPath ?? ''}\0`)).join('') : undefined;
  }
  const good = new Set<string | undefined>();
  for (const commit of [head.mergeBase, ...passed]) good.add(await contentOf(commit));
  good.delete(undefined);
  for (const commit of commits) if (good.has(await contentOf(commit))) return commit;
  return undefined;
}

async function writePatches(git: Git, last: string, folder: string): Promise<void> {
  const written = await git.run(['format-patch', '--no-cover-letter', '--output-directory', folder, `HEAD..${last}`]);
  print(...written.split('\n').filter(Boolean));
  if ((await revisions(git, '--merges', `HEAD..${last}`)).length > 0) {
    print('A patch cannot hold a merge commit, so a conflict that one resolved will come up again in `git am --3way`.');
  }
}

async function revisions(git: Git, ...args: string[]): Promise<string[]> {
  return (await git.run(['rev-list', ...args, '--'])).split('\n').filter(Boolean);
}
