/** What Ralph needs to know of a JavaScript project: its scripts, its package manager and how that installs. */
import { z } from 'zod';

export type PackageManager = 'npm' | 'pnpm' | 'yarn';

export const LOCK_FILES: Record<PackageManager, string[]> = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
};
const MANAGERS = ['pnpm', 'yarn', 'npm'] as const;

const table = () => z.record(z.string(), z.unknown()).catch({});
const Manifest = z.object({
  packageManager: z.string().catch(''),
  scripts: table(),
  dependencies: table(),
  devDependencies: table(),
  optionalDependencies: table(),
  workspaces: z.unknown().optional(),
});
export type Manifest = z.infer<typeof Manifest>;

export function parseManifest(text: string | undefined): Manifest | undefined {
  try {
    return Manifest.parse(JSON.parse(text?.replace(/^\uFEFF/, '') ?? ''));
  } catch {
    return undefined;
  }
}

/** `names` are the entries of the project's folder. */
export function packageManagerOf(manifest: Manifest, names: string[]): PackageManager {
  const declared = MANAGERS.find((manager) => manifest.packageManager.startsWith(`${manager}@`));
  return declared ?? MANAGERS.find((manager) => isLocked(manager, names)) ?? 'npm';
}

export function isWorkspaceRoot(manifest: Manifest, names: string[]): boolean {
  return manifest.workspaces !== undefined || names.includes('pnpm-workspace.yaml');
}

/** A command that installs the dependencies and leaves tracked files alone, or undefined if there are none. */
export function installCommand(manifest: Manifest, names: string[]): string | undefined {
  const { dependencies, devDependencies, optionalDependencies } = manifest;
  const count = Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies }).length;
  if (count === 0 && !isWorkspaceRoot(manifest, names)) return undefined;

  const manager = packageManagerOf(manifest, names);
  const locked = isLocked(manager, names);
  switch (manager) {
    case 'npm':
      return `npm ${locked ? 'ci' : 'install --no-package-lock'} --no-audit --no-fund`;
    case 'pnpm':
      return `pnpm install ${locked ? '--frozen-lockfile' : '--no-lockfile'}`;
    case 'yarn':
      // Yarn 2 and later cannot install without writing a lock file.
      if (isModernYarn(manifest, names)) return `yarn install ${locked ? '--immutable' : '--no-immutable'}`;
      return `yarn install ${locked ? '--frozen-lockfile' : '--no-lockfile'}`;
  }
}

function isLocked(manager: PackageManager, names: string[]): boolean {
  return LOCK_FILES[manager].some((file) => names.includes(file));
}

function isModernYarn({ packageManager }: Manifest, names: string[]): boolean {
  return names.includes('.yarnrc.yml') || /^yarn@(?!1\.)/.test(packageManager);
}
