/** What a child must not change in git's own files, or read there. */
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { HostEnvironment } from '../process/launcher.js';
import { entriesOf } from './git.js';
import type { Repository } from './repository.js';

const STEERING = ['config', 'config.worktree', 'commondir', 'hooks', 'info', 'objects/info/alternates'];
const AUTHORISATION = /^http\..*extraheader$/i;
const URL_WITH_PASSWORD = /^(https?:\/\/)[^/@\s]+@/;

/** Files that decide what git runs and where it connects, for Ralph or for any later step. */
export async function steeringFiles(repository: Repository, env: HostEnvironment): Promise<string[]> {
  const { root, gitDir, commonDir } = repository;
  const inRepository = gitDirsOf(repository).flatMap((folder) => STEERING.map((name) => join(folder, name)));
  const configHome = env.XDG_CONFIG_HOME ?? (env.HOME && join(env.HOME, '.config'));
  const ofUser = [
    env.GIT_CONFIG_GLOBAL,
    env.HOME && join(env.HOME, '.gitconfig'),
    configHome && join(configHome, 'git'),
  ];
  return [
    ...inRepository,
    ...(await includedFiles(repository)),
    ...(gitDir === commonDir ? [] : [join(root, '.git')]),
    ...ofUser.flatMap((path) => path ?? []),
  ];
}

/** Files that git's config includes, whether or not they exist yet. actions/checkout keeps its credentials in one. */
async function includedFiles({ git, root }: Repository): Promise<string[]> {
  const flags = ['--includes', '--show-origin', '--type=path', '-z'];
  const { stdout } = await git.attempt(['config', ...flags, '--get-regexp', String.raw`^include(if\..*)?\.path$`]);
  const entries = stdout.matchAll(/file:([^\0]+)\0[^\n]+\n([^\0]+)\0/g);
  return Array.from(entries, ([, origin = '', path = '']) => resolve(root, dirname(origin), path));
}

/** The checkout's own git directories, and its submodules'. */
export function gitDirsOf({ gitDir, commonDir }: Repository): string[] {
  const within = (folder: string): string[] => {
    if (existsSync(join(folder, 'HEAD'))) return [folder, ...within(join(folder, 'modules'))];
    const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
    return entries.filter((entry) => entry.isDirectory()).flatMap((entry) => within(join(folder, entry.name)));
  };
  return [...new Set([...within(gitDir), ...within(commonDir)])];
}

/**
 * Takes out the credentials that actions/checkout left in git's config, or in a file that the config includes. They
 * are held in memory alone until the returned function puts them back.
 */
export async function removeCredentials(repository: Repository): Promise<() => void> {
  const { git, root } = repository;
  const originals = new Map<string, Buffer>();

  for (const gitDir of gitDirsOf(repository)) {
    const args = ['config', '--local', '--includes', '--show-origin', '-z', '--list'];
    const fields = entriesOf(await git.run(args, { env: { GIT_DIR: gitDir } }));
    for (let index = 0; index < fields.length; index += 2) {
      const file = resolve(root, fields[index]?.replace(/^file:/, '') ?? '');
      const [key = '', value = ''] = fields[index + 1]?.split('\n') ?? [];
      const change = removalOf(key, value);
      if (!change) continue;

      if (!originals.has(file)) originals.set(file, readFileSync(file));
      // It fails when an earlier change has already removed the entry.
      await git.attempt(['config', '--file', file, ...change]);
    }
  }
  return () => {
    for (const [file, content] of originals) writeFileSync(file, content);
  };
}

/** The arguments of `git config` that take the credential out of an entry, if it has one. */
function removalOf(key: string, value: string): string[] | undefined {
  const [, rewrittenTo = ''] = /^url\.(.*)\.\w+$/.exec(key) ?? [];
  if (URL_WITH_PASSWORD.test(rewrittenTo)) return ['--remove-section', `url.${rewrittenTo}`];
  if (AUTHORISATION.test(key)) return ['--unset-all', key];
  return URL_WITH_PASSWORD.test(value) ? ['--replace-all', key, value.replace(URL_WITH_PASSWORD, '$1')] : undefined;
}
