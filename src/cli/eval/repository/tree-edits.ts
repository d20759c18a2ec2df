/** Makes git trees out of other trees, without touching a checkout. */
import { isUtf8 } from 'node:buffer';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { asInput, entriesOf, type Git } from '../../../git/git.js';
import type { Repository } from '../../../git/repository.js';

export interface TreeFile {
  mode: string;
  id: string;
}

/** By their paths from the root. */
export type TreeFiles = Map<string, TreeFile>;

const withOwnIndex = ({ git, gitDir }: Repository) => git.with({ env: { GIT_INDEX_FILE: join(gitDir, 'eval-index') } });

export async function listFiles(git: Git, tree: string): Promise<TreeFiles> {
  const entries = entriesOf(await git.run(['ls-tree', '-r', '-z', '--full-tree', tree]));
  return new Map(
    entries.map((entry) => {
      const [, mode = '', id = '', path = ''] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(entry) ?? [];
      return [path, { mode, id }];
    }),
  );
}

/** Where a file and a folder have the same name, the later entry wins. */
export async function writeTree(repository: Repository, files: Iterable<[string, TreeFile]>): Promise<string> {
  const git = withOwnIndex(repository);
  const entries = Array.from(files, ([path, { mode, id }]) => `${mode} ${id}\t${path}`);
  await git.run(['read-tree', '--empty']);
  await git.run(['update-index', '-z', '--index-info'], asInput(entries));
  return (await git.run(['write-tree'])).trim();
}

export async function writeBlob(git: Git, input: string | Buffer): Promise<string> {
  return (await git.run(['hash-object', '-w', '--stdin', '--no-filters'], { input })).trim();
}

export async function applyPatch(repository: Repository, tree: string, patch: string): Promise<string> {
  const git = withOwnIndex(repository);
  await git.run(['read-tree', tree]);
  if (patch) await git.run(['apply', '--cached', '--whitespace=nowarn'], { input: patch });
  return (await git.run(['write-tree'])).trim();
}

/** A patch that is text, whatever the files hold. It may leave attributes behind, so call it when the work is over. */
export async function patchAsText({ git, commonDir }: Repository, from: string, to: string): Promise<string> {
  const diff = async () => {
    const flags = ['-r', '--patch', '--binary', '--no-renames', '--no-ext-diff', '--no-textconv'];
    const { bytes, cut } = await git.read(['diff-tree', ...flags, from, to]);
    if (cut) throw new Error('The change is too large to keep as a patch.');
    return bytes;
  };
  const patch = await diff();
  if (isUtf8(patch)) return patch.toString();

  // JSON cannot carry other bytes, and git writes the patch of a binary file in ASCII.
  mkdirSync(join(commonDir, 'info'), { recursive: true });
  writeFileSync(join(commonDir, 'info/attributes'), '* -diff\n');
  return (await diff()).toString();
}
