/** Decides what goes into a commit. */
import type { Checkout } from './checkout.js';
import { asInput, entriesOf } from './git.js';
import { restorePaths, stage, type Change, type Status } from './status.js';
import { toolFolderOf } from './untracked.js';

export interface Selection {
  wanted: string[];
  /** Staged by the worker, but not for committing. */
  unwanted: Change[];
}

/** `merging`: what is staged came from the other side of a merge, and stays as it is. */
export async function select(checkout: Checkout, status: Status, merging: boolean): Promise<Selection> {
  const candidates = [...status.changes.filter((each) => each.isNew).map((each) => each.path), ...status.untracked];
  const strays = await straysAmong(checkout, candidates, status.commit);
  const isWanted = ({ path, isNew, isSubmodule, unmerged }: Change) =>
    unmerged || !(isSubmodule || checkout.isState(path) || (isNew && strays.has(path)));
  return {
    wanted: [
      ...status.changes.filter(isWanted).map((each) => each.path),
      ...status.untracked.filter((path) => !strays.has(path)),
    ],
    unwanted: status.changes.filter((each) => !isWanted(each) && !(merging && !strays.has(each.path))),
  };
}

/** The new paths that are not the worker's to commit. */
export async function straysAmong(checkout: Checkout, paths: string[], commit: string): Promise<Set<string>> {
  const folders = [...new Set(paths.flatMap((path) => toolFolderOf(path)?.slice(0, -1) ?? []))].slice(0, 500);
  const listing =
    folders.length > 0 ? await checkout.git.run(['ls-tree', '-z', '--name-only', commit, '--', ...folders]) : '';
  const tracked = new Set(entriesOf(listing).map((folder) => `${folder}/`));
  const isStray = (path: string, folder = toolFolderOf(path)) =>
    path.endsWith('/') || checkout.untracked.isForeign(path) || (folder !== undefined && !tracked.has(folder));
  return new Set(paths.filter((path) => isStray(path)));
}

export async function stageSelection({ git }: Checkout, { wanted, unwanted }: Selection): Promise<void> {
  const pathsOf = (isNew: boolean) => unwanted.filter((each) => each.isNew === isNew).map((each) => each.path);
  const added = pathsOf(true);
  if (added.length > 0) await git.run(['update-index', '--force-remove', '-z', '--stdin'], asInput(added));
  await restorePaths(git, 'HEAD', pathsOf(false), ['--staged']);
  await stage(git, wanted);
}
