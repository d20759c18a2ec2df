import { existsSync, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Config } from '../config/config.js';
import { messageOf, UserError } from '../errors.js';
import type { TreeName } from '../loop/ports/checks.js';
import type { Log } from '../loop/ports/log.js';
import { scrubEnvironment, withheldNames } from './environment.js';
import type { Guard } from './guard.js';
import { Homes } from './home/homes.js';
import { planHome, type HomePlan } from './home/plan.js';
import { restrictionsOf, toolsOf, withOwnHome } from './home/variables.js';
import type { Environment, Exit, HostEnvironment, Launch, Launcher, SandboxName } from './launcher.js';
import { closeNetwork, type NetworkOptions } from './network/closed-network.js';
import { trustedPath } from './programs.js';
import { chooseSandbox } from './sandboxes/choose.js';
import { runnerCredentials } from './sandboxes/runner-credentials.js';
import type { SandboxContext, TreeAccess } from './sandboxes/sandbox.js';
import { supervise } from './supervise.js';

export interface LauncherOptions {
  config: Pick<
    Config,
    | 'host'
    | 'sandbox'
    | 'sandbox_writable'
    | 'container_image'
    | 'pass_env'
    | 'allowed_hosts'
    | 'commit_author_name'
    | 'commit_author_email'
  >;
  env: HostEnvironment;
  /** Ralph's temporary folder for this run, which the caller removes. A sandbox shows only the tree's own part of it. */
  scratchDir: string;
  /** Keeps the package caches as the base's setup and checks left them. It may outlive the run. */
  cacheDir: string;
  /** The repository's common git directory. */
  gitDir: string;
  hidden: string[];
  /** A variable that holds one of these values is withheld, whatever its name. */
  secrets: string[];
  guardIn(sandbox: SandboxName): Guard;
  /** Used only under `allowed_hosts`. */
  network: NetworkOptions;
  log: Pick<Log, 'say' | 'warn'>;
  /** Ends the installation of a sandbox. */
  stop?: AbortSignal;
}

export async function createLauncher(options: LauncherOptions): Promise<Launcher> {
  const { config, secrets } = options;
  const scratchDir = makeFolder(options.scratchDir);
  // Fresh names, in case a killed run left its folders here.
  const own = mkdtempSync(join(scratchDir, 'run-'));
  const env = scrubEnvironment(options.env, config.pass_env, secrets);
  const context = prepareContext(options, scratchDir, own, env);

  const sandbox = await chooseSandbox(config, context, options.log, options.stop);
  const network = config.allowed_hosts && closeNetwork(config.allowed_hosts, context, options.network);
  const guard = options.guardIn(sandbox.name);
  if (sandbox.name !== 'none') context.writable.filter((path) => isAbsolute(path)).forEach(makeWritableFolder);

  const author = { name: config.commit_author_name, email: config.commit_author_email };
  const planOptions = { context, host: config.host, sandbox: sandbox.name, env, secrets, author };
  const plan = planHome(planOptions);
  const homes = new Homes(plan, makeFolder(join(own, 'homes')), options.cacheDir);

  /** A person's agents need the logins in their HOME, and with no sandbox nothing could keep them out of it. */
  const hasUsersHome = (name: TreeName) => name === 'agents' && config.host === 'terminal' && sandbox.name === 'none';
  const environmentOf = (name: TreeName) =>
    hasUsersHome(name) ? env : withOwnHome(plan, planOptions, homes.folderOf(name));

  async function run(launch: Launch): Promise<Exit> {
    const name = launch.tree.name ?? 'agents';
    await homes.provide(name);
    const folder = homes.folderOf(name);
    const tools = toolsOf(folder);
    const treeAccess = accessTo(plan, folder, tools.folder, { ...environmentOf(name), ...tools.env });
    const withTools = { ...launch, pathPrefix: [...(launch.pathPrefix ?? []), ...tools.path] };
    const start = (child: Launch, childAccess: TreeAccess) =>
      guard.around(() => supervise(() => sandbox.start(child, childAccess), launch, closing.signal));
    return network ? network.run(withTools, treeAccess, start) : start(withTools, treeAccess);
  }

  const closing = new AbortController();
  const running = new Set<Promise<Exit>>();
  return {
    sandbox: sandbox.name,
    fallbackReason: sandbox.fallbackReason,
    home: environmentOf('agents').HOME ?? context.realHome,
    homes,
    sharedDir: context.sharedDir,
    restrictions: restrictionsOf(plan, planOptions),
    run(launch) {
      const exit = run(launch);
      running.add(exit);
      return exit.finally(() => running.delete(exit));
    },
    async close() {
      closing.abort();
      await Promise.allSettled(running);
    },
  };
}

/** `folder` holds the tree's copies of the plan's areas. */
function accessTo(plan: HomePlan, folder: string, toolsFolder: string, env: Environment): TreeAccess {
  const areas = [plan.home, ...plan.others].map((area) => {
    const source = join(folder, area.name);
    return { source, path: plan.isInPlace ? area.path : source };
  });
  return {
    env,
    own: [...areas, { path: toolsFolder, source: toolsFolder }],
    readOnly: plan.uncopied,
    hidden: [...plan.credentials, ...plan.ofRunner],
  };
}

function prepareContext(
  options: LauncherOptions,
  scratchDir: string,
  own: string,
  scrubbed: Environment,
): SandboxContext {
  const { config, env, gitDir, hidden } = options;
  const realHome = env.HOME ?? env.USERPROFILE ?? homedir();
  const checkout = basename(gitDir) === '.git' ? dirname(gitDir) : gitDir;

  const [emptyFile, eventStub] = [join(own, 'empty'), join(own, 'event.json')];
  writeFileSync(emptyFile, '');
  writeFileSync(eventStub, '{}\n');

  return {
    hostEnv: env,
    passed: config.pass_env,
    withheld: withheldNames(env, scrubbed),
    programPath: trustedPath(env, [checkout, scratchDir, options.cacheDir]),
    realHome,
    sharedDir: makeFolder(join(own, 'shared')),
    checkout,
    gitDir,
    emptyFile,
    eventStub,
    writable: config.sandbox_writable.map((path) => (/^~(\/|$)/.test(path) ? resolve(realHome, path.slice(2)) : path)),
    hidden: [scratchDir, ...hidden],
    runnerCredentials: runnerCredentials(env, checkout),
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
