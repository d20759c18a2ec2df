/**
 * Lets several whole trees take turns at the checkout's path, by renaming what is at the top of each. The one path
 * keeps virtual environments, editable installs and build caches working. Only `.git` stays, and Ralph's own git
 * commands need the agents' tree.
 */
import { copyFileSync, existsSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { TreeName } from '../../loop/ports/checks.js';
import { moveContents } from '../../process/files/move.js';
import { listedPaths } from '../../process/files/names.js';
import { tryRemove } from '../../process/files/remove.js';
import { pointHead, type Checkout } from '../checkout.js';
import { currentHead } from '../history.js';
import type { Repository } from '../repository.js';

export const GIT_ENTRY = ['.git'];

/** Trees move by renaming, so if `wanted` is on another file system, they are kept in the git directory. */
export function folderForTrees({ root, gitDir }: Repository, wanted: string): string {
  mkdirSync(wanted, { recursive: true, mode: 0o700 });
  const isBesideRoot = (folder: string) => statSync(folder).dev === statSync(root).dev;
  return isBesideRoot(wanted) || !isBesideRoot(gitDir) ? wanted : join(gitDir, 'ralph-trees');
}

export class TreeSwapper {
  inPlace: TreeName = 'agents';
  private readonly stuck = new Set<string>();

  constructor(
    private readonly checkout: Checkout,
    private readonly folder: string,
  ) {}

  /** Where a tree's files are while another is in place. */
  parked(name: TreeName): string {
    return join(this.folder, name, 'files');
  }

  /** Puts the agents' tree back after a kill with a gate's tree in place, or between two renames. */
  async recover(): Promise<void> {
    if (this.checkout.record.away) this.inPlace = 'head';
    else if (existsSync(this.parked('agents'))) await this.moveIn('agents');
    await this.show('agents');
  }

  /** `whileParked` can work on a gate's tree before it is moved in. */
  async show(name: TreeName, whileParked?: () => Promise<void>): Promise<void> {
    if (name === this.inPlace && !whileParked) return;
    const { record } = this.checkout;

    const headAndIndex = record.away ?? (await this.saveGitState());
    await this.moveOut(this.inPlace);
    if (name === 'agents') await this.restoreGitState(headAndIndex);
    // Between the two moves the checkout is empty, so the record is right whenever a kill comes.
    record.set({ away: name === 'agents' ? undefined : headAndIndex });
    this.inPlace = name;
    await whileParked?.();
    await this.moveIn(name);
  }

  private async moveOut(name: TreeName): Promise<void> {
    const { root, untracked, log } = this.checkout;
    const stuck = await moveContents(root, this.parked(name), GIT_ENTRY);
    const paths = stuck.map((path) => relative(root, path)).filter((path) => !this.stuck.has(path));
    if (paths.length === 0) return;
    for (const path of paths) this.stuck.add(path);
    if (name !== 'agents') untracked.noteOutputs({ untracked: paths.map((path) => `${path}/`), ignored: [] });
    log.warn(`Ralph may not move these, so agents and checks share them: ${listedPaths(paths)}`);
  }

  private async moveIn(name: TreeName): Promise<void> {
    const parked = this.parked(name);
    mkdirSync(this.parked(name), { recursive: true });
    // Anything that cannot be moved in is only a copy of a file that never left, so it is dropped.
    await moveContents(parked, this.checkout.root);
    tryRemove(parked);
  }

  private get savedIndex(): string {
    return join(this.folder, 'agents', 'index');
  }

  private async saveGitState(): Promise<{ branch: string; commit: string }> {
    const { git, gitDir } = this.checkout;
    mkdirSync(join(this.folder, 'agents'), { recursive: true });
    copyFileSync(join(gitDir, 'index'), this.savedIndex);
    return currentHead(git);
  }

  /** With no sandbox, a check or a reviewer can commit, switch branches or stop in the middle of either. */
  private async restoreGitState(saved: { branch: string; commit: string }): Promise<void> {
    const { gitDir } = this.checkout;
    await pointHead(this.checkout, saved.commit, saved.branch);
    rmSync(join(gitDir, 'index'), { force: true });
    copyFileSync(this.savedIndex, join(gitDir, 'index'));
  }
}
