/** Keeps a commit within the free disk space, so that build output which fills the disk cannot hold up the edits. */
import { freeBytes } from '../../process/disk-reserve.js';
import type { Repository } from '../repository.js';
import { locate, statsOf } from './access.js';

/** The share of the free space that files may take. The rest is for the index, the state, a bundle and the artifact. */
const SHARE_FOR_FILES = 0.5;
const BLOCK_BYTES = 4096;

/** Files that git tracks get room first, and small files before large ones. */
export function filesThatDoNotFit({ root, commonDir }: Repository, tracked: string[], added: string[]): string[] {
  const bySize = (paths: string[]) =>
    paths
      .map((path) => ({ path, bytes: Math.max(statsOf(locate(root, path))?.size ?? 0, BLOCK_BYTES) }))
      .sort((a, b) => a.bytes - b.bytes);

  let room = freeBytes(commonDir) * SHARE_FOR_FILES;
  const tooLarge = [];
  for (const { path, bytes } of [...bySize(tracked), ...bySize(added)]) {
    if (bytes > room) tooLarge.push(path);
    else room -= bytes;
  }
  return tooLarge;
}
