/** What a tree says about its dependencies. An agent wrote it, so any name may be a pipe, a device or a huge file. */
import { createHash } from 'node:crypto';
import { readdir, readFile, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Tree } from '../loop/ports/checks.js';
import { isInside } from '../process/paths.js';
import { installCommand, isWorkspaceRoot, LOCK_FILES, parseManifest, type Manifest } from './javascript.js';

const MAX_FILE_BYTES = 64 * 1024 * 1024;
const JAVASCRIPT_LOCKS = Object.values(LOCK_FILES).flat();
const INSTALLED = ['node_modules', '.pnp.cjs'];

const DEPENDENCY_FILES = [
  /^(package(-lock)?|npm-shrinkwrap|composer)\.json$|^pnpm-(lock|workspace)\.yaml$|\.lock(b|file)?$/,
  /^(Cargo\.toml|go\.(mod|sum|work)|Gemfile|pom\.xml|(build|settings)\.gradle(\.kts)?)$/,
  /^(pyproject\.toml|setup\.(py|cfg)|Pipfile|.*requirements.*\.txt)$/,
];

interface Folder {
  path: string;
  names: string[];
}

/** Changes when a lock file or manifest does, from the folder where commands run up to the root. */
export async function dependencyFingerprint(tree: Tree): Promise<string> {
  const hash = createHash('sha256');
  for (const { path, names } of await foldersOf(tree)) {
    for (const name of names.filter((entry) => DEPENDENCY_FILES.some((pattern) => pattern.test(entry)))) {
      hash.update(`${join(path, name)}\0`).update((await readRegularFile(join(path, name))) ?? '');
    }
  }
  return hash.digest('hex');
}

export async function hasInstalledPackages(tree: Tree): Promise<boolean> {
  const project = await javascriptProject(tree);
  return INSTALLED.some((name) => project?.names.includes(name));
}

/** How to install the tree's JavaScript dependencies, and where. Undefined if it has none. */
export async function plannedInstall(tree: Tree): Promise<{ command: string; cwd: string } | undefined> {
  const project = await javascriptProject(tree);
  if (!project) return undefined;
  const command = installCommand(project.manifest, project.names);
  return command === undefined ? undefined : { command, cwd: project.path };
}

/** A package of a workspace is installed from the workspace's root, where the lock file is. */
async function javascriptProject(tree: Tree) {
  const folders = await foldersOf(tree);
  const packages: (Folder & { manifest: Manifest })[] = [];
  for (const folder of folders) {
    const manifest = parseManifest((await readRegularFile(join(folder.path, 'package.json')))?.toString());
    if (manifest) packages.push({ ...folder, manifest });
  }
  const [nearest] = packages;
  if (nearest?.path !== tree.cwd) return undefined;
  if (JAVASCRIPT_LOCKS.some((name) => nearest.names.includes(name))) return nearest;
  return packages.find(({ manifest, names }) => isWorkspaceRoot(manifest, names)) ?? nearest;
}

function foldersOf({ root, cwd }: Tree): Promise<Folder[]> {
  const upFrom = (path: string): string[] => (isInside(root, path) ? [path] : [path, ...upFrom(dirname(path))]);
  return Promise.all(upFrom(cwd).map(async (path) => ({ path, names: (await readdir(path).catch(() => [])).sort() })));
}

async function readRegularFile(path: string): Promise<Buffer | undefined> {
  try {
    const stats = await stat(path);
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? await readFile(path) : undefined;
  } catch {
    return undefined;
  }
}
