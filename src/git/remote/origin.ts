/** The repository on GitHub. Only these commands and lazy fetches are given the token, and only for this server. */
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { tmpdir } from 'node:os';
import pRetry, { AbortError } from 'p-retry';
import { UserError } from '../../errors.js';
import { listInside } from '../files/access.js';
import type { Git, GitResult } from '../git.js';
import { RECENT_COMMITS, recentSubjects, resolveCommit, type CommitSubject } from '../history.js';
import { fileAt } from '../committed-files.js';
import { type Repository } from '../repository.js';
import { clashAmong, clashError, localClash, refsAround } from './branch-clash.js';
import { readRefusal } from './refusal.js';
import type { PushResult, Remote } from './remote.js';

export interface Server {
  serverUrl: string;
  /** `owner/name` */
  repository: string;
  token: string;
}

export interface OriginOptions extends Server {
  baseBranch: string;
}

const HEADS = 'refs/heads/';
const TRACKING = 'refs/remotes/origin/';
const FIRST_DEPTH = 16;
const DEEPENINGS = ['--deepen=16', '--deepen=128', '--deepen=1024', '--unshallow'];
const RETRIES = { retries: 3, minTimeout: 500, factor: 3 };

const NOT_AUTHORISED = /Authentication failed|could not read Username|returned error: 40[13]|Repository not found/i;
const BEHIND = /\[rejected\]|cannot lock ref|failed to update ref/;
const WORKFLOWS_REFUSED = /refusing to allow .* workflow.*/;
const REFUSED = /\[remote rejected\]/;
const TRANSIENT = /Internal Server Error|due to (a )?timeout|\btimed out\b|fatal error in commit_refs|\] \(failure\)/i;

export const urlOf = ({ serverUrl, repository }: Server) => `${serverUrl}/${repository}`;

/** The config entry that sends the token to the server, and to no other. */
export function authorisation({ serverUrl, token }: Server): { key: string; header: string } {
  const credentials = Buffer.from(`x-access-token:${token}`).toString('base64');
  return { key: `http.${serverUrl}/.extraHeader`, header: `Authorization: basic ${credentials}` };
}

export interface Origin extends Remote {
  /** Uploads the LFS files of the local branch. A push does that by itself. */
  pushLargeFiles(branch: string): Promise<void>;
}

export function originRemote(repository: Repository, options: OriginOptions): Origin {
  const { baseBranch } = options;
  const url = urlOf(options);
  const { key, header } = authorisation(options);
  const config = {
    [key]: header,
    'credential.helper': '',
    'http.lowSpeedLimit': '1',
    'http.lowSpeedTime': '60',
  };
  // A partial clone's git has the header in this variable as well, and GitHub refuses a request that has it twice.
  const git = repository.git.with({ config, env: { GIT_CONFIG_PARAMETERS: '' } });
  const deepenings = [...DEEPENINGS];
  const fetched = new Set<string>();

  const isShallow = () => existsSync(join(repository.commonDir, 'shallow'));
  const trackingRef = (branch: string) => TRACKING + branch;
  const fetch = (branches: string[], ...flags: string[]) => {
    const refspecs = branches.map((branch) => `+refs/heads/${branch}:${trackingRef(branch)}`);
    return overNetwork(git, ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', ...flags, url, ...refspecs]);
  };

  async function head(branch: string): Promise<string | null> {
    const { stdout } = await overNetwork(git, ['ls-remote', '--heads', url, ...refsAround(HEADS, branch)]);
    const listed = stdout.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm);
    const heads = new Map(Array.from(listed, ([, commit = '', name = '']) => [name, commit]));
    const latest = heads.get(branch);
    if (!latest) {
      const clash = branch === baseBranch ? undefined : clashAmong([...heads.keys()], branch);
      if (clash) throw clashError(branch, clash, options.repository);
      fetched.delete(branch);
      return null;
    }
    fetched.add(branch);
    const known = await resolveCommit(git, trackingRef(branch));
    if (known === latest) return known;

    // The server cannot have both, so this one tracks a branch that is gone. It would block the fetch.
    const stale = known ? undefined : await localClash(git, TRACKING, branch);
    if (stale) await git.run(['update-ref', '-d', trackingRef(stale)]);

    // Without a depth, a branch that forked below a shallow clone's last commit would bring the whole history.
    await fetch([branch], ...(isShallow() && !known ? [`--depth=${FIRST_DEPTH}`] : []));
    return (await resolveCommit(git, trackingRef(branch))) ?? null;
  }

  const hasLargeFiles = () => listInside(repository.commonDir, 'lfs/objects').length > 0;
  // Ralph never downloads what the workflow's checkout chose to leave out.
  const wantsLargeFiles = hasLargeFiles();
  let base: string | undefined;
  let lfs: Git | undefined;

  async function fetchBase(): Promise<string> {
    base = (await head(baseBranch)) ?? undefined;
    if (base) return base;
    throw new UserError(`${options.repository} has no branch ${baseBranch}. Correct base_branch.`);
  }

  /** The base says where large files go. The checkout's own `.lfsconfig` may be the worker's. */
  async function largeFiles(args: string[]): Promise<void> {
    if (!lfs) {
      const input = (await fileAt(git, base ?? (await fetchBase()), '.lfsconfig')) ?? '';
      const named = await git.attempt(['config', '--file', '-', 'lfs.url'], { input });
      const server = named.stdout.trim() || `${url}.git/info/lfs`;
      const config = { 'lfs.url': server, 'lfs.pushurl': server, 'lfs.allowIncompletePush': 'false' };
      lfs = git.with({ config: { ...config, 'lfs.locksVerify': 'false' } });
    }
    await overNetwork(lfs, ['lfs', ...args]);
  }

  async function pushLargeFiles(branch: string): Promise<void> {
    if (hasLargeFiles()) await largeFiles(['push', url, HEADS + branch]);
  }

  return {
    baseBranch,
    pushLargeFiles,
    head,
    base: fetchBase,
    recentSubjects: (commit) => (isShallow() ? fetchSubjects(git, url, baseBranch) : recentSubjects(git, commit)),

    async fetchCommit(commit) {
      await overNetwork(git, ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', url, commit]);
    },
    async deepen() {
      if (!isShallow() || deepenings.length === 0) return false;
      await fetch([...fetched], ...deepenings.splice(0, 1));
      return true;
    },
    async fetchLargeFiles() {
      if (wantsLargeFiles) await largeFiles(['pull', url]);
    },
    async fetchSubmodule(submodule, commit) {
      await submodule.attempt(['fetch', '--quiet', '--no-recurse-submodules', '--depth=1', 'origin', commit], {
        config,
      });
    },
    async push(commit, branch) {
      await pushLargeFiles(branch);
      const flags = ['--porcelain', '--no-verify', '--no-follow-tags', '--no-signed', '--recurse-submodules=no'];
      const refspec = `${commit}:refs/heads/${branch}`;
      const result = pushResultOf(await overNetwork(git, ['push', ...flags, url, refspec], isFinalAnswer));
      // When a response is lost the request is sent again, and is refused because the first one arrived.
      return result.kind === 'behind' && (await head(branch)) === commit ? { kind: 'pushed' } : result;
    },
  };
}

/** Fetches commits without their files into a repository of its own, so that the checkout stays as shallow as it is. */
async function fetchSubjects(checkoutsGit: Git, url: string, branch: string): Promise<CommitSubject[]> {
  const folder = mkdtempSync(join(tmpdir(), 'ralph-subjects-'));
  try {
    const git = checkoutsGit.with({ cwd: folder, env: { GIT_DIR: join(folder, '.git'), GIT_WORK_TREE: folder } });
    await git.run(['init', '--quiet', '--template=']);
    await git.run(['config', 'remote.origin.url', url]);
    const flags = ['--quiet', '--no-tags', `--depth=${RECENT_COMMITS}`, '--filter=tree:0'];
    await overNetwork(git, ['fetch', ...flags, 'origin', HEADS + branch]);
    return await recentSubjects(git, 'FETCH_HEAD');
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function overNetwork(git: Git, args: string[], isAnswer?: (result: GitResult) => boolean): Promise<GitResult> {
  return pRetry(async () => {
    const result = await git.attempt(args);
    if (result.ok || isAnswer?.(result)) return result;

    const said = `git ${args[0] ?? ''} failed: ${`${result.stdout}${result.stderr}`.trim()}`;
    if (!NOT_AUTHORISED.test(said)) throw new UserError(`${said}\nRun Ralph again once GitHub can be reached.`);
    const cause = 'GitHub refused the token. It needs `contents: write`, and an App token expires after an hour.';
    throw new AbortError(new UserError(`${cause}\n${said}`));
  }, RETRIES);
}

function pushResultOf({ ok, stdout, stderr }: GitResult): PushResult {
  if (ok) return { kind: 'pushed' };
  const refusal = readRefusal(stdout, stderr);
  // A secret comes first: a workflow file that is withheld would be posted as a patch.
  const [message] = refusal.isSecret ? [] : (WORKFLOWS_REFUSED.exec(stdout + stderr) ?? []);
  if (message) return { kind: 'workflows-refused', message };
  return BEHIND.test(stdout) ? { kind: 'behind' } : { kind: 'refused', refusal };
}

/** Whether the server has decided on the push. A refusal for a timeout or an internal error is worth a retry. */
function isFinalAnswer({ stdout, stderr }: GitResult): boolean {
  if (BEHIND.test(stdout)) return true;
  return REFUSED.test(stdout) && (!TRANSIENT.test(stdout + stderr) || readRefusal(stdout, stderr).isSecret);
}
