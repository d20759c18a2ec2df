/**
 * Tracks who made each untracked file in the agents' tree. Only the worker's are committed. A file is "foreign" if an
 * earlier step of the job or `setup` made it, and "unclaimed" if nobody is recorded for it.
 */
import type { CheckoutRecord } from '../checkout-record.js';
import type { Repository } from '../repository.js';
import type { GitStatus } from '../status.js';
import { foldersAbove, listInside, removeInside, stampOf } from './access.js';

/** Folders of installed packages and caches are not committed, even where a project has forgotten to ignore them. */
const TOOL_FOLDER = /^(.*?\/)??(node_modules|__pycache__|\.venv|\.(pytest|mypy|ruff)_cache|\.gradle|\.tox)\//s;
/** A folder that setup made with more entries than this is recorded as a whole, to keep later steps fast. */
const MAX_LISTED_ENTRIES = 1000;
const UNWATCHED = '';

export const toolFolderOf = (path: string) => TOOL_FOLDER.exec(path)?.[0];
export const isFixture = (path: string) => /(^|\/)(_*fixtures?_*|test_?data)\//.test(path);

export class Untracked {
  private readonly root: string;
  private readonly foreign: Map<string, string>;
  /** The worker's files that no commit holds. It may yet commit one, by no longer ignoring it. */
  private ofWorker = new Set<string>();

  constructor(
    { root }: Repository,
    private readonly record: CheckoutRecord,
    private readonly isState: (path: string) => boolean,
  ) {
    this.root = root;
    this.foreign = new Map(record.foreign);
  }

  /** Whatever is there before Ralph starts belongs to an earlier step. */
  noteStart(status: GitStatus): void {
    const watched = new Set(status.untracked);
    const stamp = (path: string) => (watched.has(path) ? stampOf(this.root, path) : UNWATCHED);
    this.markForeign([...this.unclaimed(status.untracked), ...this.unclaimed(status.ignored)], stamp);
  }

  /** Folders that setup made are noted file by file, so that what the worker adds can be told apart. */
  noteOutputs({ untracked, ignored }: Pick<GitStatus, 'untracked' | 'ignored'>): void {
    const outputs = this.unclaimed([...untracked, ...ignored]).filter((path) => !this.ofWorker.has(path));
    this.markForeign(outputs.flatMap((path) => this.filesIn(path)));
    // Files that git does not ignore get a stamp, so that it shows when the worker edits or un-ignores one.
    const shown = untracked.filter((path) => this.isReportableForeign(path) && !this.record.leftOut.includes(path));
    this.markForeign(shown, (path) => stampOf(this.root, path));
  }

  /** Records what a worker left outside the commit, and gives the paths that it may believe to be committed. */
  noteWork(status: GitStatus): { foreign: string[]; repositories: string[]; ignored: string[] } {
    const foreign = status.untracked.filter((path) => this.isReportableForeign(path) && !this.matchesStamp(path));
    const repositories = status.untracked.filter((path) => path.endsWith('/') && !this.isForeign(path));
    const ignored = this.unclaimed(status.ignored);
    this.ofWorker = new Set([...this.unclaimed(repositories), ...ignored]);
    return { foreign, repositories: repositories.filter((path) => !toolFolderOf(path)), ignored };
  }

  isForeign(path: string): boolean {
    return this.isState(path) || [path, ...foldersAbove(path)].some((each) => this.foreign.has(each));
  }

  /** Removes untracked files that would otherwise be taken for the worker's. Ignored ones go only if `shouldRemove`. */
  removeUnclaimed(status: GitStatus, shouldRemove?: (path: string) => boolean): void {
    const excluded = this.unclaimed([...status.untracked, ...(shouldRemove ? status.ignored : [])]).filter(
      (path) => !this.ofWorker.has(path),
    );
    for (const path of excluded) if (shouldRemove?.(path) ?? true) removeInside(this.root, path);
  }

  private markForeign(paths: string[], stamp: (path: string) => string = () => UNWATCHED): void {
    for (const path of paths) this.foreign.set(path, stamp(path));
    if (paths.length > 0) this.record.set({ foreign: [...this.foreign] });
  }

  private unclaimed(paths: string[]): string[] {
    // git names an ignored folder as a whole, but what is in it may have several owners.
    const shared = new Set([...this.foreign.keys()].flatMap(foldersAbove));
    const open = (path: string): string[] => (shared.has(path) ? listInside(this.root, path).flatMap(open) : [path]);
    return paths.flatMap(open).filter((path) => !toolFolderOf(path) && !this.isForeign(path));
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

  /** Made by an earlier step or by setup, and not in a folder that is never committed anyway. */
  private isReportableForeign(path: string): boolean {
    return this.isForeign(path) && !this.isState(path) && !toolFolderOf(path);
  }

  private matchesStamp(path: string): boolean {
    const stamped = [path, ...foldersAbove(path)].find((each) => this.foreign.get(each));
    return stamped !== undefined && this.foreign.get(stamped) === stampOf(this.root, stamped);
  }
}
