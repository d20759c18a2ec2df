/** Makes each tree's HOME from the plan, and keeps the base's package caches for later trees. */
import { mkdirSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import type { TreeName } from '../../loop/ports/checks.js';
import { copy, originalAt, reset, type Original, type Stamp } from '../files/copy.js';
import { remove, tryRemove } from '../files/remove.js';
import type { TreeHomes } from '../launcher.js';
import { realPath } from '../paths.js';
import { addToPlan } from './copy-plan.js';
import type { HomePlan } from './plan.js';

/** The folder in which setup installs the project's tools. */
export const TOOLS = 'tools';

export class Homes implements TreeHomes {
  private readonly stamps = new Map<TreeName, Stamp | undefined>();
  private readonly made = new Map<TreeName, Promise<void>>();

  /** `cacheDir` holds the package caches as the base left them, and may outlive the run. */
  constructor(
    private readonly plan: HomePlan,
    private readonly folder: string,
    private readonly cacheDir: string,
  ) {
    this.useKeptCaches();
  }

  folderOf(name: TreeName): string {
    return join(this.folder, name);
  }

  /** Makes the tree's HOME on first use. */
  async provide(name: TreeName): Promise<void> {
    await (this.made.get(name) ?? this.renew(name));
  }

  renew(name: TreeName): Promise<void> {
    const { home, others } = this.plan;
    const parts = [home, ...others].map((area): [string, Original] => [area.name, area.folder]);
    const original = { entries: new Map([...parts, [TOOLS, { entries: new Map() }]]) };
    const making = reset(original, this.folderOf(name), this.stamps.get(name)).then((stamp) => {
      this.stamps.set(name, stamp);
    });
    this.made.set(name, making);
    return making;
  }

  async keepCaches(name: TreeName): Promise<void> {
    for (const { area, path } of this.plan.caches) {
      const cache = join(this.folderOf(name), area.name, path);
      if (realPath(cache) !== cache || readdirSync(cache).length === 0) continue;

      // A kill must not leave half a cache for the next run.
      const [kept, unfinished] = [this.keptPath(area.name, path), join(this.cacheDir, 'unfinished')];
      mkdirSync(this.cacheDir, { recursive: true });
      remove(unfinished);
      await copy(originalAt(cache), unfinished);
      remove(kept);
      renameSync(unfinished, kept);
    }
    this.useKeptCaches();
    this.stamps.clear();
  }

  discard(): void {
    tryRemove(this.folder);
  }

  private keptPath(area: string, path: string): string {
    return join(this.cacheDir, encodeURIComponent(join(area, path)));
  }

  private useKeptCaches(): void {
    for (const { area, path } of this.plan.caches) {
      const kept = realPath(this.keptPath(area.name, path));
      if (kept !== undefined) addToPlan(area.folder, path, originalAt(kept));
    }
  }
}
