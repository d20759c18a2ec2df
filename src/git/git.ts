/** Runs git with hooks and the like turned off, so that no file in the checkout decides what is executed. */
import { devNull } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Settings } from '../config/settings.js';
import { decodeNames, encodeNames } from '../process/files/names.js';
import type { Environment } from '../process/launcher.js';
import { runShortCommand } from '../process/short-command.js';

export interface GitOptions {
  cwd?: string;
  env?: Environment;
  config?: Record<string, string>;
  input?: string | Buffer;
  /** Output beyond this is dropped. */
  maxBytes?: number;
  /** More variables and config for commands on this repository and its worktrees, and not on its submodules. */
  lazyFetch?: { commonDir: string; env: Environment; config: Record<string, string> };
}

export interface GitResult {
  ok: boolean;
  /** Under `-z` it holds file names, which can be given back as `input` whatever their bytes. */
  stdout: string;
  /** Standard output, not decoded. */
  bytes: Buffer;
  stderr: string;
  cut: boolean;
}

export interface Git {
  /** Gives standard output, and throws if git fails. */
  run(args: string[], options?: GitOptions): Promise<string>;
  /** As `run`, and says whether the output was cut. */
  read(args: string[], options?: GitOptions): Promise<GitResult>;
  /** Does not throw if git fails, for commands whose exit code is the answer. */
  attempt(args: string[], options?: GitOptions): Promise<GitResult>;
  /** The same git, with these options as its defaults. */
  with(options: GitOptions): Git;
  /** The default `lazyFetch` option, to pass on to the git of another worktree. */
  readonly lazyFetch: GitOptions['lazyFetch'];
}

export type Author = Pick<Settings, 'commit_author_name' | 'commit_author_email'>;

const TIMEOUT_MS = 20 * 60_000;
const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;

const CONFIG = {
  'core.hooksPath': devNull,
  'core.fsmonitor': 'false',
  'core.quotePath': 'false',
  'core.safecrlf': 'false',
  'core.logAllRefUpdates': 'true',
  'commit.gpgSign': 'false',
  'maintenance.auto': 'false',
  'gc.auto': '0',
  'merge.autoStash': 'false',
  'merge.verifySignatures': 'false',
  'rerere.enabled': 'false',
  'submodule.recurse': 'false',
  // A file that a worker writes outside a sparse checkout's patterns is an edit like any other.
  'sparse.expectFilesOutsideOfPatterns': 'false',
  'color.ui': 'never',
  'log.showSignature': 'false',
  // Only network commands have the token, so a file that LFS cannot fetch here is fetched by one of them.
  'lfs.skipDownloadErrors': 'true',
};

const ENVIRONMENT = {
  LC_ALL: 'C',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_LITERAL_PATHSPECS: '1',
};

/** `file` is the absolute path of the git program. */
export function createGit(file: string, defaults: GitOptions): Git {
  const merged = (options: GitOptions = {}): GitOptions => ({
    ...defaults,
    ...options,
    env: { ...defaults.env, ...options.env },
    config: { ...defaults.config, ...options.config },
  });
  const attempt: Git['attempt'] = (args, options) => execute(file, args, merged(options));
  const read: Git['read'] = async (args, options) => {
    const result = await attempt(args, options);
    if (!result.ok) throw new Error(`git ${args[0] ?? ''} failed: ${(result.stderr || result.stdout).trim()}`);
    return result;
  };
  return {
    attempt,
    read,
    run: async (args, options) => (await read(args, options)).stdout,
    with: (options) => createGit(file, merged(options)),
    lazyFetch: defaults.lazyFetch,
  };
}

/** The entries of output that was asked for with `-z`. */
export function entriesOf(output: string): string[] {
  return output.split('\0').filter(Boolean);
}

/** Git gives an id of zeros for the side of a change on which the file does not exist. */
export function isNullId(id: string): boolean {
  return !/[^0]/.test(id);
}

/** The paths as standard input, for a command that is given `-z --stdin`. */
export function asInput(paths: string[]): GitOptions {
  return { input: paths.map((path) => `${path}\0`).join('') };
}

async function execute(file: string, args: string[], options: GitOptions): Promise<GitResult> {
  const lazy = lazyFetchFor(options);
  const config = { ...CONFIG, ...lazy?.config, ...options.config };
  const { ok, stdout, stderr, cut } = await runShortCommand({
    file,
    args,
    cwd: options.cwd,
    env: { ...lazy?.env, ...options.env, ...ENVIRONMENT, ...configVariables(config, options.env) },
    input: Buffer.isBuffer(options.input) ? options.input : encodeNames(options.input ?? ''),
    timeoutMs: TIMEOUT_MS,
    maxBytes: options.maxBytes ?? MAX_OUTPUT_BYTES,
  });
  const text = args.includes('-z') ? decodeNames(stdout) : stdout.toString();
  return { ok, stdout: text, bytes: stdout, stderr: stderr.toString(), cut };
}

function lazyFetchFor({ lazyFetch, env }: GitOptions): GitOptions['lazyFetch'] {
  if (!lazyFetch || !env?.GIT_DIR) return undefined;
  const gitDir = resolve(env.GIT_DIR);
  const { commonDir } = lazyFetch;
  return gitDir === commonDir || dirname(gitDir) === join(commonDir, 'worktrees') ? lazyFetch : undefined;
}

/** Config as variables, which unlike `-c` do not show in a list of processes. The host's own entries stay first. */
function configVariables(config: Record<string, string>, env: Environment = {}): Environment {
  // An empty value first clears a list that the repository's own config has begun.
  const entries = Object.entries(config).flatMap(([key, value]) =>
    key.endsWith('.extraHeader') ? [[key, ''] as const, [key, value] as const] : [[key, value] as const],
  );
  const first = Number(env.GIT_CONFIG_COUNT) || 0;
  const variables: Environment = { GIT_CONFIG_COUNT: String(first + entries.length) };
  entries.forEach(([key, value], index) => {
    variables[`GIT_CONFIG_KEY_${first + index}`] = key;
    variables[`GIT_CONFIG_VALUE_${first + index}`] = value;
  });
  return variables;
}

/** The same git, committing as the settings' author. */
export function asAuthor(git: Git, { commit_author_name: name, commit_author_email: email }: Author): Git {
  return git.with({
    env: { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email },
  });
}

export function identityOf({ commit_author_name: name, commit_author_email: email }: Author): string {
  return `${name} <${email}>`;
}
