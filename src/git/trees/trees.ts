/** Keeps the agents' files and the gates' apart, and puts whichever are needed at the checkout's path. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { NewTree, Tree, TreeName } from '../../loop/ports/checks.js';
import type { ProvidedTree, Setup, WantedTree } from '../../loop/ports/workspace.js';
import { remove, tryRemove } from '../../process/files/remove.js';
import type { TreeHomes } from '../../process/launcher.js';
import type { Checkout } from '../checkout.js';
import { locate, statsOf } from '../files/access.js';
import { resolveCommit } from '../history.js';
import { createPrivateGit } from '../private-git/create.js';
import { AgentsTree, type Branch } from './agents-tree.js';
import { GateTree, type CheckedOut } from './gate-tree.js';
import { recordJobFiles, type JobFiles } from './job-files.js';
import { TreeSwapper } from './swap.js';

export interface TreesOptions {
  /** Out of every child's reach, and on the checkout's file system. */
  folder: string;
  homes: TreeHomes;
  /** Children then get a git directory of their own. */
  isSandboxed: boolean;
}

/** What every kind of tree is made from. */
interface TreeInputs {
  head: Branch;
  jobFiles: JobFiles;
  setUp: (tree: NewTree) => Promise<Setup>;
}

export class Trees {
  readonly agents: AgentsTree;
  private readonly swap: TreeSwapper;
  private readonly gates: Record<'head' | 'base', GateTree>;
  private jobFiles: JobFiles | undefined;
  /** The tree in which only the base has been set up, until its package caches are saved for the other trees. */
  private treeWithBaseCaches: TreeName | undefined;

  constructor(
    private readonly checkout: Checkout,
    private readonly options: TreesOptions,
  ) {
    const { folder, homes } = options;
    const swap = (this.swap = new TreeSwapper(checkout, folder));
    const gate = (name: 'head' | 'base') =>
      new GateTree({ name, checkout, swap, homes, indexFile: join(folder, `${name}.index`) });
    this.gates = { head: gate('head'), base: gate('base') };
    this.agents = new AgentsTree(checkout, swap, this.gitFolder('agents'));
  }

  /** Puts the agents' tree back after a kill. The branch is not moved, since a person may have committed to it. */
  async recover(): Promise<void> {
    const { git, record } = this.checkout;
    const { isNew, away: savedHead, lentTo: lastUse } = record;
    const tipOf = async (ref: string, known: string) =>
      ref === 'HEAD' ? known : ((await resolveCommit(git, ref)) ?? known);

    if (isNew) this.discard();
    if (savedHead) {
      const commit = await tipOf(savedHead.branch, savedHead.commit);
      record.set({ away: { branch: savedHead.branch, commit } });
    }
    if (lastUse) {
      const commit = await tipOf(`refs/heads/${lastUse.branch}`, lastUse.commit);
      record.set({ lentTo: { user: lastUse.user, branch: lastUse.branch, commit } });
    }
    await this.swap.recover();
  }

  async provide(wanted: WantedTree, head: Branch, setUp: TreeInputs['setUp']): Promise<ProvidedTree> {
    const inputs = { head, setUp, jobFiles: (this.jobFiles ??= await this.recordJob()) };
    if (wanted.for === 'checks' && wanted.on === 'base' && wanted.overlay.length === 0) {
      return this.forPlainBase(wanted.fresh ?? false, inputs);
    }

    if (this.treeWithBaseCaches) await this.options.homes.keepCaches(this.treeWithBaseCaches);
    this.treeWithBaseCaches = undefined;
    switch (wanted.for) {
      case 'worker':
      case 'autofix':
        return this.forAgents(wanted.for, inputs);
      case 'verdict':
        return this.forVerdict(inputs);
      case 'answer':
        return this.forAnswer(inputs);
      case 'checks':
        return this.forChecks(wanted.on, contentOf(head, wanted.on, wanted.overlay), wanted.fresh ?? false, inputs);
    }
  }

  /** Removes every tree that is not in place. */
  discard(): void {
    const { folder } = this.options;
    if (!tryRemove(folder)) {
      this.checkout.log.warn(`Could not remove ${folder}: it holds another user's files.`);
    }
  }

  private async forAgents(user: 'worker' | 'autofix', inputs: TreeInputs): Promise<ProvidedTree> {
    const setup = await this.agents.open(user, inputs.head, () => this.setUp('agents', inputs.head.commit, inputs));
    const tree = await this.treeWithGit('agents');
    return { tree, setup: setup ?? { failure: undefined, dropped: [] }, checksRun: new Set() };
  }

  private async forPlainBase(fresh: boolean, inputs: TreeInputs): Promise<ProvidedTree> {
    const { head, jobFiles } = inputs;
    const setUp = () => this.setUp('agents', head.commit, inputs);
    const shared = jobFiles.isComplete ? await this.agents.forPreflight(head, fresh, setUp) : undefined;
    const provided = shared ?? (await this.forChecks('base', contentOf(head, 'base'), fresh, inputs));
    this.treeWithBaseCaches = provided.tree.name;
    return provided;
  }

  private async forChecks(name: 'head' | 'base', content: CheckedOut, fresh: boolean, inputs: TreeInputs) {
    const reused = fresh ? undefined : await this.gates[name].reuse(content, 'checks');
    return reused ?? this.renew(name, content, inputs);
  }

  private async forVerdict(inputs: TreeInputs): Promise<ProvidedTree> {
    const content = contentOf(inputs.head, 'head');
    const provided = (await this.gates.head.reuse(content, 'verdict')) ?? (await this.renew('head', content, inputs));
    await this.gates.head.openForVerdict(content);
    // What the agent does to its git directory must reach no later gate.
    remove(this.gitFolder('verdict'));
    return { ...provided, tree: await this.treeWithGit('head', 'verdict') };
  }

  /** The answerer's tree is not marked as set up, so the next gate gets a new one. */
  private async forAnswer({ head, jobFiles }: TreeInputs): Promise<ProvidedTree> {
    await this.gates.head.renew(contentOf(head, 'head'), jobFiles);
    remove(this.gitFolder('head'));
    return { tree: await this.treeWithGit('head'), setup: { failure: undefined, dropped: [] }, checksRun: new Set() };
  }

  private async renew(name: 'head' | 'base', content: CheckedOut, inputs: TreeInputs): Promise<ProvidedTree> {
    const gate = this.gates[name];
    await gate.renew(content, inputs.jobFiles);
    remove(this.gitFolder(name));
    const provided = await this.setUp(name, content.commit, inputs);
    if (provided.setup.failure?.ending !== 'stopped') gate.provided = provided;
    return provided;
  }

  private async setUp(name: TreeName, commit: string, { jobFiles, setUp }: TreeInputs): Promise<ProvidedTree> {
    const tree = await this.treeWithGit(name);
    const leftByJob = (path: string) => statsOf(locate(jobFiles.folder, path)) !== undefined;
    const setup = await setUp({ ...tree, commit, jobCommit: this.checkout.record.jobCommit ?? commit, leftByJob });
    return { tree, setup, checksRun: new Set() };
  }

  private async treeWithGit(name: TreeName, user: TreeName | 'verdict' = name): Promise<Tree> {
    const { root, cwd } = this.checkout;
    const create = () =>
      createPrivateGit(this.checkout, this.gitFolder(user), user === name ? undefined : this.gitFolder(name));
    const privateGit = this.options.isSandboxed ? await create() : undefined;
    return { root, cwd, name, privateGit };
  }

  private gitFolder(name: TreeName | 'verdict'): string {
    return join(this.options.folder, `${name}.git`);
  }

  private async recordJob(): Promise<JobFiles> {
    const folder = join(this.options.folder, 'job');
    remove(folder);
    mkdirSync(folder, { recursive: true });
    return recordJobFiles(this.checkout, folder);
  }
}

function contentOf({ commit, mergeBase, branch }: Branch, on: 'head' | 'base', overlay: string[] = []): CheckedOut {
  if (on === 'head') return { commit, mergeBase, ref: `refs/heads/${branch}` };
  return { commit: mergeBase, ref: 'HEAD', overlay: overlay.length > 0 ? { commit, paths: overlay } : undefined };
}
