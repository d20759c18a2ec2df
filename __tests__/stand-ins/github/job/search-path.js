import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';

const SYSTEM_FOLDERS = ['/usr/bin', '/bin'];
const AGENTS = ['claude', 'codex'];

/** The folders of a job's PATH: Node and the system's tools, but no agent that happens to be installed here. */
export function searchPath(folder, node) {
  const link = (from, name, into) => existsSync(join(from, name)) && symlinkSync(join(from, name), join(into, name));

  symlinkSync(node, join(folder, 'node'));
  for (const name of ['npm', 'npx']) link(dirname(process.execPath), name, folder);

  const system = SYSTEM_FOLDERS.map((real, index) => {
    if (!AGENTS.some((agent) => existsSync(join(real, agent)))) return real;
    const mirror = join(folder, `system-${index}`);
    mkdirSync(mirror);
    for (const name of readdirSync(real)) if (!AGENTS.includes(name)) link(real, name, mirror);
    return mirror;
  });
  return [folder, ...system];
}
