/** What every step of an evaluation works with. */
import type { Config } from '../../config/config.js';
import type { Git } from '../../git/git.js';
import type { Project } from '../project.js';
import type { RunLocation } from '../runs/run-location.js';
import type { Terminal } from '../screen/terminal.js';

export interface Evaluation {
  /** Its `env` is the one for children, and its worktree is the folder of the instances' repositories. */
  location: RunLocation;
  /** The project as it is today, whose settings are the ones being measured. */
  project: Project;
  config: Config;
  /** Reads the user's repository, and writes no object there. */
  source: Git;
  /** Where the answers could be read, and a sandbox must not show. */
  hidden: string[];
  terminal: Terminal;
  /** Warns unless it has said the same before, since every instance would. */
  warnOnce: (text: string) => void;
  stop: AbortSignal;
  /** Aborted by a second Ctrl-C. */
  kill: AbortSignal;
}
