/** Merges into the user's own checkout. It succeeds, or leaves the branch and the files as they were. */
import { cpSync, lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { resolveSettings } from '../../../config/resolve.js';
import { UserError } from '../../../errors.js';
import { hasUnfinishedOperation } from '../../../git/checkout.js';
import { stage } from '../../../git/commit/index-changes.js';
import { openMerge } from '../../../git/conflicts.js';
import { entriesOf, type Git } from '../../../git/git.js';
import { fileAt } from '../../../git/objects/committed-files.js';
import { withoutUnconverted } from '../../../git/status.js';
import { decodeText } from '../../../text/decode.js';
import { asCommitted, withUsersEdits } from '../../runs/plan-merge.js';
import { commandFor, isFile, SET_ASIDE, type RunLocation } from '../../runs/run-location.js';

export interface MergeSource {
  commit: string;
  branch: string;
  planPath: string | undefined;
}

const VERBATIM = { recursive: true, verbatimSymlinks: true, preserveTimestamps: true };

/** Returns a notice for each untracked file that had to be moved aside. */
export async function mergeIntoCheckout(location: RunLocation, source: MergeSource): Promise<string[]> {
  const { git, root } = location.repository;
  if (hasUnfinishedOperation(location.repository) || openMerge(location.repository) !== undefined) {
    throw new UserError(
      'A merge, rebase, cherry-pick or revert is under way here. Finish or abort it, and gather again.',
    );
  }
  const incoming = entriesOf(
    await git.run(['diff', '--name-only', '--no-renames', '-z', `HEAD...${source.commit}`, '--']),
  );
  const plan = await editedPlan(location, source, incoming);
  const untracked = (await untrackedInTheWay(location, incoming)).filter((path) => path !== plan?.path);
  const moved = plan ? [...untracked, plan.path] : untracked;

  const backup = join(location.paths.run, `${SET_ASIDE}${Date.now()}`);
  for (const path of moved) cpSync(join(root, path), join(backup, path), VERBATIM);
  const staged = plan && (await git.run(['ls-files', '--stage', '-z', '--', plan.path]));
  try {
    for (const path of moved) rmSync(join(root, path), { recursive: true });
    if (plan) await git.attempt(['restore', '--source=HEAD', '--staged', '--worktree', '--', plan.path]);
    await merge(location, source);
  } catch (error) {
    for (const path of moved) cpSync(join(backup, path), join(root, path), VERBATIM);
    if (staged) await git.attempt(['update-index', '-z', '--index-info'], { input: staged });
    rmSync(backup, { recursive: true, force: true });
    throw error;
  }

  if (plan && plan.text !== (await fileAt(git, 'HEAD', plan.path))) writeFileSync(join(root, plan.path), plan.text);
  const differing = untracked.filter((path) => !isSameFile(join(backup, path), join(root, path)));
  if (differing.length === 0) rmSync(backup, { recursive: true, force: true });
  return differing.map((path) => `Your untracked ${path} was in the way, and is now ${join(backup, path)}`);
}

/** The user's uncommitted plan as it should be afterwards: Ralph's ticks, with any edits that the run has not seen. */
async function editedPlan(location: RunLocation, { commit, planPath: path }: MergeSource, incoming: string[]) {
  const { git, root } = location.repository;
  if (path === undefined || !incoming.includes(path) || !isFile(join(root, path))) return undefined;
  const users = await asCommitted(git, path, decodeText(readFileSync(join(root, path)), path));
  if (users === (await fileAt(git, 'HEAD', path))) return undefined;
  return { path, text: await withUsersEdits(location, path, commit, users) };
}

/** Ignored files count too: git would overwrite them without a warning. */
async function untrackedInTheWay({ repository: { git, root } }: RunLocation, incoming: string[]): Promise<string[]> {
  const tracked = entriesOf(await git.run(['ls-files', '-z']));
  const isTracked = (path: string) => tracked.some((each) => each === path || each.startsWith(`${path}/`));
  const obstacleTo = (path: string) => {
    const steps = path.split('/').map((_name, index, names) => names.slice(0, index + 1).join('/'));
    const statsOf = (step: string) => lstatSync(join(root, step), { throwIfNoEntry: false });
    const end = steps.find((step) => !statsOf(step)?.isDirectory()) ?? path;
    return statsOf(end) && !isTracked(end) ? end : [];
  };
  return [...new Set(incoming.flatMap(obstacleTo))];
}

async function merge(location: RunLocation, { commit, branch, planPath }: MergeSource): Promise<void> {
  const git = await withIdentity(location.repository.git);
  const args = ['merge', '--ff', '--no-edit', '--no-autostash', '-m', `Merge ${branch}`, commit];
  const merged = await withoutUnconverted(git, () => git.attempt(args));
  if (merged.ok) return;

  const conflicts = entriesOf(await git.run(['diff', '--name-only', '--diff-filter=U', '-z']));
  try {
    const onlyThePlan = planPath !== undefined && conflicts.join('\0') === planPath;
    const users = onlyThePlan ? await fileAt(git, 'HEAD', planPath) : undefined;
    if (onlyThePlan && users !== undefined) {
      writeFileSync(join(location.repository.root, planPath), await withUsersEdits(location, planPath, commit, users));
      await stage(location.repository, [planPath]);
      await git.run(['commit', '--quiet', '-m', `Merge ${branch}`]);
      return;
    }
  } finally {
    if (openMerge(location.repository) !== undefined) {
      await withoutUnconverted(git, () => git.run(['merge', '--abort']));
    }
  }

  const resolveIt = `Merge it yourself with \`git merge ${branch}\`, or commit and let \`${commandFor(location, 'run')}\` merge its base.`;
  throw new UserError(
    conflicts.length > 0
      ? `${branch} conflicts with your branch in ${conflicts.join(', ')}. Nothing was changed. ${resolveIt}`
      : `Nothing was changed, because git could not merge ${branch}:\n${merged.stderr.trim()}`,
  );
}

/** The merge commit is the user's, unless git does not know who they are. */
async function withIdentity(git: Git): Promise<Git> {
  if ((await git.attempt(['var', 'GIT_COMMITTER_IDENT'])).ok) return git;
  const { commit_author_name: name, commit_author_email: email } = resolveSettings();
  return git.with({ config: { 'user.name': name, 'user.email': email } });
}

function isSameFile(a: string, b: string): boolean {
  return isFile(a) && isFile(b) && readFileSync(a).equals(readFileSync(b));
}
