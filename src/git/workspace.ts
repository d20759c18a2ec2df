/** The workspace port, on a real checkout. */
import type { Tree } from '../loop/ports/checks.js';
import type { Diff, Workspace } from '../loop/ports/workspace.js';
import type { Head } from '../loop/state.js';
import { switchTo, type Checkout } from './checkout.js';
import { commit } from './commit.js';
import { diffOf, undo, withBaseAttributes } from './diff.js';
import type { Git } from './git.js';
import { openMemory } from './memory.js';
import { push } from './push.js';
import { fileAt, pathIn, type Repository } from './repository.js';
import { SpareTree } from './spare-tree.js';
import { readStatus } from './status.js';
import { sync } from './sync.js';
import { Untracked } from './untracked.js';

export interface WorkspaceOptions extends Omit<Checkout, keyof Repository | 'memory' | 'untracked'> {
  repository: Repository;
  author: { name: string; email: string };
  /** Lives as long as the checkout does, out of any child's reach. */
  memoryFile: string;
  /** Commits that an earlier run could not push. */
  bundle: string | undefined;
}

export interface GitWorkspace extends Workspace {
  close(): void;
}

export async function openWorkspace(options: WorkspaceOptions): Promise<GitWorkspace> {
  const checkout = await openCheckout(options);
  const { git, untracked, memory } = checkout;
  const tree: Tree = { root: checkout.root, cwd: checkout.cwd };
  const spare = new SpareTree(checkout);
  let head: Head | undefined;
  let reviewing: { mergeBase: string; git: Git } | undefined;
  let latestDiff: { key: string; diff: Diff } | undefined;

  function follow<Result extends object>(result: Result & { head?: Head }): Result {
    head = result.head ?? head;
    return result;
  }

  function current(): Head & { branch: string } {
    if (!head || !memory.branch) throw new Error('The branch has not been checked out.');
    return { ...head, branch: memory.branch };
  }

  return {
    tree,
    sync: async (wanted) => follow(await sync(checkout, wanted, options.bundle)),
    commit: async (...args) => follow(await commit(checkout, ...args)),
    push: async (position) => follow(await push(checkout, position)),
    undo: (ranges) => undo(checkout, ranges),
    read: (at, path) => fileAt(git, at, pathIn(checkout, path)),

    async diff(ranges) {
      const { mergeBase } = current();
      if (reviewing?.mergeBase !== mergeBase)
        reviewing = { mergeBase, git: await withBaseAttributes(checkout, mergeBase) };
      const key = JSON.stringify(ranges);
      if (latestDiff?.key === key) return latestDiff.diff;
      const { git: reviewer } = reviewing;
      // After a person's force push an item's own commits may be gone, and only the whole branch can be shown.
      const diff = await diffOf(reviewer, ranges).catch(() =>
        diffOf(reviewer, [{ from: mergeBase, to: current().commit }]),
      );
      latestDiff = { key, diff };
      return diff;
    },

    async lend({ commit: wanted, overlay }, use) {
      if (wanted !== current().commit || overlay.length > 0)
        return use(await spare.prepare(wanted, overlay, current().commit));
      untracked.setAside();
      return use(tree);
    },

    async tidy(after) {
      const { branch, commit: known } = current();
      let status = await readStatus(git);
      const edited = status.changes.some((each) => !each.isSubmodule && !checkout.isState(each.path));
      if (edited || status.commit !== known || status.branch !== branch) {
        // Files that were only staged must become untracked again, or the checkout would delete them.
        await git.run(['read-tree', '--reset', known]);
        await switchTo(checkout, branch, known);
        status = await readStatus(git);
      }
      if (after === 'setup') untracked.adopt(status, 'setup');
      else if (after === 'check') untracked.noteOutputs(status);
      else untracked.removeUnclaimed(status);
    },

    clearOutputs(which) {
      untracked.removeOutputs(which);
      if (which === 'all') untracked.bringBack();
      return Promise.resolve();
    },

    close() {
      untracked.removeOutputs('all');
      untracked.bringBack();
      spare.remove();
    },
  };
}

async function openCheckout({ repository, author, memoryFile, ...options }: WorkspaceOptions): Promise<Checkout> {
  const { name, email } = author;
  const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
  const git = repository.git.with({ env });
  const memory = openMemory(memoryFile);
  const untracked = new Untracked(repository, memory, options.isState);

  if (memory.isNew) {
    const status = await readStatus(git);
    untracked.adopt(status, 'start');
    const edited = status.changes.filter((each) => !each.isSubmodule).map((each) => each.path);
    if (edited.length > 0) {
      const fix = 'Make such changes in `setup` or in a check.';
      options.log.warn(
        `Discarding an earlier step's changes to tracked files (${edited.slice(0, 5).join(', ')}). ${fix}`,
      );
    }
  }
  return { ...options, ...repository, git, memory, untracked };
}
