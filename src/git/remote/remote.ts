import { UserError } from '../../errors.js';
import type { Git } from '../git.js';
import { recentSubjects, resolveCommit, type CommitSubject } from '../history.js';
import type { Refusal } from './refusal.js';

export type PushResult =
  /** `replaced` gives the new id of each commit that the server has made anew. Those are then in the repository. */
  | { kind: 'pushed'; replaced?: Record<string, string> }
  | { kind: 'behind' }
  | { kind: 'workflows-refused'; message: string }
  | { kind: 'refused'; refusal: Refusal };

/** Where the base and the shared copy of the branch are. */
export interface Remote {
  readonly baseBranch: string;
  /** The base's latest commit, which is then in the repository. */
  base(): Promise<string>;
  /** The latest commit of Ralph's branch, fetched likewise. Null if there is no such branch. */
  head(branch: string): Promise<string | null>;
  /** Fetches a commit that no branch has any more. */
  fetchCommit(commit: string): Promise<void>;
  /** The subjects of the base's latest commits, from `base` back, however shallow the clone is. */
  recentSubjects(base: string): Promise<CommitSubject[]>;
  /** Fetches more history. False if there is no more. */
  deepen(): Promise<boolean>;
  /** Replaces the checkout's LFS pointers with their files. */
  fetchLargeFiles(): Promise<void>;
  /** `git` is the submodule's. */
  fetchSubmodule(git: Git, commit: string): Promise<void>;
  push: (commit: string, branch: string) => Promise<PushResult>;
}

/** At a terminal there is no server: the base is a local branch, and there is nothing to push. */
export function localRemote(git: Git, baseBranch: string): Remote {
  return {
    baseBranch,
    async base() {
      // Git itself would prefer a tag of the same name.
      const commit =
        (await resolveCommit(git, `refs/heads/${baseBranch}`)) ??
        (await resolveCommit(git, `refs/remotes/${baseBranch}`)) ??
        (await resolveCommit(git, baseBranch));
      if (commit) return commit;
      throw new UserError(`The base ${baseBranch} is not a commit here. Commit something, or set base_branch.`);
    },
    head: async (branch) => (await resolveCommit(git, `refs/heads/${branch}`)) ?? null,
    fetchCommit: () => Promise.resolve(),
    recentSubjects: (base) => recentSubjects(git, base),
    deepen: () => Promise.resolve(false),
    fetchLargeFiles: () => Promise.resolve(),
    fetchSubmodule: () => Promise.resolve(),
    push: () => Promise.resolve({ kind: 'pushed' }),
  };
}
