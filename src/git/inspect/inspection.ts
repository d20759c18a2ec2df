/** Looks at a repository without changing it: whatever git writes goes to a temporary folder. */
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UserError } from '../../errors.js';
import { withAttributes } from '../diff/attributes.js';
import { asAuthor, type Git } from '../git.js';
import type { Repository } from '../repository.js';

/** The objects that its `git` makes last only as long as `scratchDir`. */
export interface Inspection extends Repository {
  scratchDir: string;
}

const AUTHOR = { commit_author_name: 'Ralph', commit_author_email: 'ralph@localhost' };

export async function inspect<Result>(
  repository: Repository,
  use: (inspection: Inspection) => Promise<Result>,
): Promise<Result> {
  const scratchDir = mkdtempSync(join(tmpdir(), 'ralph-inspect-'));
  try {
    const git = asAuthor(withObjectsIn(repository, join(scratchDir, 'objects')), AUTHOR).with({
      env: { GIT_INDEX_FILE: join(scratchDir, 'index') },
      // A split index would put its shared part into the git directory.
      config: { 'core.splitIndex': 'false' },
    });
    return await use({ ...repository, git, scratchDir });
  } finally {
    rmSync(scratchDir, { recursive: true, force: true });
  }
}

/** The repository's git, except that new objects go to `folder`. That includes what a partial clone fetches. */
export function withObjectsIn({ git, commonDir }: Repository, folder: string): Git {
  mkdirSync(join(folder, 'pack'), { recursive: true, mode: 0o700 });
  const borrowed = JSON.stringify(join(commonDir, 'objects'));
  return git.with({ env: { GIT_OBJECT_DIRECTORY: folder, GIT_ALTERNATE_OBJECT_DIRECTORIES: borrowed } });
}

/** The output of `git diff-tree`, on which no `.gitattributes`, diff driver or text conversion has a say. */
export async function plainDiff({ git, scratchDir }: Inspection, from: string, to: string, flags: string[]) {
  const args = ['diff-tree', '-r', '--no-ext-diff', '--no-textconv', ...flags, from, to];
  const { bytes, cut } = await withAttributes(git, join(scratchDir, 'attributes'), '').read(args);
  if (cut) throw new UserError('The change is too large to read. `ralph diff --stat` shows which files make it so.');
  return bytes;
}

/** `onto` with the change between `from` and `to`, as a tree. Undefined if the change does not apply there. */
export async function withChange(inspection: Inspection, onto: string, from: string, to: string) {
  const { git } = inspection;
  const input = await plainDiff(inspection, from, to, ['--binary']);
  if (input.length === 0) return onto;
  await git.run(['read-tree', onto]);
  const { ok } = await git.attempt(['apply', '--cached', '--whitespace=nowarn'], { input });
  return ok ? (await git.run(['write-tree'])).trim() : undefined;
}
