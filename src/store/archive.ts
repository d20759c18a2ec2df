/** Opens a downloaded context. Only known files are taken out, and only into memory. */
import { unzipSync } from 'fflate';
import { isRalphsFile, STATE_FOLDER } from './names.js';

const MAX_ENTRIES = 10_000;
const MAX_UNPACKED_BYTES = 100 * 1024 * 1024;

export function openArchive(zip: Uint8Array): Record<string, Uint8Array> {
  // The Docker action's files may be at the root or in their folder.
  const nameOf = (entry: string) =>
    entry.startsWith(`${STATE_FOLDER}/`) ? entry.slice(STATE_FOLDER.length + 1) : entry;
  let entries = 0;
  let bytes = 0;
  const files = unzipSync(zip, {
    filter({ name, size, originalSize }) {
      if (++entries > MAX_ENTRIES) throw new Error(`it has more than ${MAX_ENTRIES} entries`);
      if (!isRalphsFile(nameOf(name))) return false;
      // An entry that is not compressed takes its stored size, whatever it says that it unpacks to.
      bytes += Math.max(size, originalSize);
      if (bytes > MAX_UNPACKED_BYTES) throw new Error(`it unpacks to more than ${MAX_UNPACKED_BYTES} bytes`);
      return true;
    },
  });
  return Object.fromEntries(Object.entries(files).map(([name, content]) => [nameOf(name), content]));
}
