/** Which files a range changes, and by how much. */
import type { ChangedFile, Range } from '../../loop/ports/diff.js';
import { asInput, isNullId, type Git } from '../git.js';

export const DIFF_TREE = ['diff-tree', '-r', '--find-renames', '--ignore-submodules=none'];

export interface DiffEntry extends Pick<ChangedFile, 'path' | 'status' | 'blob' | 'lines' | 'marked'> {
  oldBlob: string;
  renamedFrom: string | undefined;
  /** Git prints a file that became a link, or the reverse, as a deletion and an addition. */
  patchCount: 1 | 2;
}

const RAW_ENTRY = /:\d+ \d+ (\w+) (\w+) (?:R\d*\0([^\0]*)|([A-Z])\d*)\0([^\0]*)\0/gy;
const LINE_COUNTS = /(\d+|-)\t(\d+|-)\t(?:\0[^\0]*\0)?[^\0]*\0/gy;
const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted' };

/** In the order in which git prints their patches. */
export async function listChanges(git: Git, { from, to }: Range): Promise<DiffEntry[]> {
  const output = await git.run([...DIFF_TREE, '-z', '--raw', '--numstat', from, to]);
  const entries = [...output.matchAll(RAW_ENTRY)];
  const rawLength = entries.reduce((length, [entry]) => length + entry.length, 0);
  const counts = [...output.slice(rawLength).matchAll(LINE_COUNTS)];
  const marks = await marksOf(
    git,
    entries.map(([, , , , , path = '']) => path),
  );

  return entries.map(([, oldBlob = '', blob = '', renamedFrom, letter = 'A', path = ''], index) => {
    const [, added = '-', removed] = counts[index] ?? [];
    return {
      path,
      status: STATUSES[letter] ?? 'modified',
      blob,
      oldBlob,
      renamedFrom,
      lines: added === '-' ? undefined : { added: Number(added), removed: Number(removed) },
      marked: marks.get(path),
      patchCount: letter === 'T' ? 2 : 1,
    };
  });
}

/** The attributes by which a project tells GitHub which files to fold in a pull request. */
async function marksOf(git: Git, paths: string[]): Promise<Map<string, ChangedFile['marked']>> {
  const args = ['check-attr', '-z', '--stdin', 'linguist-generated', 'linguist-vendored'];
  const output = paths.length > 0 ? await git.run(args, asInput(paths)) : '';
  const marks = new Map<string, ChangedFile['marked']>();
  for (const [, path = '', mark, value] of output.matchAll(/([^\0]*)\0linguist-(\w+)\0([^\0]*)\0/gy)) {
    if (value === 'set' || value === 'true') marks.set(path, mark === 'vendored' ? 'vendored' : 'generated');
    else if (value !== 'unspecified' && !marks.has(path)) marks.set(path, 'hand-written');
  }
  return marks;
}

/** The size of each blob. One that is not there, as on the empty side of a new file, has none. */
export async function blobSizes(git: Git, blobs: string[]): Promise<Map<string, number>> {
  const input = blobs
    .filter((blob) => !isNullId(blob))
    .map((blob) => `${blob}\n`)
    .join('');
  const output = input && (await git.run(['cat-file', '--batch-check'], { input }));
  return new Map(Array.from(output.matchAll(/^(\w+) blob (\d+)$/gm), ([, blob = '', size]) => [blob, Number(size)]));
}
