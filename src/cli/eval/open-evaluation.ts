/** Takes the lock, makes the work folder and reads the settings. */
import { mkdirSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Config } from '../../config/config.js';
import type { Layer } from '../../config/resolve.js';
import type { Git } from '../../git/git.js';
import type { Repository } from '../../git/repository.js';
import { tryRemove } from '../../process/files/remove.js';
import { lockRun } from '../runs/lock.js';
import { openProject } from '../project.js';
import type { RunLocation } from '../runs/run-location.js';
import { onInterrupt } from '../run/interrupt.js';
import type { Terminal } from '../screen/terminal.js';
import type { Evaluation } from './evaluation.js';
import { copiesOf, withoutPathsInto } from './leaks.js';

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
    removeWorkFolder(location);
    release();
  });
  const kill = onInterrupt(stopping, log);
  tryRemove(paths.worktree);

  const source = readerOf(repository, join(paths.worktree, 'objects'));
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

/** Under a home of worktrees, the folders of the run and of the project go too, unless they hold something else. */
function removeWorkFolder({ paths }: RunLocation): void {
  tryRemove(paths.worktree);
  const ofRun = dirname(paths.worktree);
  const ofProject = dirname(ofRun);
  if (!paths.worktreeHomes.includes(dirname(ofProject))) return;
  try {
    rmdirSync(ofRun);
    rmdirSync(ofProject);
  } catch {
    // Another run's worktree is there, or a file that a check left and that cannot be removed.
  }
}

/** The repository's git, except that new objects go to `folder`: temporary packs, and what a partial clone fetches. */
function readerOf({ git, commonDir }: Repository, folder: string): Git {
  mkdirSync(join(folder, 'pack'), { recursive: true, mode: 0o700 });
  const borrowed = JSON.stringify(join(commonDir, 'objects'));
  return git.with({ env: { GIT_OBJECT_DIRECTORY: folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: borrowed } });
}
