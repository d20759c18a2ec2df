/** All that it takes to run a project's commands on its commits: the launcher, the workspace and the checks. */
import { createChecks } from '../checks/checks.js';
import { filesAt } from '../git/objects/committed-files.js';
import { folderForTrees } from '../git/trees/swap.js';
import type { Event } from '../loop/events.js';
import type { Checks } from '../loop/ports/checks.js';
import type { Workspace } from '../loop/ports/workspace.js';
import type { State } from '../loop/state.js';
import { DiskReserve } from '../process/disk-reserve.js';
import type { Launcher } from '../process/launcher.js';
import type { PromptLock } from '../store/prompt-lock.js';
import type { CommandHost } from './host.js';
import { launcherFor } from './launcher.js';
import { networkFor } from './network.js';
import { maskPassedSecrets } from './secrets.js';
import { workspaceFor } from './workspace.js';

interface CommandRuntime {
  launcher: Launcher;
  workspace: Workspace;
  checks: Checks;
  diskReserve: DiskReserve;
  close(): Promise<void>;
}

export async function openRuntime(
  host: CommandHost,
  lock: PromptLock,
  currentState: () => State,
  record: (event: Event) => void,
): Promise<CommandRuntime> {
  const { config, repository, log, sanitiser, usersCheckout } = host;
  const treesFolder = folderForTrees(repository, host.paths.trees);
  const secrets = [...host.secrets, ...maskPassedSecrets(host)];
  const diskReserve = new DiskReserve();
  diskReserve.holdIn(host.paths.scratch);
  diskReserve.holdIn(repository.gitDir);
  const network = networkFor(host, secrets, currentState, record);
  const launcher = await launcherFor(host, lock, treesFolder, network, diskReserve);
  const { homes } = launcher;
  const workspace = await workspaceFor(host, launcher, treesFolder, currentState);
  host.setOwnFilesShown?.(false);

  const checks = createChecks({
    config,
    launcher,
    log,
    redact: (text) => sanitiser.redact(text),
    filesAt: (commit) => filesAt(repository.git, commit),
    prefix: repository.prefix,
    usersCheckout,
  });

  async function close(): Promise<void> {
    // Removing copies of large folders takes seconds that a cancelled job does not have.
    const isAbandoned = host.abandon?.aborted ?? false;
    await launcher.close();
    diskReserve.release();
    // The runner empties its temporary folder after the job, and a hosted one is thrown away with it.
    const isLeftToRunner = config.host === 'action' && treesFolder === host.paths.trees;
    await workspace.close(isAbandoned || isLeftToRunner);
    if (!isAbandoned) homes.discard();
  }

  return { launcher, workspace, checks, diskReserve, close };
}
