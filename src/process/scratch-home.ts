/** A HOME that holds none of the user's credentials, and in which the user's toolchains still work. */
import { existsSync, lstatSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { pickVariables } from './environment.js';
import type { Environment, SandboxName } from './launcher.js';
import { isInside } from './paths.js';
import { looksSecret } from './secrets.js';

export interface ScratchHome {
  home: string;
  realHome: string;
  cacheDir: string;
  sandbox: SandboxName;
  /** The absolute paths of `sandbox_writable`. Those in the real HOME appear at the same place in this one. */
  writable: string[];
  author: { name: string; email: string };
}

/** Toolchains that look for themselves under HOME unless a variable says otherwise. */
const TOOLCHAINS = {
  RUSTUP_HOME: '.rustup',
  NVM_DIR: '.nvm',
  VOLTA_HOME: '.volta',
  PYENV_ROOT: '.pyenv',
  PYTHONUSERBASE: '.local',
  RBENV_ROOT: '.rbenv',
  SDKMAN_DIR: '.sdkman',
  ASDF_DATA_DIR: '.asdf',
  MISE_DATA_DIR: '.local/share/mise',
};

const PNPM_STORE = '.local/share/pnpm/store';

const CACHES = [
  '.npm',
  '.yarn/berry',
  '.cache/yarn',
  '.cache/node',
  '.cache/pnpm',
  PNPM_STORE,
  '.cargo/registry',
  '.cargo/git',
  '.cache/pip',
  '.cache/uv',
  '.cache/pypoetry',
  '.cache/go-build',
  'go/pkg',
  '.m2/repository',
  '.m2/wrapper',
  '.gradle/caches',
  '.gradle/wrapper',
];

/** These name folders that a sandbox cannot write. Without them each tool falls back on HOME. */
const CACHE_VARIABLE = new RegExp(
  '^(npm_config_cache|YARN_CACHE_FOLDER|COREPACK_HOME|CARGO_HOME|(PIP|UV|POETRY)_CACHE_DIR' +
    '|GOPATH|GOCACHE|GOMODCACHE|(GRADLE|MAVEN)_USER_HOME|TMPDIR|TMP|TEMP)$',
  'i',
);
const XDG_HOME = /^XDG_\w+_HOME$/;

/** Files that choose mirrors and versions. */
const SETTINGS = [
  '.npmrc',
  '.yarnrc.yml',
  '.cargo/config.toml',
  '.config/pip/pip.conf',
  '.pip/pip.conf',
  '.config/uv/uv.toml',
  '.config/go/env',
  '.m2/settings.xml',
  '.m2/toolchains.xml',
  '.tool-versions',
  '.config/mise/config.toml',
];

/** Fills the new HOME. Call it before any child has run: afterwards a path in there may be a planted symlink. */
export function furnishHome({ home, realHome, cacheDir, sandbox, writable, author }: ScratchHome): void {
  const lent = writable.filter((path) => isInside(path, realHome)).map((path) => relative(realHome, path));
  const links: string[] = [];
  // Writing below a link would write into the folder that it leads to.
  const isFree = (name: string) => !existsSync(join(home, name)) && !links.some((link) => isInside(name, link));
  const placeFor = (name: string) => {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    return join(home, name);
  };
  const link = (name: string, target: string) => {
    if (!isFree(name) || !existsSync(target)) return;
    symlinkSync(target, placeFor(name), 'junction');
    links.push(name);
  };
  const write = (name: string, text: string | undefined) => {
    if (text !== undefined && isFree(name)) writeFileSync(placeFor(name), text);
  };

  for (const name of lent.sort()) link(name, join(realHome, name));
  // The user's own caches are run from later, outside any sandbox, so a sandbox gets the project's instead.
  for (const name of CACHES) link(name, sandbox === 'none' ? join(realHome, name) : projectCache(cacheDir, name));
  for (const name of SETTINGS) write(name, withoutCredentials(join(realHome, name)));
  write('.gitconfig', gitConfig(author));
  // Left to itself, pnpm puts its store into the tree when HOME is another mount.
  if (sandbox !== 'none') write('.config/pnpm/rc', `store-dir=${join(home, PNPM_STORE)}\n`);
}

/** The environment with HOME moved, and with what each toolchain needs to survive the move. */
export function moveHome(env: Environment, { home, realHome, sandbox }: ScratchHome): Environment {
  const toolchains = Object.entries(TOOLCHAINS).map(([name, folder]) => [name, join(realHome, folder)] as const);
  const installed = Object.fromEntries(toolchains.filter(([, folder]) => existsSync(folder)));
  const moved = { ...installed, ...pickVariables(env, (name) => !XDG_HOME.test(name)), HOME: home };
  if (sandbox === 'none') return process.platform === 'win32' ? { ...moved, USERPROFILE: home } : moved;

  return {
    ...pickVariables(moved, (name) => !CACHE_VARIABLE.test(name)),
    pnpm_config_store_dir: join(home, PNPM_STORE),
    // Java takes its home from the password file, not from HOME.
    MAVEN_OPTS: `${env.MAVEN_OPTS ?? ''} -Duser.home=${home}`.trim(),
    GRADLE_USER_HOME: join(home, '.gradle'),
  };
}

function projectCache(cacheDir: string, name: string): string {
  // One level deep, so that nothing is made through a symlink that an earlier run's child left here.
  const folder = join(cacheDir, name.replaceAll('.', '').replaceAll('/', '-'));
  if (!lstatSync(folder, { throwIfNoEntry: false })) mkdirSync(folder, { recursive: true });
  return folder;
}

function withoutCredentials(file: string): string | undefined {
  let lines: string[];
  try {
    lines = readFileSync(file, 'utf8').split('\n');
  } catch {
    return undefined;
  }
  const harmless = lines.filter((line) => !looksSecret(line, line));
  // An .npmrc has one setting to a line. In the other formats a value may run on, so it is all or nothing.
  return file.endsWith('.npmrc') || harmless.length === lines.length ? harmless.join('\n') : undefined;
}

function gitConfig({ name, email }: ScratchHome['author']): string {
  // safe.directory: in a container job the checkout belongs to another user.
  return `[user]\nname = ${JSON.stringify(name)}\nemail = ${JSON.stringify(email)}\n[safe]\ndirectory = *\n`;
}
