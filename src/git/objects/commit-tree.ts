/** All the files of one commit, with its symlinks followed as long as they stay in the repository. */
import { posix } from 'node:path';
import type { BaseTree } from '../../loop/ports/base-tree.js';
import { entriesOf, type Git } from '../git.js';
import { LINK_MODE } from './committed-files.js';

const EXECUTABLE_MODE = '100755';
const MAX_LINKS = 8;

interface Blob {
  mode: string;
  id: string;
}

export async function openCommitTree(git: Git, commit: string): Promise<BaseTree> {
  const blobs = new Map<string, Blob>();
  for (const entry of entriesOf(await git.run(['ls-tree', '-r', '-z', '--full-tree', commit]))) {
    const [, mode = '', id = '', path] = /^(\d+) blob (\w+)\t(.*)$/s.exec(entry) ?? [];
    if (path !== undefined) blobs.set(path, { mode, id });
  }
  const paths = [...blobs.keys()];
  const bytesOf = async ({ id }: Blob) => (await git.read(['cat-file', 'blob', id])).bytes;

  async function resolve(path: string, linksLeft = MAX_LINKS): Promise<string | undefined> {
    const names = posix.normalize(path).split('/');
    if (names[0] === '' || names[0] === '..') return undefined;
    const firstLink = names.findIndex((_, last) => blobs.get(names.slice(0, last + 1).join('/'))?.mode === LINK_MODE);
    const link = blobs.get(names.slice(0, firstLink + 1).join('/'));
    if (!link) return names.filter(Boolean).join('/');

    const target = (await bytesOf(link)).toString();
    if (linksLeft === 0 || posix.isAbsolute(target)) return undefined;
    return resolve(posix.join(...names.slice(0, firstLink), target, ...names.slice(firstLink + 1)), linksLeft - 1);
  }

  /** `entered` holds the folders that links have led to, so that a link to a parent is not followed for ever. */
  async function namesUnder(folder: string, entered: string[]): Promise<string[]> {
    const real = await resolve(folder);
    if (real === undefined || entered.includes(real)) return [];
    const found: string[] = [];
    for (const path of paths.filter((each) => each.startsWith(`${real}/`))) {
      const name = path.slice(real.length + 1);
      if (blobs.has((await resolve(path)) ?? '')) found.push(name);
      else found.push(...(await namesUnder(path, [...entered, real])).map((below) => `${name}/${below}`));
    }
    return found;
  }

  return {
    paths,
    namesUnder: (folder) => namesUnder(folder, []),
    async read(given) {
      const path = (await resolve(given)) ?? '';
      const blob = blobs.get(path);
      return blob && { path, bytes: await bytesOf(blob), isExecutable: blob.mode === EXECUTABLE_MODE };
    },
  };
}
