/** A tree for the gates: one commit, and the job's uncommitted files. Nothing in it was left by an agent. */
import { copyFileSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ProvidedTree } from '../../loop/ports/workspace.js';
import { originalAt, reset, type Stamp } from '../../process/files/copy.js';
import { listingOf, undoAdditions, type Listing } from '../../process/files/listing.js';
import type { TreeHomes } from '../../process/launcher.js';
import { pointHead, type Checkout } from '../checkout.js';
import { showChangedFiles } from '../files/sparse.js';
import { readStatus } from '../status.js';
import type { JobFiles } from './job-files.js';
import { GIT_ENTRY, type TreeSwapper } from './swap.js';
import { writeCommit, type Content } from './write-commit.js';

export interface GateTreeOptions {
  name: 'head' | 'base';
  checkout: Checkout;
  swap: TreeSwapper;
  homes: TreeHomes;
  /** Keeps the tree's index while it is not in place. */
  indexFile: string;
}

/** `ref` is the branch to be on, or `HEAD` for none. */
export type CheckedOut = Content & { ref: string };

const CLOCK_TICK_MS = 10;

export class GateTree {
  /** Set by whoever has set the tree up. */
  provided: ProvidedTree | undefined;
  private contentKey: string | undefined;
  private asCopied: Stamp | undefined;
  private beforeJudging: { files: Listing; home: Listing; at: number } | undefined;
  /** Tracked files that setup or a check changed have been put back, so later checks would lack those changes. */
  private wasRestored = false;

  constructor(private readonly options: GateTreeOptions) {}

  /** Puts the tree in place as it is, if it holds this content and is still fit for the purpose. */
  async reuse(content: CheckedOut, purpose: 'checks' | 'verdict'): Promise<ProvidedTree | undefined> {
    const { name, checkout, swap, indexFile } = this.options;
    if (!this.provided || this.contentKey !== JSON.stringify(content)) return undefined;
    if (purpose === 'checks' && this.wasRestored) return undefined;

    const wasInPlace = swap.inPlace === name;
    await swap.show(name);
    if (wasInPlace && !this.beforeJudging) return this.provided;

    await pointHead(checkout, content.commit, content.ref);
    copyFileSync(indexFile, join(checkout.gitDir, 'index'));
    const isIntact = this.undoJudgesChanges();
    if (purpose === 'checks') this.beforeJudging = undefined;
    return isIntact ? this.provided : undefined;
  }

  async renew(content: CheckedOut, jobFiles: JobFiles): Promise<void> {
    const { name, checkout, swap, homes, indexFile } = this.options;
    this.provided = this.beforeJudging = undefined;
    this.wasRestored = false;

    await swap.show(name, async () => {
      mkdirSync(swap.parked(name), { recursive: true });
      this.asCopied = await reset(originalAt(jobFiles.folder), swap.parked(name), this.asCopied);
    });
    await pointHead(checkout, content.commit, content.ref);
    await writeCommit(checkout, content, jobFiles);
    copyFileSync(join(checkout.gitDir, 'index'), indexFile);
    await homes.renew(name);
    this.contentKey = JSON.stringify(content);
  }

  /** Restores tracked files that setup or a check changed, and lists the tree, so that a judge's work can be undone. */
  async openForVerdict({ commit, mergeBase }: Content): Promise<void> {
    if (this.beforeJudging) return;
    const { name, checkout, homes } = this.options;
    const { changes } = await readStatus(checkout.git);
    this.wasRestored ||= changes.some((each) => !each.isSubmodule);
    if (this.wasRestored) await checkout.git.run(['read-tree', '--reset', '-u', commit]);
    if (this.wasRestored && mergeBase) await showChangedFiles(checkout, mergeBase);
    const clock = `${this.options.indexFile}.clock`;
    writeFileSync(clock, name);
    const at = statSync(clock).ctimeMs;
    // File times advance in ticks. Waiting one makes any change by the agent newer than `at`.
    await sleep(CLOCK_TICK_MS);
    this.beforeJudging = {
      at,
      files: listingOf(checkout.root, GIT_ENTRY),
      home: listingOf(homes.folderOf(name)),
    };
  }

  /** False if the reviewer or the security gate has changed more than can be undone. */
  private undoJudgesChanges(): boolean {
    const { name, checkout, homes } = this.options;
    if (!this.beforeJudging) return true;
    const { files, home, at } = this.beforeJudging;
    return undoAdditions(checkout.root, files, at, GIT_ENTRY) && undoAdditions(homes.folderOf(name), home, at);
  }
}
