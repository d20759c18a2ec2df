/** Takes the lock, makes the work folder and reads the settings. */
import { join } from 'node:path';
import type { Config } from '../../config/config.js';
import type { Layer } from '../../config/resolve.js';
import { withObjectsIn } from '../../git/inspect/inspection.js';
import { tryRemove } from '../../process/files/remove.js';
import { openProject } from '../project.js';
import { onInterrupt } from '../run/interrupt.js';
import { lockRun } from '../runs/lock.js';
import type { RunLocation } from '../runs/run-location.js';
import { removeEmptyFoldersAbove } from '../runs/worktree-location.js';
import type { Terminal } from '../screen/terminal.js';
import type { Evaluation } from './evaluation.js';
import { copiesOf, withoutPathsInto } from './repository/leaks.js';

interface OpenOptions {
  flags: Layer;
  terminal: Terminal;
  stopping: AbortController;
  /** Files outside the repository that hold answers. */
  answerFiles: string[];
}

export async function openEvaluation(location: RunLocation, options: OpenOptions): Promise<Evaluation> {
  const { flags, terminal, stopping, answerFiles } = options;
  const { repository, paths, env } = location;
  const { log } = terminal;
  const release = await lockRun(location);
  // An exit handler also runs after an error or a second Ctrl-C. After a kill, the next run empties the folder.
  process.on('exit', () => {
    tryRemove(paths.worktree);
    removeEmptyFoldersAbove(paths);
    release();
  });
  const kill = onInterrupt(stopping, log);
  tryRemove(paths.worktree);

  const source = withObjectsIn(repository, join(paths.worktree, 'objects'));
  const project = await openProject({ ...location, repository: { ...repository, git: source } }, { flags, log });
  if (project.config.mcp_config) log.warn('mcp_config is left out, since a server could fetch the answers.');
  const config: Config = {
    ...project.config,
    plan: undefined,
    mcp_config: undefined,
    withoutWebTools: true,
    // A prompt shows the latest commits' subjects as examples of style, and those may describe the answers.
    subjectStyle: undefined,
  };
  log.setLevel(config.log_level);

  const warned = new Set<string>();
  return {
    location: { ...location, env: withoutPathsInto(repository.root, env) },
    project,
    config,
    source,
    // The caches of other runs hold what was built from later commits.
    hidden: [...(await copiesOf(repository)), paths.cache, ...answerFiles],
    terminal,
    warnOnce(text) {
      if (!warned.has(text)) log.warn(text);
      warned.add(text);
    },
    stop: stopping.signal,
    kill,
  };
}
