/** A folder that holds one commit's files. */
export interface Tree {
  root: string;
  /** Where commands run: the root, or `working_directory` below it. */
  cwd: string;
}

export interface CommandResult {
  command: string;
  ending: 'passed' | 'failed' | 'timed-out' | 'stopped';
  durationMs: number;
  /** The telling part of the output, redacted and short enough for a prompt. */
  excerpt: string;
  /** The whole output, where an agent can read it. */
  logPath: string;
}

export interface Checks {
  /**
   * Runs `setup` in a tree unless it already has with these lock files. Gives the command that failed or else the last
   * one, and undefined if there was nothing to do.
   */
  setUp(tree: Tree, timeoutMs: number, stop: AbortSignal): Promise<CommandResult | undefined>;
  run(command: string, tree: Tree, timeoutMs: number, stop: AbortSignal): Promise<CommandResult>;
}
