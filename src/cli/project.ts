/** The project as a run sees it: the base, the settings and the request. */
import { readFileSync } from 'node:fs';
import { basename, dirname, join, posix, relative, resolve, sep } from 'node:path';
import type { Config } from '../config/config.js';
import { resolveSettings, type Layer } from '../config/resolve.js';
import { UserError } from '../errors.js';
import { filesAt, type Files } from '../git/objects/committed-files.js';
import { localRemote, type Remote } from '../git/remote/remote.js';
import { pathIn, type Repository } from '../git/repository.js';
import type { Log } from '../loop/ports/log.js';
import { isInside, realPath } from '../process/paths.js';
import { decodeText } from '../text/decode.js';
import { configure } from '../wiring/configure.js';
import { recordOf } from './runs/record.js';
import { fileNamed, isFile, type RunLocation } from './runs/run-location.js';

export interface Project {
  remote: Remote;
  /** The base's files. */
  files: Files;
  config: Config;
  /** The working directory, from the repository's root and in the user's checkout. */
  prefix: string;
  folder: string;
  /** The plan, from the repository's root. */
  planPath: string | undefined;
}

export interface ProjectOptions {
  flags: Layer;
  /** A plan that an earlier command line named, or that was found in its usual place. */
  plan?: string;
  /** Where the base is, if not in this repository. */
  remote?: Remote;
  log: Pick<Log, 'warn'>;
}

export async function openProject(location: RunLocation, options: ProjectOptions): Promise<Project> {
  const { repository } = location;
  const record = recordOf(location);
  const remembered = { values: { working_directory: record.workingDirectory, plan: options.plan } };
  const early = resolveSettings(options.flags, remembered);
  const folder = resolve(repository.root, early.working_directory);
  const prefix = posix.join(fromRoot(repository, folder, 'working_directory'), '/').replace(/^\//, '');

  // Remembered, so that switching branches does not merge another one into the work.
  const baseBranch = early.base_branch ?? record.base ?? (await currentBranch(repository));
  const remote = options.remote ?? localRemote(repository.git, baseBranch);
  const files = filesAt(repository.git, await remote.base());
  if (prefix !== '' && (await files.names(prefix)).length === 0) {
    throw new UserError(
      `working_directory names ${prefix}, which the base does not have. Commit it, or correct the path.`,
    );
  }

  const fromFlags = resolveSettings(options.flags);
  const plan = fromFlags.plan && posix.relative(`/${prefix}`, `/${planNamed(location, fromFlags.plan, prefix)}`);
  const configFile = fromFlags.config_file && fileNamed(location, fromFlags.config_file);
  async function readSettings(path: string): Promise<string | undefined> {
    if (configFile) return decodeText(readFileSync(configFile), path);
    return (await uncommittedText(repository, path, files)) ?? files.readExact(path);
  }
  const config = await configure({
    host: 'terminal',
    isIssue: location.issue !== undefined,
    given: [{ values: { plan } }, options.flags, remembered],
    fallbacks: location.fallbacks,
    files,
    remote,
    readSettings,
    prefix,
    log: options.log,
  });
  return { remote, files, config, prefix, folder, planPath: config.plan && pathIn({ prefix }, config.plan) };
}

/** The file in the user's checkout, if it has uncommitted edits or the base lacks it. `path` is from the root. */
export async function uncommittedText({ git, root }: Repository, path: string, base: Files) {
  const file = join(root, path);
  if (!isFile(file)) return undefined;
  const differsFromBase =
    (await base.read(path)) === undefined ||
    (await git.run(['--no-optional-locks', 'status', '--porcelain', '--untracked-files=all', '--', path])) !== '';
  return differsFromBase ? decodeText(readFileSync(file), path) : undefined;
}

/** The commit, where no branch is checked out. */
async function currentBranch({ git }: Repository): Promise<string> {
  const branch = await git.attempt(['symbolic-ref', '--quiet', 'HEAD']);
  // With --short, git would answer `heads/main` where a tag has the same name.
  return (branch.ok ? branch.stdout.replace(/^refs\/heads\//, '') : await git.run(['rev-parse', 'HEAD'])).trim();
}

/** From the root. A plan that is not in the checkout may still be on the branch. */
function planNamed(location: RunLocation, path: string, prefix: string): string {
  const file = fileNamed(location, path) ?? resolve(location.repository.root, prefix, path);
  return fromRoot(location.repository, join(realPath(dirname(file)) ?? dirname(file), basename(file)), '--plan');
}

function fromRoot({ root }: Repository, path: string, setting: string): string {
  if (isInside(path, root)) return relative(root, path).replaceAll(sep, '/');
  throw new UserError(`${setting} names ${path}, which is outside the repository. Choose a path in ${root}.`);
}
