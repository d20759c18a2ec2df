import { fileURLToPath } from 'node:url';

/** A path from the folder of the bundle. */
export function ownFile(path: string): string {
  return fileURLToPath(new URL(path, import.meta.url));
}
