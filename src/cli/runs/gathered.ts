/** Which parts of a run's work the user has taken, and which exist only in the run. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../../git/git.js';
import { changedPaths, currentHead, isAncestor, resolveCommit } from '../../git/history.js';
import { containsWork } from '../../git/inspect/contains.js';
import type { Inspection } from '../../git/inspect/inspection.js';
import { listedPaths } from '../../process/files/names.js';
import { BUNDLE } from '../../store/names.js';
import { short } from '../../text/figures.js';
import { commandFor, SET_ASIDE } from './run-location.js';
import type { StoredRun } from './stored-run.js';
import { awaitsRecovery, baseCommitsOf, editsOf, isAgentsTreeParked, type Work } from './work.js';
import { ownsWorktree } from './worktree-location.js';
import { replacedWorktrees } from './worktree.js';

/** `elsewhere`: only a branch or tag other than the base and the current branch has it, as after a push. */
export type Gathered = 'yes' | 'elsewhere' | 'no';

/** A squash is looked for on this many of the latest branches. */
const RECENT_BRANCHES = 5;

export async function gatheredOf(git: Git, run: StoredRun, commit: string): Promise<Gathered> {
  const { branch = '' } = run;
  const current = (await resolveCommit(git, 'HEAD')) && (await currentHead(git));
  const isUsers = (ref: string) => ref !== `refs/heads/${branch}` && !ref.startsWith(`refs/heads/${branch}-kept-`);
  const isInWorktree = run.location.repository.root === run.location.paths.worktree;
  const here = current && isUsers(current.branch) && !isInWorktree ? [current.commit] : [];
  for (const target of new Set([...here, ...(await baseCommitsOf(git, run))])) {
    if (await containsWork(git, target, commit)) return 'yes';
  }

  const refs = async (...args: string[]) =>
    (await git.run(['for-each-ref', '--format=%(refname)', ...args])).split('\n').filter(Boolean).filter(isUsers);
  if ((await refs('--contains', commit, 'refs/heads', 'refs/remotes', 'refs/tags')).length > 0) return 'elsewhere';
  for (const ref of (await refs('--sort=-committerdate', 'refs/heads')).slice(0, RECENT_BRANCHES)) {
    if (await containsWork(git, ref, commit)) return 'elsewhere';
  }
  return 'no';
}

/** Whatever exists only in the run, apart from its branch. Each is a sentence, with the way to keep it. */
export async function workOutsideBranch(inspection: Inspection, run: StoredRun, work: Work | undefined) {
  return [
    ...(await inWorktree(inspection, run, work)),
    ...(await inBundle(inspection.git, run, work?.tip)),
    ...(await inPatches(run)),
    ...setAsideFiles(run),
  ];
}

async function inWorktree(inspection: Inspection, run: StoredRun, work: Work | undefined): Promise<string[]> {
  const { git } = inspection;
  const { location, state } = run;
  const { worktree } = location.paths;
  const hasFiles = ownsWorktree(location.paths) && existsSync(worktree);
  const head = work?.worktreeHead;
  if (!work || !head) {
    return hasFiles ? [`Git no longer knows ${worktree}, which may hold edits. Copy what you need.`] : [];
  }

  const found = [];
  if (hasFiles && awaitsRecovery(location)) {
    found.push(`The run was cut off, and may hold work that only \`${commandFor(location, 'run')}\` can recover.`);
  }
  if (hasFiles && isAgentsTreeParked(location)) return found;

  const isOnBranch = work.tip !== undefined && (await isAncestor(git, head, work.tip));
  // Whoever resets or rebases the branch has given up the commit that Ralph left the worktree at.
  const isGivenUp = work.tip !== undefined && head === state?.head?.commit;
  if (!isOnBranch && !isGivenUp && (await gatheredOf(git, run, head)) === 'no') {
    found.push(`The worktree has commits that no branch has. Keep them with \`git branch NAME ${short(head)}\`.`);
  }

  const { commit = head, leftOut = [] } = (await editsOf(inspection, run, work)) ?? {};
  if (commit !== head && (await gatheredOf(git, run, commit)) === 'no') {
    const paths = listedPaths(await changedPaths(git, head, commit));
    found.push(`${worktree} has uncommitted edits to ${paths}. \`${commandFor(location, 'run')}\` commits them.`);
  }
  const reported = (state?.uncommitted ?? [])
    .map(({ path }) => path)
    .filter((path) => existsSync(join(worktree, path)));
  const uncommitted = [...new Set([...leftOut, ...reported])];
  if (hasFiles && uncommitted.length > 0) {
    found.push(`No commit holds ${listedPaths(uncommitted)}. Copy what you need from ${worktree}.`);
  }
  return found;
}

async function inBundle(git: Git, run: StoredRun, tip: string | undefined): Promise<string[]> {
  const file = join(run.location.paths.context, BUNDLE);
  if (!existsSync(file)) return [];
  const [id] = /^\w+/.exec((await git.attempt(['bundle', 'list-heads', file])).stdout) ?? [];
  const commit = id && (await resolveCommit(git, id));
  if (commit && tip && (await isAncestor(git, commit, tip))) return [];
  if (commit && (await gatheredOf(git, run, commit)) !== 'no') return [];
  return [`${file} holds commits that were never pushed. Take them with \`git fetch\` from that file.`];
}

async function inPatches({ location, state }: StoredRun): Promise<string[]> {
  const { repository, paths } = location;
  const withheld = (state?.withheld ?? []).map(({ path, kind, patch }) => ({
    input: Buffer.from(patch),
    flags: kind === 'submodule' ? [`--directory=${path}`] : [],
    remark: `The change to ${path} is withheld as a patch. \`${commandFor(location, 'status --json')}\` shows it under "withheld".`,
  }));
  const skipped = pathsIn(paths.context, (name) => name.endsWith('.patch')).map((file) => ({
    input: readFileSync(file),
    flags: [],
    remark: `${file} holds the attempt at an item that was skipped. Take it with \`git apply\`.`,
  }));

  const found = [];
  for (const { input, flags, remark } of [...withheld, ...skipped]) {
    const isApplied = (await repository.git.attempt(['apply', '--check', '--reverse', ...flags], { input })).ok;
    if (!isApplied) found.push(remark);
  }
  return found;
}

/** The user's files that were in the way of `gather`, and worktrees that a run has replaced. */
function setAsideFiles({ location }: StoredRun): string[] {
  const { run, worktree } = location.paths;
  const folders = [
    ...pathsIn(run, (name) => name.startsWith(SET_ASIDE)),
    ...(ownsWorktree(location.paths) ? replacedWorktrees(worktree) : []),
  ];
  return folders.map((folder) => `${folder} holds files that Ralph set aside. Move or delete that folder.`);
}

function pathsIn(folder: string, isWanted: (name: string) => boolean): string[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.filter(isWanted).map((name) => join(folder, name));
}
