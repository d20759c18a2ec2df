/** The terminal as a host of the project's commands, for `ralph run` and for `ralph doctor --run-checks`. */
import { join, relative } from 'node:path';
import type { Remote } from '../../git/remote/remote.js';
import type { Repository } from '../../git/repository.js';
import { isInside } from '../../process/paths.js';
import type { CommandHost, Host } from '../../wiring/host.js';
import type { Project } from '../project.js';
import type { RunLocation } from '../runs/run-location.js';
import type { Terminal } from '../screen/terminal.js';

/** At a terminal the log and the outcome are all that people see. */
export const NO_PUBLISHER: Host['publisher'] = { publish: ({ pullRequest }) => Promise.resolve({ pullRequest }) };

interface TerminalHostOptions {
  project: Project;
  terminal: Terminal;
  worktree: Repository;
  remote: Remote;
  runId: string;
  stop: AbortSignal;
  kill: AbortSignal;
  /** The file that holds the request. */
  prompt?: string;
  /** Commits that the remote lacks. */
  bundle?: string;
}

export function terminalHost(location: RunLocation, options: TerminalHostOptions): CommandHost {
  const { env, paths, repository } = location;
  const { project, terminal, worktree, prompt } = options;
  return {
    config: project.config,
    env,
    secrets: terminal.secrets,
    sanitiser: terminal.sanitiser,
    log: terminal.log,
    repository: worktree,
    remote: options.remote,
    files: project.files,
    usersCheckout: repository.root,
    run: { id: options.runId },
    paths: {
      scratch: paths.scratch,
      cache: paths.runCache,
      tools: paths.tools,
      trees: paths.trees,
      checkoutRecord: paths.checkoutRecord,
      bundle: options.bundle,
      prompts: prompt ? promptFiles(prompt, repository, worktree) : [],
      hidden: [paths.states, ...paths.worktreeHomes],
      guarded: [paths.checkoutRecord, paths.record],
    },
    stop: options.stop,
    kill: options.kill,
  };
}

/** A prompt that is committed has a copy in the worktree, which is the one that an agent comes across. */
function promptFiles(prompt: string, usersCheckout: Repository, worktree: Repository): string[] {
  if (!isInside(prompt, usersCheckout.root)) return [prompt];
  return [prompt, join(worktree.root, relative(usersCheckout.root, prompt))];
}
