/** What an unlocked git-crypt repository needs beyond its filter. */
import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../repository.js';
import type { StatusEntry } from '../status.js';
import { attributeOf } from './line-endings.js';

const MAGIC = '\0GITCRYPT\0';

function keyFolderOf({ gitDir, commonDir }: Repository): string | undefined {
  return [gitDir, commonDir].map((each) => join(each, 'git-crypt')).find((each) => existsSync(join(each, 'keys')));
}

/** git-crypt looks for keys in a worktree's own git directory. With a link, `git-crypt lock` leaves no copy behind. */
export function shareKeys(from: Repository, worktree: Repository): void {
  const keys = keyFolderOf(from);
  const link = join(worktree.gitDir, 'git-crypt');
  if (!keys || existsSync(link)) return;
  rmSync(link, { force: true });
  symlinkSync(keys, link, 'junction');
}

/** The encrypted files that the attributes no longer cover. Staging one would publish its plain text. */
export async function noLongerEncrypted(repository: Repository, changes: StatusEntry[]): Promise<Set<string>> {
  const { git } = repository;
  const edited = changes.filter((each) => each.headBlob !== undefined);
  if (edited.length === 0 || !keyFolderOf(repository)) return new Set();

  const paths = edited.map(({ path }) => path);
  const filters = await attributeOf(git, 'filter', paths);
  const exposed = new Set<string>();
  for (const { path, headBlob = '' } of edited) {
    if (filters.get(path)?.startsWith('git-crypt')) continue;
    if ((await git.run(['cat-file', 'blob', headBlob], { maxBytes: MAGIC.length })) === MAGIC) exposed.add(path);
  }
  return exposed;
}
