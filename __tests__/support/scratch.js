import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const roots = new Set();
process.on('exit', () => roots.forEach(remove));

/** A private temporary folder that lends out sub-folders. It is gone after `remove()`, or when the process exits. */
export function createScratch() {
  // Resolved, because git reports real paths and the temporary folder is a link on macOS.
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'ralph-test-')));
  roots.add(root);
  return {
    root,
    folder: (name = 'folder') => mkdtempSync(join(root, `${name}-`)),
    remove: () => remove(root),
  };
}

function remove(root) {
  rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  roots.delete(root);
}
