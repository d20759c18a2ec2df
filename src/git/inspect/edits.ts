/** A worktree's uncommitted edits, as a commit that exists only during an inspection. */
import { cpSync, existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { CheckoutRecord } from '../checkout-record.js';
import { stage } from '../commit/index-changes.js';
import { isUnreadable } from '../files/access.js';
import { revealEdits } from '../files/hidden-edits.js';
import { toolFolderOf, Untracked } from '../files/untracked.js';
import { entriesOf, type Git } from '../git.js';
import { fileAt } from '../objects/committed-files.js';
import type { Repository } from '../repository.js';
import { readStatus } from '../status.js';
import type { Inspection } from './inspection.js';

export interface Edits {
  /** The worktree's HEAD, or a commit on top of it if anything is edited. */
  commit: string;
  /** New files and folders that git cannot take: other repositories, and what Ralph may not read. */
  leftOut: string[];
}

interface EditedWorktree {
  /** Its `git` must come from the inspection's. */
  worktree: Repository;
  record: CheckoutRecord;
  /** A commit that no agent wrote. */
  base: string;
}

/** What `setup` made, and folders such as `node_modules`, are no edits. */
export async function readEdits(
  { scratchDir }: Inspection,
  { worktree, record, base }: EditedWorktree,
): Promise<Edits> {
  const { root, gitDir } = worktree;
  const [ownIndex, index] = [join(gitDir, 'index'), join(scratchDir, 'worktree-index')];
  // Git compares the index's time with each file's, to notice an edit that was made in the same instant.
  if (existsSync(ownIndex)) cpSync(ownIndex, index, { preserveTimestamps: true });
  const git = worktree.git.with({ env: { GIT_INDEX_FILE: index }, config: await filtersOff(worktree.git, base) });
  if (!existsSync(index)) await git.run(['read-tree', 'HEAD']);
  await revealEdits({ ...worktree, git });

  const status = await readStatus(git);
  const untracked = new Untracked(worktree, record, () => false);
  const isWork = (path: string) => !untracked.isForeign(path) && !toolFolderOf(path);
  const changed = status.changes.filter((each) => !each.isSubmodule).map((each) => each.path);
  const paths = [...changed, ...status.untracked.filter(isWork)];
  const leftOut = new Set(paths.filter((path) => path.endsWith('/') || isUnreadable(root, path)));
  const invalid = await stage(
    { git, root },
    paths.filter((path) => !leftOut.has(path)),
  );

  const tree = (await git.run(['write-tree'])).trim();
  const isEdited = tree !== (await git.run(['rev-parse', `${status.commit}^{tree}`])).trim();
  const commit = isEdited ? await git.run(['commit-tree', '-m', 'Edits', '-p', status.commit, tree]) : status.commit;
  return { commit: commit.trim(), leftOut: [...leftOut, ...invalid, ...status.unreadable.filter(isWork)] };
}

/**
 * Config that turns off every filter but those that the base uses, such as git-crypt's. The user's own `git status`
 * runs those too, and without them their files would look edited.
 */
async function filtersOff(git: Git, base: string): Promise<Record<string, string>> {
  const { stdout } = await git.attempt(['config', '-z', '--name-only', '--get-regexp', String.raw`^filter\..+\.`]);
  const configured = new Set(entriesOf(stdout).map((key) => key.slice('filter.'.length, key.lastIndexOf('.'))));
  if (configured.size === 0) return {};

  const paths = entriesOf(await git.run(['ls-tree', '-r', '-z', '--name-only', base]));
  for (const path of paths.filter((each) => posix.basename(each) === '.gitattributes')) {
    const attributes = (await fileAt(git, base, path)) ?? '';
    for (const name of attributes.match(/(?<=\sfilter=)\S+/g) ?? []) configured.delete(name);
  }
  return Object.fromEntries(
    [...configured].flatMap((name) => [
      [`filter.${name}.clean`, ''],
      [`filter.${name}.process`, ''],
      [`filter.${name}.required`, 'false'],
    ]),
  );
}
