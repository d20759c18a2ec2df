/** The repository on GitHub. Only these commands and lazy fetches are given the token, and only for this server. */
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UserError } from '../../errors.js';
import type { Git } from '../git.js';
import { RECENT_COMMITS, recentSubjects, resolveCommit, type CommitSubject } from '../history.js';
import type { Repository } from '../repository.js';
import { clashAmong, clashError, localClash, refsAround } from './branch-clash.js';
import { openLargeFiles } from './large-files.js';
import { overNetwork } from './over-network.js';
import { isFinalAnswer, pushResultOf } from './push-result.js';
import type { Remote } from './remote.js';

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

    // A tracking ref whose name clashes with this branch is for a deleted branch, and would block the fetch.
    const stale = known ? undefined : await localClash(git, TRACKING, branch);
    if (stale) await git.run(['update-ref', '-d', trackingRef(stale)]);

    // Without a depth, a branch that forked below a shallow clone's last commit would bring the whole history.
    await fetch([branch], ...(isShallow() && !known ? [`--depth=${FIRST_DEPTH}`] : []));
    return (await resolveCommit(git, trackingRef(branch))) ?? null;
  }

  let base: string | undefined;

  async function fetchBase(): Promise<string> {
    base = (await head(baseBranch)) ?? undefined;
    if (base) return base;
    throw new UserError(`${options.repository} has no branch ${baseBranch}. Correct base_branch.`);
  }

  const largeFiles = openLargeFiles(repository, git, url, async () => base ?? fetchBase());

  return {
    baseBranch,
    pushLargeFiles: largeFiles.push,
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
    fetchLargeFiles: largeFiles.fetch,
    async fetchSubmodule(submodule, commit) {
      await submodule.attempt(['fetch', '--quiet', '--no-recurse-submodules', '--depth=1', 'origin', commit], {
        config,
      });
    },
    async push(commit, branch) {
      await largeFiles.push(branch);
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
