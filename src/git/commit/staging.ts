/** Decides what goes into a commit. */
import type { Checkout } from '../checkout.js';
import { isUnreadable } from '../files/access.js';
import { filesThatDoNotFit } from '../files/disk-space.js';
import { noLongerEncrypted } from '../files/git-crypt.js';
import { changesAttributes, uneditedAmong, type StoredFile } from '../files/line-endings.js';
import { isFixture, toolFolderOf } from '../files/untracked.js';
import { entriesOf } from '../git.js';
import type { StatusEntry, GitStatus } from '../status.js';
import { restorePaths, stage, unstage } from './index-changes.js';

export interface Selection {
  /** To be committed as they are on disk. */
  wanted: string[];
  /** To be committed as they are staged: a file that is no longer to be tracked, or a submodule's new place. */
  staged: string[];
  /** Changes that must not be committed, and are taken out of the index. */
  unwanted: StatusEntry[];
  /** Wanted files that are staged as they are on disk, as a merge leaves them. Staging again would convert them. */
  unconverted: StoredFile[];
  /** Left out: files that git-crypt would no longer encrypt, and files and folders that Ralph may not read. */
  exposed: string[];
  unreadable: string[];
  /** Left out, since the disk has no room for git's copy. */
  tooLarge: string[];
  /** Left out too: a test's own `node_modules`, which unlike any other was probably meant to be committed. */
  fixtures: string[];
}

export async function selectChanges(checkout: Checkout, status: GitStatus): Promise<Selection> {
  const candidates = [...status.changes.filter((each) => each.isNew).map((each) => each.path), ...status.untracked];
  const excluded = await excludedAmong(checkout, candidates, status.commit);
  const exposed = await noLongerEncrypted(checkout, status.changes);
  const edited = [...status.changes.map((each) => each.path), ...status.untracked].filter(
    (path) => !excluded.has(path),
  );
  const unreadable = new Set(edited.filter((path) => isUnreadable(checkout.root, path)));
  const added = new Set(candidates);
  const editedTracked = edited.filter((path) => !added.has(path));
  const editedNew = edited.filter((path) => added.has(path));
  const tooLarge = new Set(filesThatDoNotFit(checkout, editedTracked, editedNew));
  const isLeftOut = (path: string) => exposed.has(path) || unreadable.has(path) || tooLarge.has(path);
  const toolFolders = [...excluded].flatMap((path) => toolFolderOf(path) ?? []);
  const selection: Selection = {
    wanted: status.untracked.filter((path) => !excluded.has(path) && !isLeftOut(path)),
    staged: [],
    unwanted: [],
    unconverted: status.unconverted,
    exposed: [...exposed],
    tooLarge: [...tooLarge],
    unreadable: [...unreadable, ...status.unreadable.filter((path) => !checkout.untracked.isForeign(path))],
    fixtures: [...new Set(toolFolders)].filter((folder) => isFixture(folder) && folder.endsWith('node_modules/')),
  };
  const converted = await onlyConverted(checkout, status);
  for (const change of status.changes) {
    const { path, isNew, isRemoved, isSubmodule } = change;
    if (checkout.isState(path) || (isNew && excluded.has(path))) selection.unwanted.push(change);
    else if (converted.has(path) || isLeftOut(path)) selection.unwanted.push(change);
    else if (isRemoved || isMovedSubmodule(checkout, change)) selection.staged.push(path);
    else if (isSubmodule) selection.unwanted.push(change);
    else selection.wanted.push(path);
  }
  return selection;
}

/** The files that nobody edited, and that a `git add` has staged with other line endings. */
async function onlyConverted({ git }: Checkout, { changes, untracked }: GitStatus): Promise<Set<string>> {
  if (changesAttributes([...changes.map(({ path }) => path), ...untracked])) return new Set();
  const staged = changes.filter((each) => each.isStaged && !each.unstaged);
  return uneditedAmong(
    git,
    staged.flatMap(({ path, headBlob: blob }) => (blob ? { path, blob } : [])),
  );
}

/** A new gitlink is kept only at a commit that the branch already records. Any other may exist only here. */
export function isMovedSubmodule({ record }: Checkout, { isNew, isSubmodule, object }: StatusEntry): boolean {
  return isNew && isSubmodule && record.submodules.some((each) => each.commit === object);
}

/** The new paths that are never committed: nested repositories, foreign files and untracked tool folders. */
export async function excludedAmong(checkout: Checkout, paths: string[], commit: string): Promise<Set<string>> {
  // Every folder is listed, since a name that is not UTF-8 cannot be passed as an argument.
  const args = ['ls-tree', '-r', '-d', '-z', '--name-only', commit];
  const listing = paths.some(toolFolderOf) ? await checkout.git.run(args) : '';
  const tracked = new Set(entriesOf(listing).map((folder) => `${folder}/`));

  function isExcluded(path: string): boolean {
    const folder = toolFolderOf(path);
    const isRepository = path.endsWith('/');
    return isRepository || checkout.untracked.isForeign(path) || (folder !== undefined && !tracked.has(folder));
  }
  return new Set(paths.filter(isExcluded));
}

/**
 * Stages the selection, and gives the paths that git does not allow. In a merge, what the other side did to an
 * unwanted path is kept, since the worker did not do it.
 */
export async function stageSelection(checkout: Checkout, selection: Selection, merging?: string) {
  const { wanted, unwanted, unconverted } = selection;
  const { git } = checkout;
  const args = ['diff', '--name-only', '-z', '--no-renames', '--ignore-submodules=none', `HEAD...${merging ?? ''}`];
  const theirs = new Set(merging && unwanted.length > 0 ? entriesOf(await git.run([...args, '--'])) : []);
  const pathsOf = (isPicked: (change: StatusEntry) => boolean) => unwanted.filter(isPicked).map((each) => each.path);

  const added = pathsOf((each) => each.isNew && !theirs.has(each.path));
  const changed = pathsOf((each) => !each.isNew && !theirs.has(each.path) && each.isStaged);
  const merged = pathsOf((each) => theirs.has(each.path) && (each.object !== undefined || each.unmerged));
  await unstage(git, added);
  await restorePaths(git, 'HEAD', changed, ['--staged']);
  if (merging) await restorePaths(git, merging, merged, ['--staged']);
  // The unconverted files are compared again, since a secret may have been masked in one of them by now.
  const asStaged = await uneditedAmong(git, unconverted);
  return stage(
    checkout,
    wanted.filter((path) => !asStaged.has(path)),
  );
}
