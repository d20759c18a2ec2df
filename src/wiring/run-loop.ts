/** Puts the ports together and runs the driver. */
import { createAgent, readKnowledge } from '../agents/index.js';
import { openCommitTree } from '../git/objects/commit-tree.js';
import { Driver } from '../loop/driver/driver.js';
import { Recorder } from '../loop/driver/recorder.js';
import type { EventOf } from '../loop/events.js';
import type { Store } from '../loop/ports/store.js';
import type { State } from '../loop/state.js';
import type { DiskReserve } from '../process/disk-reserve.js';
import { scrubEnvironment } from '../process/environment.js';
import { narrate } from '../report/log/narration.js';
import { promptLock } from '../store/prompt-lock.js';
import { clock } from './clock.js';
import type { Host } from './host.js';
import { openRuntime } from './runtime.js';

/** Without `start`, it goes on with the run that the state is in the middle of. */
export async function runLoop(host: Host, state: State, start: EventOf<'started'> | undefined): Promise<State> {
  const { config, env, repository, paths, log } = host;
  const lock = promptLock(paths.prompts, log);
  lock.restore();

  const runtime = await openRuntime(
    host,
    lock,
    () => driver.state,
    (event) => driver.record(event),
  );
  const { launcher, workspace, checks, diskReserve } = runtime;
  const tree = { root: repository.root, cwd: repository.cwd };

  const agent = createAgent({
    config,
    env,
    launcher,
    tree,
    toolCache: paths.tools,
    log,
    readKnowledge: () => knowledgeOf(host, launcher.home),
    withOwnFiles: (run) => withOwnFiles(host, run),
    hatNotes: host.store.hatNotes,
    sanitiser: host.sanitiser,
  });
  const stop = AbortSignal.any([host.stop, diskReserve.signal]);
  const driver: Driver = new Driver(state, config, {
    source: host.source,
    rules: host.rules,
    subIssues: host.subIssues,
    publisher: host.publisher,
    log,
    sanitiser: host.sanitiser,
    store: storeFor(host, diskReserve),
    stop,
    workspace,
    agent,
    checks,
    clock,
    narrate: (event, current) => narrate(event, current, config, log),
  });
  try {
    if (start) driver.record(start);
    if (launcher.fallbackReason !== undefined) {
      const confinement = { unsandboxed: launcher.fallbackReason, blockedHosts: [] };
      driver.record({ type: 'confinement-changed', confinement });
    }
    driver.record({ type: 'prompt-lock-changed', permissions: lock.lock() });
    await driver.run(host.abandon);
  } finally {
    await agent.close();
    await runtime.close();
    // This save comes after the agents' tree is back in place, so that the job's later steps see Ralph's files.
    driver.record({ type: 'prompt-lock-changed', permissions: lock.restore() });
  }
  return driver.state;
}

async function withOwnFiles<T>(host: Host, run: () => Promise<T>): Promise<T> {
  host.setOwnFilesShown?.(true);
  try {
    return await run();
  } finally {
    host.setOwnFilesShown?.(false);
  }
}

function storeFor(host: Host, diskReserve: DiskReserve): Store {
  return {
    keepPatch: (name, patch) => host.store.keepPatch(name, patch),
    save(state, event) {
      // On a full disk this save is skipped. The next one, after the child has ended, holds all that it would have.
      if (!diskReserve.makeRoom()) return;
      host.store.save(state, event);
      host.onSaved(event);
    },
  };
}

async function knowledgeOf({ config, env, secrets, repository, files, log }: Host, home: string) {
  const { cwd } = repository;
  // `CLAUDE_PROJECT_DIR` and `workspaceFolder` name the project's folder in Claude's and VS Code's MCP configuration.
  const folders = { HOME: home, PWD: cwd, CLAUDE_PROJECT_DIR: cwd, workspaceFolder: cwd };
  return readKnowledge({
    base: await openCommitTree(repository.git, files.commit),
    prefix: repository.prefix,
    mcpConfig: config.mcp_config,
    env: { ...scrubEnvironment(env, config.pass_env, secrets), ...folders },
    log,
  });
}

/** Ends a run that failed where the driver could not catch it. `start` is the run's start, unless that is saved. */
export function recordFailure(
  { config, store, sanitiser }: Pick<Host, 'config' | 'store' | 'sanitiser'>,
  state: State,
  start: EventOf<'started'> | undefined,
  error: unknown,
): State {
  // The host reports the outcome itself, so there is nothing to narrate.
  const recorder = new Recorder(state, config, { clock, store, sanitiser, narrate: () => undefined });
  if (start) recorder.record(start);
  const outcome = recorder.recordError(error);
  recorder.record({ type: 'concluded', outcome });
  return recorder.state;
}
