import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const NODE_MODULES = fileURLToPath(new URL('../../../node_modules', import.meta.url));

/**
 * GitHub's published descriptions run to megabytes, so the part that is needed is extracted once and kept on disk.
 * `needs` is whatever else the extract depends on.
 */
export function cachedExtract(packageFile, extract, needs = []) {
  const source = join(NODE_MODULES, packageFile);
  const { size, mtimeMs } = statSync(source);
  const identity = JSON.stringify([packageFile, size, mtimeMs, needs, String(extract)]);
  const key = createHash('sha256').update(identity).digest('hex').slice(0, 16);
  const cached = join(NODE_MODULES, '.cache', 'github-stand-in', `${key}.json`);

  if (!existsSync(cached)) {
    // Renamed into place, as parallel test workers race to fill it.
    const draft = `${cached}.${randomUUID()}`;
    mkdirSync(dirname(cached), { recursive: true });
    writeFileSync(draft, JSON.stringify(extract(readFileSync(source, 'utf8'))));
    renameSync(draft, cached);
  }
  return JSON.parse(readFileSync(cached, 'utf8'));
}

/** Defers `make` to the first call, and remembers its result. */
export function once(make) {
  let value;
  return () => (value ??= make());
}
