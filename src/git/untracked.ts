/** Whose each untracked file is. Only the worker's are committed, and a check sees none that the commit lacks. */
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { locate, removeInside, statsOf } from './files.js';
import type { Memory } from './memory.js';
import type { Repository } from './repository.js';
import type { Status } from './status.js';

/** Nobody means to commit these, even where a project has forgotten to ignore them. */
const TOOL_FOLDER = /^(.*?\/)??(node_modules|__pycache__|\.venv|\.(pytest|mypy|ruff)_cache|\.gradle|\.tox)\//;
/** Dear to make again, so they stay in place when they are ignored. */
const CACHE = /(^|\/)(target|venv|vendor|\.cache|\.yarn|\.pnp\.[^/]*|[^/]*\.egg-info)(\/|$)/;

export const toolFolderOf = (path: string) => TOOL_FOLDER.exec(path)?.[0];

export class Untracked {
  /** What each check has left, the latest last. */
  private outputs: string[][] = [];
  /** The worker's files that no commit holds. */
  private uncommitted: string[] = [];
  private aside: string[] = [];

  constructor(
    private readonly repository: Repository,
    private readonly memory: Memory,
    private readonly isState: (path: string) => boolean,
  ) {}

  /** Notes what is there as not the worker's: an earlier step's files at the start, and later what setup made. */
  adopt(status: Status, from: 'start' | 'setup'): void {
    const watched = new Set(from === 'start' ? status.untracked : []);
    const found = this.unclaimed(status).map((path) => [path, watched.has(path) ? this.stampOf(path) : ''] as const);
    if (found.length > 0) this.memory.set({ foreign: { ...this.memory.foreign, ...Object.fromEntries(found) } });
  }

  isForeign(path: string): boolean {
    const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
    return this.isState(path) || [path, ...folders].some((each) => Object.hasOwn(this.memory.foreign, each));
  }

  /** Notes what a worker left outside the commit, and gives what it may wrongly think is in it. */
  noteWork(status: Status): string[] {
    const edited = status.untracked.filter((path) => this.isEdited(path));
    const repositories = status.untracked.filter((path) => path.endsWith('/') && !this.isForeign(path));
    this.uncommitted = [];
    const ignored = this.unclaimed({ untracked: [], ignored: status.ignored });
    const unexpected = [...edited, ...repositories].filter((path) => !toolFolderOf(path));
    this.uncommitted = [...ignored, ...unexpected];
    return unexpected;
  }

  noteOutputs(status: Status): void {
    this.outputs.push(this.unclaimed(status));
  }

  removeUnclaimed(status: Status): void {
    for (const path of this.unclaimed(status)) removeInside(this.repository.root, path);
  }

  removeOutputs(which: 'all' | 'latest'): void {
    const doomed = this.outputs.splice(which === 'all' ? 0 : -1);
    for (const path of doomed.flat()) removeInside(this.repository.root, path);
  }

  /** A check that passes only thanks to a file that was never committed would be a false success. */
  setAside(): void {
    for (const path of this.uncommitted.splice(0)) {
      if (move(locate(this.repository.root, path), this.shelfOf(path))) this.aside.push(path);
    }
  }

  bringBack(): void {
    for (const path of this.aside.splice(0)) {
      const place = locate(this.repository.root, path);
      if (!statsOf(place) && move(this.shelfOf(path), place)) this.uncommitted.push(path);
    }
  }

  private unclaimed({ untracked, ignored }: Pick<Status, 'untracked' | 'ignored'>): string[] {
    const claimed = new Set([...this.outputs.flat(), ...this.uncommitted]);
    const paths = [...untracked, ...ignored.filter((path) => !CACHE.test(path))];
    return paths.filter((path) => !toolFolderOf(path) && !claimed.has(path) && !this.isForeign(path));
  }

  private isEdited(path: string): boolean {
    const stamp = Object.hasOwn(this.memory.foreign, path) && this.memory.foreign[path];
    return Boolean(stamp) && stamp !== this.stampOf(path);
  }

  private stampOf(path: string): string {
    const stats = statsOf(join(this.repository.root, path));
    return stats?.isFile() ? `${stats.size} ${stats.mtimeMs}` : '';
  }

  private shelfOf(path: string): string {
    return join(this.repository.gitDir, 'ralph-aside', path.replace(/\/$/, ''));
  }
}

function move(from: string | undefined, to: string | undefined): boolean {
  if (!from || !to || !statsOf(from)) return false;
  rmSync(to, { recursive: true, force: true });
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
  return true;
}
