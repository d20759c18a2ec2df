/** A sparse checkout hides whatever its patterns leave out. The work itself must be seen by agents and gates. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { asInput, entriesOf } from '../git.js';
import type { Repository } from '../repository.js';

export function isSparse({ gitDir }: Repository): boolean {
  return existsSync(join(gitDir, 'info', 'sparse-checkout'));
}

/** Writes the files in which the index differs from `base`, wherever the patterns have hidden them. */
export async function showChangedFiles(repository: Repository, base: string): Promise<void> {
  if (!isSparse(repository)) return;
  const { git } = repository;
  const changed = new Set(entriesOf(await git.run(['diff-index', '--cached', '--name-only', '-z', base])));
  const hidden = entriesOf(await git.run(['ls-files', '-t', '-z']))
    .filter((entry) => entry.startsWith('S '))
    .map((entry) => entry.slice(2))
    .filter((path) => changed.has(path));
  if (hidden.length === 0) return;

  await git.run(['update-index', '--no-skip-worktree', '-z', '--stdin'], asInput(hidden));
  await git.run(['checkout-index', '--force', '--index', '-z', '--stdin'], asInput(hidden));
}
