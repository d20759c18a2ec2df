/**
 * Where a run's worktree is. Web servers, globs and their tests often refuse a path with a dot folder in it, such as
 * `~/.local`, so a new worktree goes elsewhere if need be. The run's folder then has a link to it.
 */
import { accessSync, constants, existsSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { digest } from '../../loop/digest.js';
import { realPath } from '../../process/paths.js';

const WORKTREE = 'worktree';
const HOME_OF_WORKTREES = 'ralph-worktrees';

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
