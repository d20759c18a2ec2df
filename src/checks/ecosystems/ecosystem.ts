import type { WorkflowJob } from '../detection/workflows.js';
import type { Folder } from '../project-files.js';
import type { Call } from '../shell.js';

/** The kinds of check, in the order in which they run, cheapest first. */
export const KINDS = ['format', 'lint', 'type', 'build', 'test'] as const;
export type CheckKind = (typeof KINDS)[number];

/** A command for the folder in which it was found. */
export interface Check {
  command: string;
  kind: CheckKind;
  /** The file that suggests it, by its name in that folder. */
  file: string;
  /**
   * What has to pass when the folder is the working directory: this command or a narrower one. A check without it is
   * dropped if it cannot pass on the base.
   */
  required?: string;
}

export interface SetupStep {
  /** The name is the same for every commit, though the command may differ. */
  name: string;
  command: string;
  /** From the repository's root: '' or ending in a slash. */
  folder: string;
  /** It is dropped for the run if it fails on the base. */
  optional: boolean;
}

export interface SetupContext {
  /** The working directory in the judged commit. */
  workingDirectory: Folder;
  /** The working directory in the commit on which the job's earlier steps ran. */
  jobDirectory: Folder;
  /** The working directory and each other folder in which a check runs. */
  folders: Folder[];
  /** Ralph does everything, provides only tools beside the user's own `setup`, or was told to do nothing. */
  mode: 'all' | 'tools' | 'none';
  /** The jobs for pull requests that run a check. */
  jobs: WorkflowJob[];
  /** `calls` are those of the command and of the scripts that it runs. */
  checks: { command: string; kind: CheckKind; folder: string; calls: Call[] }[];
  leftByJob: (path: string) => boolean;
  usersCheckout: string | undefined;
}

/** A named command of the project: a package's script, a Makefile's target. */
export interface Script {
  name: string;
  body: string;
  folder: string;
}

export interface Ecosystem {
  /** A name that matches marks a project's folder. */
  marker: RegExp;
  /** It only starts other tools, so beside them it would mostly run the same tests again. */
  isTaskRunner?: boolean;
  /** `ci` holds what the workflows call in this folder. */
  checks(folder: Folder, ci: Call[]): Check[] | Promise<Check[]>;
  /** The scripts that these words run in this folder, if any. */
  scripts?(words: string[], folder: Folder): Promise<Script[]>;
  setup?(context: SetupContext): SetupStep[] | Promise<SetupStep[]>;
  /** The program to install for this project, where Ralph does not provide it. */
  toolchain?(folder: Folder): Toolchain | undefined | Promise<Toolchain | undefined>;
}

export interface Toolchain {
  program: string;
  /** Inputs for its set-up action, in place of the usual ones. */
  inputs?: Record<string, string>;
}

export function isProject({ names }: Folder, { marker }: Pick<Ecosystem, 'marker'>): boolean {
  return names.some((name) => marker.test(name));
}

/** The first name in the folder that matches an ecosystem's marker. */
export function markerFile({ names }: Folder, marker: RegExp): string | undefined {
  return names.find((name) => marker.test(name));
}

/** What a task runner's target for the tests is usually called, in order of preference. */
export const TEST_TARGETS = ['test', 'check'];

/** The test command that has to pass. */
export function requiredTest(command: string, file: string): Check {
  return { command, kind: 'test', file, required: command };
}

/** One optional step for each folder that has `file`, unless the user has a `setup` of their own. */
export function installSteps({ folders, mode }: SetupContext, file: string, command: string): SetupStep[] {
  return folders
    .filter((folder) => mode === 'all' && folder.has(file))
    .map(({ path }) => ({ name: `Install the dependencies of ${path}${file}`, command, folder: path, optional: true }));
}
