/** `ralph remove`: deletes what a run keeps, and nothing of the user's. */
import { dirname } from 'node:path';
import { messageOf, UserError } from '../../errors.js';
import { resolveCommit } from '../../git/history.js';
import { inspect } from '../../git/inspect/inspection.js';
import { listWorktrees } from '../../git/worktrees.js';
import { isInside, realPath } from '../../process/paths.js';
import { promptLock } from '../../store/prompt-lock.js';
import { short } from '../../text/figures.js';
import { gatheredOf, workOutsideBranch } from '../runs/gathered.js';
import { lockRun } from '../runs/lock.js';
import { commandFor, type Target } from '../runs/run-location.js';
import { chooseRun, storedRuns, type StoredRun } from '../runs/stored-run.js';
import { workOf } from '../runs/work.js';
import { ownsWorktree } from '../runs/worktree-location.js';
import { deleteRunFiles } from '../runs/worktree.js';
import { print, Terminal } from '../screen/terminal.js';

export async function remove(target: Target, name: string | undefined, { force }: { force?: boolean }): Promise<void> {
  if ((name ?? target.name ?? target.issue) === undefined) {
    throw new UserError('Name the run to remove, as in `ralph remove default`. `ralph list` shows the names.');
  }
  const run = await chooseRun(target, name);
  const { location, record } = run;
  assertNotInUse(run);

  const release = await lockRun(location);
  try {
    const whyBranchStays = await reasonToKeepBranch(run);
    if (!force) await assertNothingIsLost(run, whyBranchStays !== undefined);
    // A run that was killed has left the user's request file read-only.
    if (record.prompt) promptLock([record.prompt], new Terminal(location.env).log).restore();
    await deleteRunFiles(location);
    print(`Removed the run ${location.name}.`);
    print(...(await removeBranch(run, whyBranchStays)), ...(await sideBranchRemarks(run)));
  } finally {
    release();
  }
}

function assertNotInUse({ location, isLive }: StoredRun): void {
  const { name, paths, repository } = location;
  if (isLive) {
    throw new UserError(
      `The run ${name} is live. End it with \`${commandFor(location, 'stop')}\`, and remove it then.`,
    );
  }
  const folders = [
    realPath(paths.run) ?? paths.run,
    ...(ownsWorktree(location.paths) ? [dirname(paths.worktree)] : []),
  ];
  if (folders.some((folder) => isInside(repository.root, folder))) {
    throw new UserError(`${repository.root} is among the files of the run ${name}. Remove it from your own checkout.`);
  }
}

async function reasonToKeepBranch({ location, branch, record }: StoredRun): Promise<string | undefined> {
  if (branch === undefined) return undefined;
  if (branch === record.adoptedBranch || branch === record.base) return 'it was there before the run';

  const isOwn = (folder: string) => folder === location.paths.worktree && ownsWorktree(location.paths);
  const worktrees = await listWorktrees(location.repository.git);
  const checkout = worktrees.find((each) => each.branch === branch && !isOwn(each.folder));
  if (checkout) return `it is checked out in ${checkout.folder}`;

  const others = storedRuns(location).filter((other) => other.location.name !== location.name);
  const user = others.find((other) => other.record.base === branch || other.branch === branch);
  return user && `the run ${user.location.name} builds on it`;
}

async function assertNothingIsLost(run: StoredRun, keepsBranch: boolean): Promise<void> {
  const { location } = run;
  const losses = await lossesOf(run, keepsBranch).catch((error: unknown) => [
    `Ralph could not tell what the run holds: ${messageOf(error)}`,
  ]);
  if (losses.length === 0) return;
  throw new UserError(
    [
      `The run ${location.name} was not removed, because work could be lost:`,
      ...losses.map((loss) => `- ${loss}`),
      `To remove it anyway: ralph remove ${location.name} --force`,
    ].join('\n'),
  );
}

function lossesOf(run: StoredRun, keepsBranch: boolean): Promise<string[]> {
  const { location, branch = '', damage } = run;
  return inspect(location.repository, async (inspection) => {
    const work = await workOf(inspection, run);
    const losesCommits = work?.tip && !keepsBranch && (await gatheredOf(inspection.git, run, work.tip)) === 'no';
    const fix = `See them with \`${commandFor(location, 'diff')}\`, and take them with \`${commandFor(location, 'gather --all')}\`.`;
    return [
      ...damage,
      ...(losesCommits ? [`${branch} has commits that are not gathered. ${fix}`] : []),
      ...(await workOutsideBranch(inspection, run, work)),
    ];
  });
}

/** Gives what the user is told. The commit's id is the way back from a mistaken --force. */
async function removeBranch({ location, branch }: StoredRun, whyItStays: string | undefined): Promise<string[]> {
  const { git } = location.repository;
  const tip = branch && (await resolveCommit(git, `refs/heads/${branch}`));
  if (!branch || !tip) return [];
  if (whyItStays) return [`Kept the branch ${branch}, since ${whyItStays}.`];
  // Unlike update-ref, this refuses a branch that is being rebased or bisected.
  const { ok, stderr } = await git.attempt(['branch', '--delete', '--force', '--', branch]);
  return [
    ok ? `Deleted the branch ${branch}, which was at ${short(tip)}.` : `Kept the branch ${branch}: ${stderr.trim()}`,
  ];
}

async function sideBranchRemarks({ location, branch }: StoredRun): Promise<string[]> {
  if (branch === undefined) return [];
  const args = ['for-each-ref', '--format=%(refname:lstrip=2)', `refs/heads/${branch}-kept-*`];
  const names = (await location.repository.git.run(args)).split('\n').filter(Boolean);
  return names.map((name) => `Kept the branch ${name}, since it holds edits that may be yours.`);
}
