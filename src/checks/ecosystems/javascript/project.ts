/** Finds a JavaScript project's root, packages and package manager. */
import picomatch from 'picomatch';
import { fromJson, fromYaml, listAt, mappingAt, stringsAt, textAt } from '../../documents.js';
import { inTurn, openFolder, parentsOf, type Folder } from '../../project-files.js';
import { bun } from './bun.js';
import type { Package, PackageManager } from './manager.js';
import { npm } from './npm.js';
import { pnpm } from './pnpm.js';
import { yarn } from './yarn.js';

/** With several lock files, the first counts. */
export const MANAGERS = [pnpm, yarn, npm, bun];
const MAX_GLOB_DEPTH = 4;

export async function packageIn(folder: Folder): Promise<Package | undefined> {
  if (!folder.has('package.json')) return undefined;
  return { folder, manifest: fromJson(await folder.read('package.json')) };
}

/** A package of a workspace is installed from the workspace's root, where the lock file is. */
export async function rootOf(member: Package): Promise<Package> {
  if (MANAGERS.some((manager) => isLocked(member, manager)) || isWorkspaceRoot(member)) return member;
  const above = await inTurn(await parentsOf(member.folder), packageIn);
  return above.find((parent) => parent && isWorkspaceRoot(parent)) ?? member;
}

function isWorkspaceRoot({ folder, manifest }: Package): boolean {
  return manifest.workspaces !== undefined || folder.has('pnpm-workspace.yaml');
}

export function isLocked({ folder }: Package, { lockFiles }: PackageManager): boolean {
  return folder.has(...lockFiles);
}

export function managerOf(project: Package): PackageManager {
  const named = MANAGERS.find(({ name }) => declarations(project).some((text) => text.startsWith(`${name}@`)));
  const locked = MANAGERS.find((manager) => isLocked(project, manager));
  if (project.folder.has('pnpm-workspace.yaml')) return named ?? locked ?? pnpm;
  return named ?? locked ?? (project.folder.has('bunfig.toml') ? bun : npm);
}

/** The version or range that package.json asks for, or ''. */
export function declaredVersion(project: Package, { name }: PackageManager): string {
  const text = declarations(project).find((declaration) => declaration.startsWith(`${name}@`)) ?? '';
  const version = text.slice(name.length + 1).replace(/\+.*/, '') || textAt(project.manifest, 'volta', name);
  return isVersion(version) ? version : '';
}

/** npm would also take a URL or a path after the `@`. */
export function isVersion(text: string): boolean {
  return /^[\^~<>= ]*\d[\w\s.^~<>=|*-]*$/.test(text);
}

export function scriptOf({ manifest }: Package, name: string): string {
  const [script = ''] = stringsAt(manifest, 'scripts', name);
  return script.trim();
}

export function hasDependencies(project: Package): boolean {
  const fields = ['dependencies', 'devDependencies', 'optionalDependencies'];
  return isWorkspaceRoot(project) || fields.some((field) => Object.keys(mappingAt(project.manifest, field)).length > 0);
}

/** The packages of a workspace, without its root. */
export async function membersOf({ folder, manifest }: Package): Promise<Package[]> {
  const globs = [
    ...stringsAt(manifest, 'workspaces'),
    ...stringsAt(manifest, 'workspaces', 'packages'),
    ...stringsAt(fromYaml(await folder.read('pnpm-workspace.yaml')), 'packages'),
  ];
  const partsOf = (glob: string) => glob.split('/').filter((part) => part !== '' && part !== '.');
  const excluded = globs.filter((glob) => glob.startsWith('!')).map((glob) => partsOf(glob.slice(1)).join('/'));
  const matches = await inTurn(
    globs.filter((glob) => !glob.startsWith('!')),
    (glob) => matching(folder, partsOf(glob), 0),
  );

  const folders = new Map(matches.flat().map((match) => [match.path, match]));
  folders.delete(folder.path);
  const isExcluded = (path: string) =>
    excluded.some((glob) => glob && picomatch.isMatch(path.slice(folder.path.length, -1), glob));
  const packages = await inTurn(
    [...folders.values()].filter(({ path }) => !isExcluded(path)),
    packageIn,
  );
  return packages.filter((member) => member !== undefined);
}

async function matching(folder: Folder, [part, ...rest]: string[], depth: number): Promise<Folder[]> {
  if (part === undefined) return [folder];
  const isDeep = part === '**';
  const names = folder.names.filter((name) => name !== 'node_modules' && picomatch.isMatch(name, part));
  const below = await inTurn(isDeep && depth >= MAX_GLOB_DEPTH ? [] : names, async (name) =>
    matching(await openFolder(folder.files, `${folder.path}${name}/`), isDeep ? [part, ...rest] : rest, depth + 1),
  );
  return [...(isDeep ? await matching(folder, rest, depth) : []), ...below.flat()];
}

function declarations({ manifest }: Package): string[] {
  const engines = listAt(manifest, 'devEngines', 'packageManager');
  return [
    textAt(manifest, 'packageManager'),
    ...engines.map((engine) => `${textAt(engine, 'name')}@${textAt(engine, 'version')}`),
  ];
}

/** The one of npm, pnpm and Yarn that the package's own folder names. Its commands are the ones that have to pass. */
export function localManagerOf(project: Package): PackageManager {
  const usual = [pnpm, yarn, npm];
  const named = usual.find(({ name }) => textAt(project.manifest, 'packageManager').startsWith(`${name}@`));
  return named ?? usual.find((manager) => isLocked(project, manager)) ?? npm;
}
