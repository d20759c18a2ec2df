/** The tree that agents work in: the checkout as the job left it, and all that they have done there since. */
import type { ProvidedTree } from '../../loop/ports/workspace.js';
import type { Head } from '../../loop/state.js';
import type { Checkout } from '../checkout.js';
import { showChangedFiles } from '../files/sparse.js';
import { noteSubmoduleOutputs } from '../files/submodules.js';
import { importPrivateGit, markImported } from '../private-git/import.js';
import { giveBackRefusedFiles } from '../push/refused-push.js';
import { restoreCheckout } from '../recovery/restore-checkout.js';
import { markStashesSeen } from '../recovery/stashes.js';
import { readStatus } from '../status.js';
import type { TreeSwapper } from './swap.js';

/** `hasConflict`: files hold conflict markers, which may have been committed. */
export type Branch = Head & { branch: string; hasConflict: boolean };

type SetUp = () => Promise<ProvidedTree>;

export class AgentsTree {
  /** Set once the tree has been set up for the current head. */
  private provided: ProvidedTree | undefined;
  /** No child has run in the tree, in this run or an earlier one. */
  private isUntouched: boolean;
  /** The base's commit, for as long as only that base's preflight has used the tree. */
  private preflightOf: string | undefined;

  constructor(
    private readonly checkout: Checkout,
    private readonly swap: TreeSwapper,
    private readonly privateGitFolder: string,
  ) {
    this.isUntouched = checkout.record.isNew;
  }

  /** Puts the tree at the checkout's path, and undoes what any child but the worker changed in it. */
  async activate(): Promise<void> {
    const { checkout } = this;
    await this.swap.show('agents');
    const lastUse = checkout.record.lentTo;
    if (!lastUse) return;

    if (lastUse.user === 'worker') await importPrivateGit(checkout, this.privateGitFolder);
    else await restoreCheckout(checkout, lastUse, lastUse.user);
    markImported(this.privateGitFolder);
    checkout.record.set({ lentTo: undefined });
  }

  /** The head has moved by more than the worker's own edits, so its setup is due again. */
  expireSetup(): void {
    this.provided = this.preflightOf = undefined;
  }

  /** Until an agent has run, this tree is the plain base, so the preflight uses it. Afterwards undefined. */
  async forPreflight(head: Branch, fresh: boolean, setUp: SetUp): Promise<ProvidedTree | undefined> {
    if (this.isUntouched && head.commit === head.mergeBase && !head.hasConflict) {
      this.provided = await this.setUp(head, setUp);
      this.preflightOf = head.commit;
    } else if (fresh) {
      this.preflightOf = undefined;
    }
    if (this.preflightOf !== head.mergeBase) return undefined;

    await this.swap.show('agents');
    this.recordUser('check', head);
    return this.provided;
  }

  /** Prepares the tree for the worker or an autofix, and gives the result of its setup, if it has had one. */
  async open(user: 'worker' | 'autofix', head: Branch, setUp: SetUp): Promise<ProvidedTree['setup'] | undefined> {
    const { checkout } = this;
    let { provided } = this;
    // Setup cannot be expected to work on conflict markers, and restoring the files afterwards would undo the merge.
    if (!provided && !head.hasConflict) provided = await this.setUp(head, setUp);
    if (provided?.setup.failure?.ending !== 'stopped') this.provided = provided;
    await this.activate();
    this.isUntouched = false;
    this.preflightOf = undefined;

    if (!head.hasConflict) await showChangedFiles(checkout, head.mergeBase);
    if (user === 'worker' && !head.hasConflict) await giveBackRefusedFiles(checkout);
    await markStashesSeen(checkout);
    await noteSubmoduleOutputs(checkout);
    this.recordUser(user, head);
    return provided?.setup;
  }

  private async setUp(head: Branch, setUp: SetUp): Promise<ProvidedTree> {
    const { checkout } = this;
    await this.activate();
    this.isUntouched = false;
    this.recordUser('setup', head);
    const provided = await setUp();
    checkout.untracked.noteOutputs(await readStatus(checkout.git));
    return provided;
  }

  /** The tree's user is noted on disk, so that after a kill the next process knows who made the changes. */
  private recordUser(user: 'setup' | 'check' | 'autofix' | 'worker', { branch, commit }: Branch): void {
    this.checkout.record.set({ lentTo: { user, branch, commit } });
  }
}
