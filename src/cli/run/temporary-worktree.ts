/** A checkout for a command that must leave every run, and the user's own files, as they are. */
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import type { CommandHost } from '../../wiring/host.js';
import type { Project } from '../project.js';
import { locateRun, type Target } from '../runs/run-location.js';
import { createWorktree, deleteRunFiles, openWorktree } from '../runs/worktree.js';
import type { Terminal } from '../screen/terminal.js';
import { terminalHost } from './host.js';
import { onInterrupt } from './interrupt.js';

interface Purpose {
  /** The command's name, which the worktree's and the branch's start with. */
  command: string;
  project: Project;
  terminal: Terminal;
}

/** `use` may make a branch of the name that it is given. That is removed afterwards too. */
export async function inTemporaryWorktree<Result>(
  { env, repo }: Target,
  { command, project, terminal }: Purpose,
  use: (host: CommandHost, branch: string) => Promise<Result>,
): Promise<Result> {
  const { log } = terminal;
  const name = `ralph-${command}-${randomUUID().slice(0, 8)}`;
  const location = await locateRun({ env, repo, name });
  const { repository, paths } = location;
  const stopping = new AbortController();
  const kill = onInterrupt(stopping, log);
  log.setLevel(project.config.log_level);

  mkdirSync(paths.scratch, { recursive: true });
  try {
    await createWorktree(location, project, log);
    const worktree = await openWorktree(location, project);
    const { remote } = project;
    return await use(
      terminalHost(location, { project, terminal, worktree, remote, runId: name, stop: stopping.signal, kill }),
      name,
    );
  } finally {
    await repository.git.attempt(['update-ref', '-d', `refs/heads/${name}`]);
    await deleteRunFiles(location);
  }
}
