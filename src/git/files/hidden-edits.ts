/** The index can tell git to overlook a file. An edit to it would then never be committed. */
import { asInput, entriesOf } from '../git.js';
import type { Repository } from '../repository.js';
import { locate, statsOf } from './access.js';
import { isSparse } from './sparse.js';

export async function revealEdits(repository: Repository): Promise<void> {
  const { git, root } = repository;
  const entries = entriesOf(await git.run(['ls-files', '-v', '-z']));
  const tagged = (tag: RegExp) => entries.filter((entry) => tag.test(entry)).map((entry) => entry.slice(2));
  // A sparse checkout skips the files that it leaves out.
  const skipsFiles = isSparse(repository);
  const flagged = {
    '--no-assume-unchanged': tagged(/^[a-z]/),
    '--no-skip-worktree': tagged(/^s/i).filter((path) => !skipsFiles || statsOf(locate(root, path))),
  };
  for (const [flag, paths] of Object.entries(flagged)) {
    if (paths.length > 0) await git.run(['update-index', flag, '-z', '--stdin'], asInput(paths));
  }
}
