/** The ways from an instance to the user's repository, which holds the answer. */
import { delimiter, isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Repository } from '../../../git/repository.js';
import { listWorktrees } from '../../../git/worktrees.js';
import { pickVariables } from '../../../process/environment.js';
import type { Environment, HostEnvironment } from '../../../process/launcher.js';
import { isInside } from '../../../process/paths.js';
import { resolved } from '../../runs/worktree-location.js';

/** Shells and package managers set these, and programs follow them to the user's files. */
const LEADS_TO_FILES =
  /^(PATH|PYTHONPATH|NODE_PATH|VIRTUAL_ENV|(OLD)?PWD|INIT_CWD|npm_config_local_prefix|npm_package_json)$/i;

/** Every folder that git knows to hold the repository's files or objects. */
export async function copiesOf({ git, root, commonDir }: Repository): Promise<string[]> {
  const valuesIn = async (args: string[], pattern: RegExp) =>
    Array.from((await git.attempt(args)).stdout.matchAll(pattern), ([, value = '']) => value);

  const worktrees = (await listWorktrees(git)).map(({ folder }) => folder);
  const borrowed = await valuesIn(['count-objects', '--verbose'], /^alternate: (.+)$/gm);
  const urls = await valuesIn(['config', '--get-regexp', String.raw`^remote\..*\.url$`], /^\S+ (.+)$/gm);
  const localRemotes = urls
    .map((url) => (url.startsWith('file:///') ? fileURLToPath(url) : url))
    .filter((path) => isAbsolute(path) || path.startsWith('.'))
    .map((path) => resolve(root, path).replace(/[\\/]\.git$/, ''));
  return [root, commonDir, ...worktrees, ...borrowed, ...localRemotes];
}

/** A sandbox shows every folder on PATH, even one inside a folder that it hides. */
export function withoutPathsInto(checkout: string, env: HostEnvironment): Environment {
  const isElsewhere = (path: string) => !isAbsolute(path) || !isInside(resolved(path), checkout);
  const entries = Object.entries(pickVariables(env, () => true)).flatMap(([name, value]): [string, string][] => {
    if (!LEADS_TO_FILES.test(name)) return [[name, value]];
    const kept = value.split(delimiter).filter(isElsewhere);
    return kept.length > 0 ? [[name, kept.join(delimiter)]] : [];
  });
  return Object.fromEntries(entries);
}
