/** Whose each untracked file is. Only the worker's are committed, and a check sees none that the commit lacks. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import {
  foldersAbove,
  listInside,
  locate,
  moveBetween,
  removeInside,
  removeWithFolders,
  stampOf,
  statsOf,
} from './files.js';
import type { Memory } from './memory.js';
import type { Repository } from './repository.js';
import type { Status } from './status.js';

/** Nobody means to commit these, even where a project has forgotten to ignore them. */
const TOOL_FOLDER = /^(.*?\/)??(node_modules|__pycache__|\.venv|\.(pytest|mypy|ruff)_cache|\.gradle|\.tox)\//s;
/** Dear to make again, so they stay in place when they are ignored. */
const CACHE = /(^|\/)(target|venv|vendor|\.cache|\.yarn|\.pnp\.[^/]*|[^/]*\.egg-info)(\/|$)/;
/** A folder of setup's with more entries than this is not looked into after every step. */
const MAX_LISTED_ENTRIES = 1000;
const UNWATCHED = '';

export const toolFolderOf = (path: string) => TOOL_FOLDER.exec(path)?.[0];

export class Untracked {
  private readonly root: string;
  private readonly shelf: string;
  private readonly foreign: Map<string, string>;
  /** What each check has left, the latest last. */
  private outputs: string[][] = [];
  /** The worker's files that no commit holds: those in place, those on the shelf, and caches, which stay in place. */
  private uncommitted: string[] = [];
  private aside: string[] = [];
  /** When setup or the worker last ended. A folder that is newer was made by a check. */
  private settledAt = Date.now();
  private caches: string[] = [];

  constructor(
    { root, gitDir }: Repository,
    private readonly memory: Memory,
    private readonly isState: (path: string) => boolean,
  ) {
    this.root = root;
    this.shelf = join(gitDir, 'ralph-aside');
    this.foreign = new Map(memory.foreign);
  }

  /** Whatever is there before Ralph starts belongs to an earlier step. */
  noteStart(status: Status): void {
    rmSync(this.shelf, { recursive: true, force: true });
    const { files, caches } = this.unclaimed(status);
    const watched = new Set(status.untracked);
    this.disown([...files, ...caches], (path) => (watched.has(path) ? stampOf(this.root, path) : UNWATCHED));
  }

  /** Setup's folders are noted file by file, so that what others add to them can be told apart. */
  noteSetup(status: Status): void {
    this.settledAt = Date.now();
    const { files, caches } = this.unclaimed(status);
    this.disown([...files.flatMap((path) => this.filesIn(path)), ...caches]);
  }

  noteOutputs(status: Status): void {
    const { files, caches } = this.unclaimed(status);
    this.outputs.push(files);
    this.disown(caches);
  }

  /** Notes what a worker left outside the commit, and gives what it may wrongly think is in it. */
  noteWork(status: Status): string[] {
    this.settledAt = Date.now();
    const edited = status.untracked.filter((path) => this.isEdited(path));
    const repositories = status.untracked.filter((path) => path.endsWith('/') && !this.isForeign(path));
    const unexpected = [...edited, ...repositories].filter((path) => !toolFolderOf(path));

    this.uncommitted = [];
    this.caches = [];
    const { files, caches } = this.unclaimed({ untracked: [], ignored: status.ignored });
    this.uncommitted = [...files, ...unexpected];
    this.caches = caches;
    return unexpected;
  }

  isForeign(path: string): boolean {
    return this.isState(path) || [path, ...foldersAbove(path)].some((each) => this.foreign.has(each));
  }

  /** `isDoomed` narrows it down. */
  removeUnclaimed(status: Status, isDoomed: (path: string) => boolean = () => true): void {
    for (const path of this.unclaimed(status).files.filter(isDoomed)) removeInside(this.root, path);
  }

  removeOutputs(which: 'all' | 'latest'): void {
    const doomed = this.outputs.splice(which === 'all' ? 0 : -1);
    for (const path of doomed.flat()) removeWithFolders(this.root, path, this.settledAt);
  }

  /** A check that passes only thanks to a file that was never committed would be a false success. */
  setAside(): void {
    for (const path of this.uncommitted.splice(0)) {
      if (moveBetween(this.root, this.shelf, path)) this.aside.push(path);
    }
  }

  bringBack(): void {
    for (const path of this.aside.splice(0)) {
      const isFree = !statsOf(locate(this.root, path));
      if (isFree && moveBetween(this.shelf, this.root, path)) this.uncommitted.push(path);
    }
  }

  private disown(paths: string[], stamp: (path: string) => string = () => UNWATCHED): void {
    for (const path of paths) this.foreign.set(path, stamp(path));
    if (paths.length > 0) this.memory.set({ foreign: [...this.foreign] });
  }

  private unclaimed({ untracked, ignored }: Pick<Status, 'untracked' | 'ignored'>) {
    const claimed = new Set([...this.outputs.flat(), ...this.uncommitted, ...this.caches]);
    const isUnclaimed = (path: string) => !toolFolderOf(path) && !claimed.has(path) && !this.isForeign(path);
    // git names an ignored folder as a whole, but what is in it may have several owners.
    const shared = new Set([...this.foreign.keys()].flatMap(foldersAbove));
    const open = (path: string): string[] => (shared.has(path) ? listInside(this.root, path).flatMap(open) : [path]);

    const hidden = ignored.flatMap(open).filter(isUnclaimed);
    return {
      files: [...untracked.filter(isUnclaimed), ...hidden.filter((path) => !CACHE.test(path))],
      caches: hidden.filter((path) => CACHE.test(path)),
    };
  }

  /** The path itself if it is a file, another repository, or too big a folder. */
  private filesIn(path: string): string[] {
    const files = [];
    const pending = [path];
    for (const each of pending) {
      const entries = toolFolderOf(each) ? [] : listInside(this.root, each);
      if (entries.length === 0 || entries.some((entry) => /\/\.git\/?$/.test(entry))) files.push(each);
      else if (pending.length + entries.length > MAX_LISTED_ENTRIES) return [path];
      else pending.push(...entries);
    }
    return files;
  }

  private isEdited(path: string): boolean {
    const stamp = this.foreign.get(path) ?? UNWATCHED;
    return stamp !== UNWATCHED && stamp !== stampOf(this.root, path);
  }
}
