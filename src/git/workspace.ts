/** The workspace port, on a real checkout. */
import { rmSync } from 'node:fs';
import type { Workspace } from '../loop/ports/workspace.js';
import type { Head } from '../loop/state.js';
import { openCheckoutRecord } from './checkout-record.js';
import { removeStaleLocks, type Checkout } from './checkout.js';
import { commit } from './commit/commit.js';
import { openDiffs } from './diff/diffs.js';
import { unlinkOrphanedSubmodules } from './files/submodules.js';
import { Untracked } from './files/untracked.js';
import { asAuthor, type Author } from './git.js';
import { exactTextAt, fileAt } from './objects/committed-files.js';
import { undo } from './patches.js';
import { push } from './push/push.js';
import { recordInitialState } from './recovery/crash-cleanup.js';
import { noteRunEnd, noteRunResumed } from './recovery/earlier-runs.js';
import { keepChangesAfterKill, keepPersonsWork, wasKilledInSetupOrGate } from './recovery/persons-work.js';
import { restoreCheckout } from './recovery/restore-checkout.js';
import { pathIn, type Repository } from './repository.js';
import { conflictsWithBase } from './sync/base-conflict.js';
import { sync } from './sync/sync.js';
import type { Branch } from './trees/agents-tree.js';
import { Trees, type TreesOptions } from './trees/trees.js';

export interface WorkspaceOptions extends Omit<Checkout, keyof Repository | 'record' | 'untracked'> {
  repository: Repository;
  author: Author;
  /** The checkout record's file. It lives as long as the checkout does, out of any child's reach. */
  recordFile: string;
  /** Commits that an earlier run could not push. */
  bundle: string | undefined;
  trees: TreesOptions;
  /** A person may work in the checkout between runs, as at a terminal. */
  isShared?: boolean;
  /** The commit whose `.gitattributes` decide how a change is shown, if agents wrote the branch's own base. */
  attributesFrom?: string;
  /** A folder that agents can read. */
  sharedDir: string;
}

export interface GitWorkspace extends Workspace {
  /** Leaves the agents' tree in the checkout. With `keepsTrees`, the others are left for someone else to remove. */
  close(keepsTrees?: boolean): Promise<void>;
}

export async function openWorkspace(options: WorkspaceOptions): Promise<GitWorkspace> {
  const checkout = checkoutOf(options);
  checkout.sanitiser.learn(checkout.record.refusedSecrets);
  const trees = new Trees(checkout, options.trees);
  const lastBranch = options.isShared ? checkout.record.branch : undefined;
  const wasKilled = wasKilledInSetupOrGate(checkout);
  if (lastBranch && wasKilled) await keepChangesAfterKill(checkout, lastBranch);
  // The tree that comes back after such a kill may be older than the branch, and would look like edits that undo it.
  let mayHoldPersonsWork = lastBranch !== undefined && !wasKilled;
  await trees.recover();
  if (checkout.record.isNew) await recordInitialState(checkout);
  else noteRunResumed(checkout);

  const { git, record } = checkout;
  let head: Head | undefined;
  let hasConflict = false;

  async function activate(): Promise<void> {
    // A child may have been killed inside git.
    removeStaleLocks(checkout, record.branch);
    await trees.agents.activate();
  }

  /** Runs `act` with the agents' tree in place, and remembers the head that it gives. */
  async function onBranch<Result extends object>(act: () => Promise<Result & { head?: Head }>): Promise<Result> {
    await activate();
    const result = await act();
    head = result.head ?? head;
    return result;
  }

  function current(): Branch {
    if (!head || !record.branch) throw new Error('The branch has not been checked out.');
    return { ...head, branch: record.branch, hasConflict };
  }

  const diffs = openDiffs(checkout, () => options.attributesFrom ?? current().mergeBase, options.sharedDir);
  return {
    diff: (ranges) => diffs.diff(ranges),
    patchFile: (ranges) => diffs.patchFile(ranges),
    prefix: checkout.prefix,
    read: (at, path) => fileAt(git, at, pathIn(checkout, path)),
    readExact: (at, path) => exactTextAt(git, at, pathIn(checkout, path)),
    conflictsWithBase: (branch) => conflictsWithBase(checkout, branch),
    provide: (wanted, setUp) => trees.provide(wanted, current(), setUp),

    async sync(wanted) {
      const before = head;
      if (mayHoldPersonsWork) {
        await activate();
        await keepPersonsWork(checkout, wanted);
      }
      mayHoldPersonsWork = false;
      const synced = await onBranch(() => sync(checkout, wanted, options.bundle));
      if (synced.head.tree !== before?.tree || synced.head.mergeBase !== before.mergeBase) trees.agents.expireSetup();
      hasConflict = synced.conflict !== undefined;
      return synced;
    },

    async commit(position, message, revision) {
      const committed = await onBranch(() => commit(checkout, position, message, revision));
      if (position.conflict) trees.agents.expireSetup();
      hasConflict = committed.conflict !== undefined;
      return committed;
    },

    async push(position, message) {
      // A post step may push what main committed, with no sync or commit of its own.
      head ??= position.head;
      const pushed = await onBranch(() => push(checkout, position, message));
      // A restored bundle may hold what was refused, and would be uploaded again with the next checkpoint.
      if (pushed.kind === 'folded' && options.bundle) rmSync(options.bundle, { force: true });
      return pushed;
    },

    async undo(ranges) {
      // Refused edits belong to the work that is given up.
      record.set({ takenOut: [] });
      await trees.agents.activate();
      trees.agents.expireSetup();
      return undo(checkout, ranges);
    },

    async discardEdits(except) {
      await restoreCheckout(checkout, current(), 'autofix', except);
      record.set({ lentTo: undefined });
    },

    async close(keepsTrees = false) {
      await trees.agents.activate();
      if (!keepsTrees) trees.discard();
      unlinkOrphanedSubmodules(checkout);
      noteRunEnd(checkout);
    },
  };
}

function checkoutOf(options: WorkspaceOptions): Checkout {
  const { repository, remote, sanitiser, log, scratchDir, isState, trailers, subjectStyle, signOff } = options;
  const record = openCheckoutRecord(options.recordFile);
  const untracked = new Untracked(repository, record, isState);
  const git = asAuthor(repository.git, options.author);
  return {
    ...repository,
    git,
    remote,
    record,
    untracked,
    sanitiser,
    log,
    scratchDir,
    isState,
    trailers,
    subjectStyle,
    signOff,
  };
}
