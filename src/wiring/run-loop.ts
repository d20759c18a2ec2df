/** Puts the ports together and runs the driver. A host says only where things are, and how it talks to people. */
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createAgent } from '../agents/index.js';
import { settingsOf } from '../agents/roles.js';
import { createChecks } from '../checks/checks.js';
import type { Config } from '../config/config.js';
import { DEFAULT_CLAUDE_MODEL } from '../config/settings.js';
import { steeringFiles } from '../git/protection.js';
import type { Remote } from '../git/remote.js';
import type { Files, Repository } from '../git/repository.js';
import { openWorkspace } from '../git/workspace.js';
import { Driver } from '../loop/driver.js';
import type { EventOf } from '../loop/events.js';
import type { Clock, Ports } from '../loop/ports/index.js';
import type { State } from '../loop/state.js';
import { createLauncher } from '../process/create-launcher.js';
import { combineGuards, guardFiles } from '../process/guard.js';
import type { HostEnvironment, Launcher } from '../process/launcher.js';
import { isInside } from '../process/paths.js';
import { isRalphsFile, STATE_FOLDER } from '../store/names.js';
import { promptLock } from '../store/prompt-lock.js';

export interface Host extends Pick<Ports, 'source' | 'publisher' | 'store' | 'log' | 'sanitiser' | 'stop'> {
  config: Config;
  env: HostEnvironment;
  secrets: string[];
  /** The checkout to work in. */
  repository: Repository;
  remote: Remote;
  /** The project as the base has it. */
  files: Files;
  /** For the commits' trailers. */
  run: { id: string; url?: string };
  paths: {
    /** For this run alone. The host removes it. */
    scratch: string;
    /** Package caches, and installed agent CLIs. Both may outlive the run. */
    cache: string;
    tools: string;
    /** A file that lives as long as the checkout. */
    memory: string;
    /** Commits that an earlier run could not push. */
    bundle?: string;
    /** The files that hold the request. */
    prompts: string[];
    /** What a sandbox hides, and what is put back if a child changes it. */
    hidden: string[];
    guarded: string[];
  };
  /** Aborted when there is no time left even to commit. */
  abandon?: AbortSignal;
  /** Aborted when the children are to end with no grace. */
  kill?: AbortSignal;
}

const clock: Clock = {
  now: () => Date.now(),
  sleep: (ms, stop) => sleep(Math.max(0, ms), undefined, { signal: stop }).catch(() => undefined),
};

/** Without `start`, it goes on with the run that the state is in the middle of. */
export async function runLoop(host: Host, state: State, start: EventOf<'started'> | undefined): Promise<State> {
  const { config, env, repository, paths, log, sanitiser } = host;
  const lock = promptLock(paths.prompts, log);
  lock.restore();

  const scratchDir = join(paths.scratch, 'git');
  mkdirSync(scratchDir, { recursive: true });
  const stateFolder = `${repository.prefix}${STATE_FOLDER}/`;
  const workspace = await openWorkspace({
    ...host,
    scratchDir,
    author: config,
    memoryFile: paths.memory,
    bundle: paths.bundle,
    isState: (path) =>
      path.startsWith(stateFolder) && (path === stateFolder || isRalphsFile(path.slice(stateFolder.length))),
    trailers: () => trailersOf(host, driver.state),
  });
  const guarded = [...(await steeringFiles(repository, env)), ...paths.guarded];
  const everywhere = combineGuards(guardFiles(guarded, log), lock.guard);
  const inCheckout = guardFiles(
    paths.prompts.filter((path) => isInside(path, repository.root)),
    log,
  );
  // A sandbox keeps children in the checkout. At a terminal a change anywhere else is then the user's, and must stay.
  const guard = () => (config.host === 'terminal' && launcher.sandbox !== 'none' ? inCheckout : everywhere);
  const launcher: Launcher = await createLauncher({
    ...host,
    scratchDir: paths.scratch,
    cacheDir: paths.cache,
    gitDir: repository.commonDir,
    hidden: paths.hidden,
    guard: { around: (run) => guard().around(run) },
  });
  host.kill?.addEventListener('abort', () => void launcher.close());
  const instructions = await instructionsIn(host.files, repository.prefix);
  const { tree } = workspace;
  const agent = createAgent({
    config,
    env,
    launcher,
    tree,
    toolCache: paths.tools,
    log,
    instructions,
  });
  const checks = createChecks({ config, launcher, log, redact: (text) => sanitiser.redact(text) });

  const driver: Driver = new Driver(state, config, { ...host, workspace, agent, checks, clock });
  try {
    if (start) driver.record(start);
    driver.record({ type: 'prompt-lock-changed', permissions: lock.lock() });
    await driver.run(host.abandon);
  } finally {
    await agent.close();
    await launcher.close();
    driver.record({ type: 'prompt-lock-changed', permissions: lock.restore() });
    workspace.close();
  }
  return driver.state;
}

function trailersOf({ config, run }: Host, { escalated }: State) {
  const { agent, model = agent === 'claude' ? DEFAULT_CLAUDE_MODEL : agent } = settingsOf('worker', config);
  return {
    'Ralph-Run-Id': run.id,
    'Ralph-Run-Url': run.url,
    'Ralph-Worker-Model': escalated ? config.escalation_model : model,
  };
}

async function instructionsIn(files: Files, prefix: string): Promise<string | undefined> {
  const texts = new Set<string | undefined>();
  for (const folder of new Set(['', prefix])) {
    for (const name of ['CLAUDE.md', '.claude/CLAUDE.md', 'AGENTS.md']) texts.add(await files.read(folder + name));
  }
  return [...texts].filter(Boolean).join('\n\n') || undefined;
}
