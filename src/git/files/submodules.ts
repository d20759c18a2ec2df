/** An edit inside a submodule belongs to another repository. It cannot be pushed, and must not be lost. */
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { digest } from '../../loop/digest.js';
import type { Withheld } from '../../loop/state.js';
import { realPath } from '../../process/paths.js';
import type { Submodule } from '../checkout-record.js';
import type { Checkout } from '../checkout.js';
import { stage, writeTree } from '../commit/index-changes.js';
import { entriesOf, type Git } from '../git.js';
import { resolveCommit } from '../history.js';
import { patchBetween } from '../patches.js';
import { pinnedTo } from '../repository.js';
import { listInside, readInside, removeInside, stampOf } from './access.js';
import { redactFiles } from './redact-files.js';

type Gitlink = Pick<Submodule, 'path' | 'commit'>;

/** The submodules in one index, whose files are at `prefix`. */
export async function gitlinksIn({ root }: Checkout, git: Git, prefix: string): Promise<Gitlink[]> {
  if (readInside(root, `${prefix}.gitmodules`) === undefined) return [];
  return entriesOf(await git.run(['ls-files', '--stage', '-z'])).flatMap((entry) => {
    const [, commit, name] = /^160000 (\w+) 0\t(.*)$/s.exec(entry) ?? [];
    return commit && name ? { path: prefix + name, commit } : [];
  });
}

/** Records the index's submodules, at any depth. `visit` sees each before those inside it are looked for. */
export async function findSubmodules(checkout: Checkout, visit?: (link: Gitlink) => Promise<void>): Promise<void> {
  const submodules: Submodule[] = [];

  async function search(git: Git, prefix: string): Promise<void> {
    for (const link of await gitlinksIn(checkout, git, prefix)) {
      await visit?.(link);
      const known = checkout.record.submodules.find((each) => each.path === link.path);
      submodules.push({ edited: [], foreign: [], ...known, ...link });
      const inside = await submoduleCheckout(checkout, link);
      if (inside) await search(inside.git, `${link.path}/`);
    }
  }
  await search(checkout.git, '');
  if (submodules.length + checkout.record.submodules.length > 0) checkout.record.set({ submodules });
}

/** Moves each submodule that is checked out to the commit that the branch records. */
export async function alignSubmodules(checkout: Checkout): Promise<void> {
  const { record, log } = checkout;
  await findSubmodules(checkout, async ({ path, commit }) => {
    const gitDir = gitDirOf(checkout, path);
    const isAligned = record.submodules.some((each) => each.path === path && each.commit === commit);
    if (!gitDir || isAligned || !record.gitDirs.includes(gitDir)) return;

    const git = pinnedTo(checkout.git, join(checkout.root, path), gitDir);
    if (!(await resolveCommit(git, commit))) await checkout.remote.fetchSubmodule(git, commit);
    const { ok } = await git.attempt(['checkout', '--quiet', '--detach', commit]);
    if (!ok) log.warn(`Could not move the submodule ${path} to ${commit}; it stays as it is.`);
  });
  await noteSubmoduleOutputs(checkout);
}

/** Before a worker starts: whatever else differs in a submodule was left by an earlier step, setup or a check. */
export async function noteSubmoduleOutputs(checkout: Checkout): Promise<void> {
  await updateSubmodules(checkout, (submodule, { root }, differing) => {
    const edited = new Set(submodule.edited);
    const outputs = differing.filter((path) => !edited.has(path));
    return { foreign: outputs.map((path) => [path, stampOf(root, path)]) };
  });
}

export async function submoduleEdits(checkout: Checkout): Promise<Withheld[]> {
  const edits: Withheld[] = [];
  await updateSubmodules(checkout, async ({ path, commit, foreign }, inside, differing) => {
    const stamps = new Map(foreign);
    const edited = differing.filter((each) => stamps.get(each) !== stampOf(inside.root, each));
    if (edited.length === 0) return { edited };

    await redactFiles(inside, edited, [commit]);
    const before = await writeTree(inside.git);
    const git = inside.git.with({ env: { GIT_INDEX_FILE: join(checkout.scratchDir, 'submodule-edits') } });
    await git.run(['read-tree', before]);
    await stage({ git, root: inside.root }, edited);
    const patch = await patchBetween(inside, before, await writeTree(git));
    if (patch) edits.push({ path, kind: 'submodule', patch: checkout.sanitiser.redactKnown(patch) });
    return { edited };
  });
  return edits;
}

/** A submodule that a sandboxed child checked out has its git directory in the child's own, which is removed. */
export function unlinkOrphanedSubmodules(checkout: Checkout): void {
  for (const { path } of checkout.record.submodules) {
    if (gitDirOf(checkout, path) === undefined) removeInside(checkout.root, `${path}/.git`);
  }
}

type Inspect = (
  submodule: Submodule,
  inside: Checkout,
  differing: string[],
) => Partial<Submodule> | Promise<Partial<Submodule>>;

async function updateSubmodules(checkout: Checkout, inspect: Inspect): Promise<void> {
  const submodules = [];
  for (const submodule of checkout.record.submodules) {
    const inside = await submoduleCheckout(checkout, submodule);
    const changes = inside
      ? await inspect(submodule, inside, await differingIn(checkout, submodule, inside))
      : { edited: [] };
    submodules.push({ ...submodule, ...changes });
  }
  if (submodules.length > 0) checkout.record.set({ submodules });
}

async function differingIn({ record }: Checkout, { path }: Gitlink, { git }: Checkout): Promise<string[]> {
  const paths = entriesOf(await git.run(['ls-files', '-z', '--modified', '--others', '--exclude-standard']));
  const nested = new Set(record.submodules.map((each) => each.path));
  return paths.filter((each) => !each.endsWith('/') && !nested.has(`${path}/${each}`));
}

/**
 * A submodule's files beside an index of the recorded commit. It borrows only the submodule's objects, never its
 * config, which a worker may have written. Undefined while the folder is empty.
 */
export async function submoduleCheckout(checkout: Checkout, { path, commit }: Gitlink): Promise<Checkout | undefined> {
  if (listInside(checkout.root, path).length === 0) return undefined;
  const root = join(checkout.root, path);
  const gitDir = gitDirOf(checkout, path);
  const index = join(checkout.scratchDir, `submodule-${digest([path, commit, gitDir])}`);
  const git = submoduleGit(checkout, root, index, gitDir ? [join(gitDir, 'objects')] : []);

  if (!existsSync(index)) {
    // Files in a submodule that was never checked out are all new.
    const { ok } = await git.attempt(['read-tree', commit]);
    await git.attempt(ok ? ['update-index', '-q', '--ignore-submodules', '--refresh'] : ['read-tree', '--empty']);
  }
  return { ...checkout, root, git };
}

/** A git for the submodule's files at `root`. It has the checkout's config, and borrows the `objectFolders`. */
export function submoduleGit({ git, gitDir }: Checkout, root: string, index: string, objectFolders: string[]): Git {
  const alternates = objectFolders.map((folder) => JSON.stringify(folder)).join(':');
  return pinnedTo(git, root, gitDir).with({
    env: { GIT_INDEX_FILE: index, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates },
    config: { 'core.sparseCheckout': 'false' },
  });
}

export function gitDirOf({ root }: Checkout, path: string): string | undefined {
  const named = /^gitdir: (.+)/.exec(readInside(root, `${path}/.git`) ?? '')?.[1];
  return realPath(resolve(root, path, named ?? '.git'));
}
