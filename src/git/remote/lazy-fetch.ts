/** In a partial clone, any git command may fetch the objects that it lacks. */
import { entriesOf } from '../git.js';
import type { Repository } from '../repository.js';
import { authorisation, urlOf, type Server } from './origin.js';

const PROMISOR = String.raw`^(remote\..*\.(promisor|partialclonefilter)|extensions\.partialclone)$`;
/** Commands that a worker can call up through `.gitattributes`. They may be scripts in the checkout. */
const DRIVER = String.raw`^(filter\..*\.(clean|smudge|process)|merge\..*\.driver|diff\..*\.(textconv|command))$`;

/** The repository, with a git whose lazy fetches have the token. A complete clone needs none, and gets none. */
export async function withLazyFetches(repository: Repository, server: Server): Promise<Repository> {
  const { git, commonDir } = repository;
  const { stdout } = await git.attempt(['config', '-z', '--get-regexp', `${PROMISOR}|${DRIVER}`]);
  const entries = entriesOf(stdout).map((entry) => {
    const [key = '', ...lines] = entry.split('\n');
    return { key, value: lines.join('\n') };
  });
  const promisors = entries.filter(({ key }) => new RegExp(PROMISOR).test(key));
  if (promisors.length === 0) return repository;

  // Ralph fetches by URL, and git applies a filter only to a remote that is declared with one.
  const remote = `remote.${urlOf(server)}`;
  const filter = promisors.find(({ key }) => key.endsWith('.partialclonefilter'))?.value ?? 'blob:none';
  const config = { [`${remote}.promisor`]: 'true', [`${remote}.partialclonefilter`]: filter };

  // The token has a variable to itself, which each driver drops before it starts.
  for (const { key, value } of entries.filter((entry) => !promisors.includes(entry))) {
    config[key] = value && `unset GIT_CONFIG_PARAMETERS; ${value}`;
  }
  const { key, header } = authorisation(server);
  const env = { GIT_CONFIG_PARAMETERS: `'${key}=' '${key}=${header}'` };
  return { ...repository, git: git.with({ lazyFetch: { commonDir, env, config } }) };
}
