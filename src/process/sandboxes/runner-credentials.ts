/** Finds the files with which the runner signs in to GitHub. No variable says where a runner is installed. */
import { readFileSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { RUNNER_CREDENTIAL } from '../home/credential-files.js';
import type { HostEnvironment } from '../launcher.js';
import { entriesIn, isInside, realPath } from '../paths.js';

/** Beside the credentials: the service's own variables, and logs that describe its jobs. */
const ALSO_PRIVATE = ['.env', '_diag'];
const RUNNER_PROGRAM = /^Runner\.(Listener|Worker)/;

export function runnerCredentials(env: HostEnvironment, checkout: string): string[] {
  // A runner's folder holds its own programs and the Node that runs actions. A self-hosted one's holds the work too.
  const processes = new Set([...withAncestors(String(process.pid)), ...runnerProcesses()]);
  const candidates = [
    ...[process.execPath, process.argv0, ...[...processes].flatMap(pathsOf)],
    ...[env.RUNNER_TEMP, env.RUNNER_TOOL_CACHE, env.GITHUB_WORKSPACE],
  ].flatMap((path) => (path && isAbsolute(path) ? [path, realPath(path) ?? path] : []));

  return [...new Set(candidates.flatMap(withParents))]
    .filter((path) => !isInside(path, checkout))
    .flatMap(privateFilesIn);
}

function privateFilesIn(folder: string): string[] {
  const names = entriesIn(folder).map(({ name }) => name);
  if (!names.some((name) => /^\.(runner|credentials)/.test(name) && RUNNER_CREDENTIAL.test(name))) return [];
  return names
    .filter((name) => RUNNER_CREDENTIAL.test(name) || ALSO_PRIVATE.includes(name))
    .map((name) => join(folder, name));
}

function withParents(path: string): string[] {
  return dirname(path) === path ? [path] : [path, ...withParents(dirname(path))];
}

function withAncestors(pid: string): string[] {
  const parent = /^PPid:\s*([1-9]\d*)/m.exec(processFile(pid, 'status'))?.[1];
  return parent === undefined ? [pid] : [pid, ...withAncestors(parent)];
}

/** One machine may hold several runners. */
function runnerProcesses(): string[] {
  const pids = entriesIn('/proc').flatMap(({ name }) => (/^\d+$/.test(name) ? name : []));
  return pids.filter((pid) => RUNNER_PROGRAM.test(processFile(pid, 'comm')));
}

/** Its program, its folder, and its first two words, since the second is the script if the first is an interpreter. */
function pathsOf(pid: string): (string | undefined)[] {
  const words = processFile(pid, 'cmdline').split('\0', 2);
  return [realPath(`/proc/${pid}/exe`), realPath(`/proc/${pid}/cwd`), ...words];
}

/** Empty where there is no /proc, or the process has ended. */
function processFile(pid: string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}
