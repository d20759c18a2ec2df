/**
 * Where a run's worktree is. Web servers, globs and their tests often refuse a path with a dot folder in it, such as
 * `~/.local`, so a new worktree goes elsewhere if need be. The run's folder then has a link to it.
 */
import { accessSync, constants, existsSync, rmdirSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { digest } from '../../loop/digest.js';
import { realPath } from '../../process/paths.js';

const WORKTREE = 'worktree';
const HOME_OF_WORKTREES = 'ralph-worktrees';

interface WorktreePaths {
  run: string;
  worktree: string;
  worktreeHomes: string[];
}

/** `parents` are the folders that may hold worktrees, the best first. `homes` are where other runs' may be. */
export function locateWorktree(run: string, parents: string[]): { worktree: string; homes: string[] } {
  const homes = parents.map((parent) => resolved(join(parent, HOME_OF_WORKTREES)));
  const inRun = resolved(join(run, WORKTREE));
  if (existsSync(inRun) || !hasDotFolder(inRun)) return { worktree: inRun, homes };

  const home = homes.find((each) => !hasDotFolder(each) && isWritable(dirname(each)));
  // The digest is of the whole path, so that runs under another XDG_STATE_HOME do not share a worktree.
  const project = `${basename(dirname(run)).replace(/^\.+|\w+$/g, '')}${digest(dirname(run)).slice(0, 8)}`;
  return { worktree: home ? join(home, project, basename(run), WORKTREE) : inRun, homes };
}

/** False if the link in the run's folder leads to a folder that Ralph did not make, such as the user's own checkout. */
export function ownsWorktree({ run, worktree, worktreeHomes }: WorktreePaths): boolean {
  if (worktree === join(resolved(run), WORKTREE)) return true;
  const home = dirname(dirname(dirname(worktree)));
  const isInAHome = worktreeHomes.includes(home) || basename(home) === HOME_OF_WORKTREES;
  return isInAHome && basename(worktree) === WORKTREE && basename(dirname(worktree)) === basename(run);
}

/** In a home of worktrees, removes the folders of the run and of the project, unless they still hold something. */
export function removeEmptyFoldersAbove({ worktree, worktreeHomes }: WorktreePaths): void {
  const ofRun = dirname(worktree);
  const ofProject = dirname(ofRun);
  if (!worktreeHomes.includes(dirname(ofProject))) return;
  try {
    rmdirSync(ofRun);
    rmdirSync(ofProject);
  } catch {
    // Another run's worktree is there, or a file that a check left and that cannot be removed.
  }
}

export function linkWorktree(run: string, worktree: string): void {
  const link = join(run, WORKTREE);
  if (existsSync(link)) return;
  rmSync(link, { force: true });
  symlinkSync(worktree, link, 'junction');
}

/** The real path, as far as the path exists. */
export function resolved(path: string): string {
  return realPath(path) ?? (dirname(path) === path ? path : join(resolved(dirname(path)), basename(path)));
}

function hasDotFolder(path: string): boolean {
  return path.split(sep).some((name) => name.startsWith('.'));
}

function isWritable(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
