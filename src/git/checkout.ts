/** What the workspace's operations share. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Log } from '../loop/ports/log.js';
import type { Head } from '../loop/state.js';
import type { Sanitiser } from '../report/sanitiser.js';
import { readInside } from './files.js';
import type { Git } from './git.js';
import type { Memory } from './memory.js';
import type { Remote } from './remote.js';
import type { Repository } from './repository.js';
import type { Untracked } from './untracked.js';

export interface Checkout extends Repository {
  remote: Remote;
  memory: Memory;
  untracked: Untracked;
  sanitiser: Sanitiser;
  log: Log;
  /** A private folder for this run. */
  scratchDir: string;
  /** Whether a path is one of Ralph's own files, which are never committed. */
  isState(path: string): boolean;
  trailers(): Record<string, string | undefined>;
}

const UNFINISHED_OPERATIONS = ['rebase-merge', 'rebase-apply', 'sequencer', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'];
const CONFLICT_MARKERS = /^<{7} [^]*?^={7}\r?$[^]*?^>{7} /m;

export function unfinishedOperations({ gitDir }: Repository): string[] {
  return UNFINISHED_OPERATIONS.map((name) => join(gitDir, name));
}

/** No git is running when Ralph looks, so any lock was left by one that was killed. */
export function removeStaleLocks({ gitDir, commonDir }: Repository, branch: string): void {
  const locked = [join(gitDir, 'index'), join(gitDir, 'HEAD'), join(commonDir, 'refs', 'heads', branch)];
  for (const path of locked) rmSync(`${path}.lock`, { force: true });
}

/** Discards every change to tracked files. */
export async function switchTo(checkout: Repository, branch: string, commit: string): Promise<void> {
  for (const path of unfinishedOperations(checkout)) rmSync(path, { recursive: true, force: true });
  await checkout.git.run(['checkout', '--quiet', '--force', '--no-track', '-B', branch, commit, '--']);
}

export async function headAt(git: Git, commit: string, mergeBase: string): Promise<Head> {
  const ids = await git.run(['rev-parse', commit, `${commit}^{tree}`, `${mergeBase}^{tree}`]);
  const [id = '', tree = '', baseTree = ''] = ids.split('\n');
  return { commit: id, tree, mergeBase, baseTree };
}

export function withMarkers({ root }: Repository, paths: string[]): string[] {
  return paths.filter((path) => CONFLICT_MARKERS.test(readInside(root, path) ?? ''));
}
