/** Which of the host's files a sandboxed child can read and write. Both sandboxes follow this one plan. */
import { existsSync, mkdirSync, statSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Launch } from '../launcher.js';
import { isInside, realPath } from '../paths.js';
import { trustedPath } from '../programs.js';
import { privatePaths } from './private-paths.js';
import type { Site } from './sandbox.js';

type Access = 'read' | 'write' | 'hide';

export interface Mount {
  path: string;
  access: Access;
}

export interface Layout {
  /** Real paths, parents first. */
  mounts: Mount[];
  /** Symlinks that lie in a hidden folder and lead to something shown. */
  links: { path: string; target: string }[];
}

export const CERTIFICATE_VARIABLE = /^(NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|GIT_SSL_CAINFO|PIP_CERT|\w+_CA_BUNDLE)$/;

const all = (access: Access, paths: string[]): Mount[] => paths.map((path) => ({ path, access }));

/** `elsewhere` is what becomes of a path that nothing names: bubblewrap shows the host, a container does not. */
export function layOut(site: Site, launch: Launch, elsewhere: 'read' | 'hide'): Layout {
  const { root } = launch.tree;
  const own = [root, site.home, site.sharedDir, site.cacheDir];
  // An earlier child may have swapped a path in its own folders for a symlink to something that it must not reach.
  const isSafe = (path: string) =>
    !isInside(path, root) && own.every((folder) => !isInside(path, folder) || isInside(realPath(path) ?? path, folder));

  const hidden = [...(elsewhere === 'read' ? ['/tmp', '/var/tmp'] : []), ...privatePaths(site), ...site.hidden];
  const readable = [...namedFiles(site), ...(launch.mounts?.readable ?? [])];
  const asked = [...site.writable.map((path) => resolve(root, path)), ...(launch.mounts?.writable ?? [])];
  const writable = asked.filter(isSafe);

  // Later steps of the job run what is on PATH, so it is never writable. A missing folder is made, or a child could.
  const onPath = trustedPath(site.hostEnv, own).split(delimiter).filter(Boolean);
  const exposed = onPath.filter((folder) => writable.some((path) => isInside(folder, path)));
  exposed.forEach(makeIfMissing);
  const programs = elsewhere === 'read' ? onPath : exposed;

  // Where two entries name the same path, the later one wins.
  const wanted = [
    ...all('read', elsewhere === 'read' ? [site.realHome, ...programs] : []),
    ...all('hide', hidden),
    ...all('read', [...readable, ...(launch.pathPrefix ?? [])].filter(isSafe)),
    ...all('write', [...writable, ...own]),
    ...all('read', [...exposed, site.gitDir, join(root, '.git')]),
  ];
  return arrange(wanted, elsewhere);
}

/** Certificates, and files that `pass_env` points at, such as a cloud provider's key file. */
function namedFiles({ hostEnv, passed }: Site): string[] {
  return Object.keys(hostEnv)
    .filter((name) => passed.includes(name) || CERTIFICATE_VARIABLE.test(name))
    .map((name) => hostEnv[name] ?? '')
    .filter((path) => isAbsolute(path) && existsSync(path) && !isFolder(path));
}

function arrange(wanted: Mount[], elsewhere: Access): Layout {
  const existing = wanted.flatMap(({ path, access }) => {
    const real = realPath(path);
    return real === undefined ? [] : [{ given: resolve(path), real, access }];
  });
  const accessByPath = new Map(existing.map(({ real, access }) => [real, access]));

  const mounts: Mount[] = [];
  const enclosing = (path: string) => mounts.findLast((mount) => isInside(path, mount.path));
  for (const [path, access] of [...accessByPath].sort(([a], [b]) => a.length - b.length)) {
    const parent = enclosing(path);
    // An empty stand-in for a hidden folder is worth having even in another: tools expect RUNNER_TEMP to exist.
    const isWanted = access === 'write' || (access === 'hide' && parent !== undefined && isFolder(path));
    if (access === (parent?.access ?? elsewhere) && !isWanted) continue;
    // A mount point cannot be renamed, but a folder above it could be, and a forgery put in its place.
    if (parent?.access === 'write') mounts.push(...all('write', foldersBetween(parent.path, path)));
    mounts.push({ path, access });
  }

  const links: Layout['links'] = [];
  for (const { given, real, access } of existing.sort((a, b) => a.given.length - b.given.length)) {
    const isCutOff = given !== real && access !== 'hide' && enclosing(given)?.access === 'hide';
    if (isCutOff && !links.some((link) => isInside(given, link.path))) links.push({ path: given, target: real });
  }
  return { mounts, links };
}

function foldersBetween(top: string, path: string): string[] {
  const parent = dirname(path);
  return parent === top ? [] : [...foldersBetween(top, parent), parent];
}

function makeIfMissing(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch {
    // A child has no more rights than Ralph, so it cannot make the folder either.
  }
}

export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
