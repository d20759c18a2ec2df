import { delimiter, isAbsolute, join } from 'node:path';
import which from 'which';
import type { HostEnvironment } from './launcher.js';
import { isInside, realPath } from './paths.js';

// Only what starts without a shell: a .cmd file does not.
const EXTENSION = process.platform === 'win32' ? '.exe' : '';

/** Windows spells it `Path`, and a copy of the environment no longer ignores case. */
export function pathVariable(env: HostEnvironment): string {
  return 'PATH' in env || !('Path' in env) ? 'PATH' : 'Path';
}

/** PATH without the entries in which a child could plant a program: relative ones, and those in `untrustedRoots`. */
export function trustedPath(env: HostEnvironment, untrustedRoots: string[]): string {
  const spellings = (path: string) => [path, realPath(path) ?? path];
  const roots = untrustedRoots.flatMap(spellings);
  const isUntrusted = (path: string) => roots.some((root) => isInside(path, root));
  return (env[pathVariable(env)] ?? '')
    .split(delimiter)
    .filter((entry) => isAbsolute(entry) && !spellings(entry).some(isUntrusted))
    .join(delimiter);
}

/** The absolute path of a program, looked up in a value of PATH. */
export function findProgram(name: string, path: string): string | undefined {
  // Given a bare name, `which` would also search relative entries, and on Windows the working directory.
  for (const folder of path.split(delimiter).filter((entry) => isAbsolute(entry))) {
    const file = which.sync(join(folder, name + EXTENSION), { nothrow: true });
    if (file) return file;
  }
  return undefined;
}

export function findShell(path: string): string {
  return findProgram('sh', path) ?? '/bin/sh';
}
