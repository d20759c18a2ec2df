import type { ChildProcess } from 'node:child_process';
import type { Environment, HostEnvironment, Launch, SandboxName } from '../launcher.js';

/** What all the launches of one run have in common. */
export interface Site {
  hostEnv: HostEnvironment;
  /** The names in `pass_env`. */
  passed: string[];
  /** The PATH on which Ralph looks for the programs that it runs outside the sandbox. */
  programPath: string;
  realHome: string;
  home: string;
  sharedDir: string;
  cacheDir: string;
  gitDir: string;
  /** Mounted over a file to hide it. */
  emptyFile: string;
  /** From `sandbox_writable`. A relative path starts at the tree's root. */
  writable: string[];
  hidden: string[];
}

export interface Child {
  process: ChildProcess;
  /** Sends SIGINT to the command, on which an agent reports its cost and leaves. */
  interrupt(): void;
  /** Kills whatever still runs. It is called however the child ended, and never fails. */
  end(): Promise<void>;
}

export interface Sandbox {
  name: SandboxName;
  /** `env` is the scrubbed environment, to which the launch's own is still to be added. */
  start(launch: Launch, env: Environment): Child;
}
