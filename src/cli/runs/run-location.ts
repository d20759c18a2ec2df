/** Which repository and which run a command is about, and where that run keeps its files. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { readRunnerFile, type RunnerFile } from '../../config/files/runner-file.js';
import type { Layer } from '../../config/resolve.js';
import { Settings } from '../../config/settings.js';
import { UserError } from '../../errors.js';
import { openRepository, type Repository } from '../../git/repository.js';
import { digest } from '../../loop/digest.js';
import type { HostEnvironment } from '../../process/launcher.js';
import { decodeText } from '../../text/decode.js';
import { locateWorktree } from './worktree-location.js';

const RUNNER_FILE = 'ralph.config.toml';
/** A run's name must be valid as a folder, a branch and a Consul key. */
const NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]{0,59}$/u;
const NOT_IN_A_BRANCH = /\.\.|\.(lock)?$/;

/** The start of the name of a folder, in a run's, that holds files of the user's which were in the way. */
export const SET_ASIDE = 'set-aside-';

/** The flags that every command takes. */
export interface Target {
  env: HostEnvironment;
  repo?: string;
  name?: string;
  issue?: string;
}

export interface RunLocation {
  env: HostEnvironment;
  /** The user's checkout. Its `cwd` is the folder that the command was pointed at. */
  repository: Repository;
  name: string;
  issue: number | undefined;
  paths: ReturnType<typeof pathsOf>;
  /** Settings that every other source beats. */
  fallbacks: Layer[];
}

export async function locateRun(target: Target): Promise<RunLocation> {
  const { env } = target;
  const name = nameOf(target);
  const start = resolve(target.repo ?? '.');
  const pointer = runnerFileIn(start);
  const pointed = target.repo === undefined ? pointer?.targetRepoPath : undefined;
  const folder = pointed ? resolve(start, pointed.replace(/^~(?=$|[\\/])/, homedir)) : start;

  const repository = await openRepository(folder, env);
  if (!repository) {
    const fix = pointed ? `Correct target_repo_path in ${RUNNER_FILE}` : 'Run `git init`, or name one with --repo';
    throw new UserError(`${folder} is not in a git repository. ${fix}.`);
  }
  const runnerFile = pointer ?? runnerFileIn(repository.root);
  const fallbacks = runnerFile ? [runnerFile.layer] : [];
  return { env, repository, name, issue: issueOf(target), paths: pathsOf(repository, name, env), fallbacks };
}

export function nameOf(target: Target): string {
  const issue = issueOf(target);
  const name = target.name ?? (issue === undefined ? 'default' : `issue-${issue}`);
  if (issue !== undefined && name !== `issue-${issue}`) {
    throw new UserError(`The run for --issue ${issue} is always named issue-${issue}. Leave out --name.`);
  }
  if (isRunName(name)) return name;
  throw new UserError(`--name must be up to 60 letters, digits, "-", "_" or "." that can name a branch, got "${name}"`);
}

export function isRunName(name: string): boolean {
  return NAME.test(name) && !NOT_IN_A_BRANCH.test(name);
}

/** Another run of the same repository. */
export function runNamed({ env, repository, fallbacks }: RunLocation, name: string): RunLocation {
  return { env, repository, name, issue: undefined, paths: pathsOf(repository, name, env), fallbacks };
}

function issueOf({ issue }: Target): number | undefined {
  const { data, error } = Settings.shape.issue_number.safeParse(issue?.replace(/^#/, ''));
  if (error) throw new UserError(`--issue must be the number of an issue, got "${issue ?? ''}"`);
  return data;
}

/** A command line that is about the same run. */
export function commandFor({ name }: RunLocation, command: string): string {
  return name === 'default' ? `ralph ${command}` : `ralph ${command} --name ${name}`;
}

/** A file that the command line names: from `--repo` if it is there, as with `git -C`, or else from here. */
export function fileNamed({ repository }: RunLocation, path: string): string | undefined {
  return [resolve(repository.cwd, path), resolve(path)].find(isFile);
}

export function isFile(path: string): boolean {
  // Unlike statSync, existsSync takes text of any length.
  return existsSync(path) && statSync(path).isFile();
}

function runnerFileIn(folder: string): RunnerFile | undefined {
  const file = join(folder, RUNNER_FILE);
  return isFile(file) ? readRunnerFile(decodeText(readFileSync(file), RUNNER_FILE), RUNNER_FILE) : undefined;
}

function pathsOf({ commonDir, root }: Repository, name: string, env: HostEnvironment) {
  const usual = envPaths('ralph', { suffix: '' });
  const chosen = (folder: string | undefined) => (folder && isAbsolute(folder) ? join(folder, 'ralph') : undefined);
  // Only Linux has a folder for state. Elsewhere the library would offer the one for logs, which people empty.
  const states = chosen(env.XDG_STATE_HOME) ?? (process.platform === 'linux' ? usual.log : usual.data);
  const caches = chosen(env.XDG_CACHE_HOME) ?? usual.cache;

  const project = `${basename(dirname(commonDir))}-${digest(commonDir).slice(0, 8)}`;
  const run = join(states, project, name);
  const { worktree, homes } = locateWorktree(run, [homedir(), dirname(root)]);
  return {
    /** Every run of every repository. */
    states,
    run,
    context: join(run, 'context'),
    worktree,
    /** Holds the trees while they are not in the worktree. */
    trees: `${worktree}.trees`,
    /** Where the worktrees that are not in `states` are. */
    worktreeHomes: homes,
    checkoutRecord: join(run, 'checkout.json'),
    record: join(run, 'run.json'),
    log: join(run, 'agent.log'),
    owner: join(run, 'pid'),
    control: join(run, 'control'),
    seeds: join(run, 'seeds'),
    scratch: join(run, 'scratch'),
    cache: join(caches, 'projects', project),
    /** Runs that are live together must not replace each other's caches. */
    runCache: join(caches, 'projects', project, 'runs', name),
    tools: join(caches, 'tools'),
  };
}
