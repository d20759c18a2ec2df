import type { Config } from '../config/config.js';
import type { AgentCall, AgentFailure, AgentResult } from '../loop/ports/agent.js';
import type { Tree } from '../loop/ports/checks.js';
import type { Log } from '../loop/ports/log.js';
import type { HatNotesStore } from '../loop/ports/store.js';
import type { Usage } from '../loop/spend/spend.js';
import type { Exit, HostEnvironment, Launch, Launcher } from '../process/launcher.js';
import type { Sanitiser } from '../text/sanitiser.js';
import type { Knowledge } from './knowledge/knowledge.js';

export interface AgentHost {
  config: Config;
  env: HostEnvironment;
  launcher: Launcher;
  tree: Tree;
  /** A folder outside the checkout where installed CLIs are kept between runs. */
  toolCache: string;
  log: Log;
  sanitiser: Pick<Sanitiser, 'redact'>;
  hatNotes: HatNotesStore;
  /** Shows Ralph's files in `.ralph/` for as long as `run` takes. */
  withOwnFiles<T>(run: () => Promise<T>): Promise<T>;
  /** Called once, before the first child starts. Throws a `UserError` for settings that name what is not there. */
  readKnowledge(): Promise<Knowledge>;
}

/** One call, with the settings of its role worked out. */
export interface Invocation {
  call: AgentCall;
  model: string | undefined;
  /** What the settings file adds to the program's arguments. */
  extraArgs: string[];
  maxTurns: number | undefined;
  tools: string[];
  /** `allInstructions` gives its instructions as one text. */
  knowledge: Knowledge;
  /** The files that hold the call's images. */
  imageFiles: string[];
  /** A folder that no earlier child has seen. It is removed after the call. */
  scratch: string;
  /** Runs the agent within the call's deadline, with the variables and the PATH that every back end shares. */
  launch(child: AgentLaunch): Promise<Exit>;
}

export type AgentLaunch = Pick<Launch, 'command' | 'env' | 'mounts' | 'reaches' | 'input' | 'onLine'> & {
  stop?: AbortSignal;
};

/** Makes one call. A hat's events are collected in the same way for every back end, so it leaves `emitted` out. */
export type Invoke = (invocation: Invocation) => Promise<AgentResult>;

export interface Backend {
  /** Finds or installs what calls will need. Throws a `UserError` if they could not work. */
  prepare(host: AgentHost): Promise<Invoke>;
}

export const fatal = (message: string): AgentFailure => ({ kind: 'fatal', message });
export const transient = (message: string): AgentFailure => ({ kind: 'transient', message });

export function failed(failure: AgentFailure, usage: Usage): AgentResult {
  return { kind: 'failed', failure, usage };
}

export function cutOff(exit: Exclude<Exit, { kind: 'exited' }>, usage: Usage): AgentResult {
  return { kind: 'cut-off', by: exit.kind === 'timed-out' ? 'time' : 'stop', usage };
}

/** The shell's exit codes for a program that is missing or cannot be run. */
export const couldNotStart = (code: number) => code === 126 || code === 127;
