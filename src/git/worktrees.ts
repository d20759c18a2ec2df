/** The worktrees that a repository knows of. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Git } from './git.js';
import { pinnedTo, type Repository } from './repository.js';

export interface ListedWorktree {
  /** It may have been deleted since. */
  folder: string;
  commit: string | undefined;
  branch: string | undefined;
}

export async function listWorktrees(git: Git): Promise<ListedWorktree[]> {
  const entries = (await git.run(['worktree', 'list', '--porcelain'])).split('\n\n').filter(Boolean);
  return entries.map((entry) => ({
    folder: join(/^worktree (.*)/.exec(entry)?.[1] ?? ''),
    commit: /^HEAD (?!0+$)(\w+)$/m.exec(entry)?.[1],
    branch: /^branch refs\/heads\/(.*)/m.exec(entry)?.[1],
  }));
}

/** Goes by the repository's own records, since an agent can rewrite the worktree's `.git` file. */
export function linkedWorktreeAt({ git, commonDir }: Repository, root: string): Repository | undefined {
  const records = join(commonDir, 'worktrees');
  const gitDirs = existsSync(records) ? readdirSync(records).map((name) => join(records, name)) : [];
  const gitDir = gitDirs.find((each) => {
    const file = join(each, 'gitdir');
    return existsSync(file) && dirname(resolve(each, readFileSync(file, 'utf8').trim())) === root;
  });
  if (gitDir === undefined) return undefined;
  return { root, cwd: root, prefix: '', gitDir, commonDir, git: pinnedTo(git, root, gitDir) };
}
