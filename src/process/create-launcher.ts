import { existsSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Config } from '../config/config.js';
import { messageOf, UserError } from '../config/user-error.js';
import type { Log } from '../loop/ports/log.js';
import { scrubEnvironment } from './environment.js';
import type { Guard } from './guard.js';
import type { Exit, HostEnvironment, Launcher, SandboxName } from './launcher.js';
import { trustedPath } from './programs.js';
import { chooseSandbox } from './sandboxes/choose.js';
import type { Site } from './sandboxes/sandbox.js';
import { furnishHome, moveHome } from './scratch-home.js';
import { supervise } from './supervise.js';

export interface LauncherOptions {
  config: Pick<
    Config,
    | 'host'
    | 'sandbox'
    | 'sandbox_writable'
    | 'container_image'
    | 'pass_env'
    | 'commit_author_name'
    | 'commit_author_email'
  >;
  env: HostEnvironment;
  /** Ralph's temporary folder for this run, which the caller removes. A sandbox shows only HOME and `sharedDir` of it. */
  scratchDir: string;
  /** The project's package caches, which may outlive the run. Sandboxed children can write all of it. */
  cacheDir: string;
  /** The repository's common git directory. */
  gitDir: string;
  hidden: string[];
  /** A variable that holds one of these values is withheld, whatever its name. */
  secrets: string[];
  guardIn(sandbox: SandboxName): Guard;
  log: Pick<Log, 'warn'>;
}

export async function createLauncher(options: LauncherOptions): Promise<Launcher> {
  const { config } = options;
  const site = prepareSite(options);
  const sandbox = await chooseSandbox(config, site, options.log);
  const guard = options.guardIn(sandbox.name);

  let env = scrubEnvironment(options.env, config.pass_env, options.secrets);
  const movesHome = config.host === 'action' || sandbox.name !== 'none';
  const writable = site.writable.filter((path) => isAbsolute(path));
  if (sandbox.name !== 'none') writable.forEach(makeWritableFolder);
  if (movesHome) {
    const author = { name: config.commit_author_name, email: config.commit_author_email };
    const scratchHome = { ...site, writable, sandbox: sandbox.name, author };
    furnishHome(scratchHome);
    env = moveHome(env, scratchHome);
  }

  const closing = new AbortController();
  const running = new Set<Promise<Exit>>();
  return {
    sandbox: sandbox.name,
    home: movesHome ? site.home : site.realHome,
    sharedDir: site.sharedDir,
    run(launch) {
      const exit = guard.around(() => supervise(() => sandbox.start(launch, env), launch, closing.signal));
      running.add(exit);
      return exit.finally(() => running.delete(exit));
    },
    async close() {
      closing.abort();
      await Promise.allSettled(running);
    },
  };
}

function prepareSite({ config, env, gitDir, hidden, ...folders }: LauncherOptions): Site {
  const scratchDir = makeFolder(folders.scratchDir);
  const cacheDir = makeFolder(folders.cacheDir);
  const realHome = env.HOME ?? env.USERPROFILE ?? homedir();
  const checkout = basename(gitDir) === '.git' ? dirname(gitDir) : gitDir;
  // Fresh names, in case a killed run left its folders here.
  const own = mkdtempSync(join(scratchDir, 'run-'));
  const emptyFile = join(own, 'empty');
  writeFileSync(emptyFile, '');

  return {
    hostEnv: env,
    passed: config.pass_env,
    programPath: trustedPath(env, [checkout, scratchDir, cacheDir]),
    realHome,
    home: makeFolder(join(own, 'home')),
    sharedDir: makeFolder(join(own, 'shared')),
    cacheDir,
    gitDir,
    emptyFile,
    writable: config.sandbox_writable.map((path) => (/^~(\/|$)/.test(path) ? resolve(realHome, path.slice(2)) : path)),
    hidden: [scratchDir, ...hidden],
  };
}

function makeFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return realpathSync.native(path);
}

/** Only what exists can be mounted, and inside the sandbox it is too late to make it. */
function makeWritableFolder(path: string): void {
  try {
    if (!existsSync(path)) mkdirSync(path, { recursive: true });
  } catch (error) {
    throw new UserError(
      `sandbox_writable names ${path}, which cannot be made (${messageOf(error)}). Create it first or remove it.`,
    );
  }
}
