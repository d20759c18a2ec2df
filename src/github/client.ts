import { RequestError } from '@octokit/request-error';
import { Octokit } from '@octokit/rest';
import { messageOf, UserError } from '../config/user-error.js';
import type { Log } from '../loop/ports/log.js';
import { proxyVariable } from '../process/environment.js';
import type { HostEnvironment } from '../process/launcher.js';
import { retryRequests } from './retries.js';

export interface GitHub {
  api: Octokit;
  repo: { owner: string; repo: string };
  /** The repository's page. */
  url: string;
}

export interface GitHubOptions {
  token: string;
  apiUrl: string;
  serverUrl: string;
  /** `owner/name` */
  repository: string;
  env: HostEnvironment;
  log: Pick<Log, 'warn'>;
}

const REQUEST_TIMEOUT_MS = 60_000;

export async function connect(options: GitHubOptions): Promise<GitHub> {
  const [owner = '', repo = ''] = options.repository.split('/');
  const quiet = () => undefined;
  const api = new Octokit({
    auth: options.token,
    baseUrl: options.apiUrl,
    userAgent: 'ralph',
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
    request: { fetch: await fetchFor(options.env) },
  });
  retryRequests(api, options.log);
  api.hook.error('request', (error) => {
    error.message = explained(error);
    throw error;
  });
  return { api, repo: { owner, repo }, url: `${options.serverUrl}/${options.repository}` };
}

async function fetchFor(env: HostEnvironment) {
  const proxies = {
    httpProxy: proxyVariable(env, 'HTTP_PROXY'),
    httpsProxy: proxyVariable(env, 'HTTPS_PROXY'),
    noProxy: proxyVariable(env, 'NO_PROXY'),
  };
  // Node's own fetch knows no proxy.
  const library = proxies.httpProxy || proxies.httpsProxy ? await import('undici') : undefined;
  const dispatcher = library && new library.EnvHttpProxyAgent(proxies);
  const send = (library?.fetch ?? fetch) as (url: string, init: object) => Promise<Response>;
  return (url: string, init: object) =>
    send(url, { ...init, dispatcher, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
}

function explained(error: Error): string {
  if (!(error instanceof RequestError)) return error.message;
  const { method, url } = error.request;
  const said = `${method} ${new URL(url).pathname}: ${error.message.replace(/ - https:\S+$/, '')}`;
  if (error.status === 401) {
    return `GitHub refused the token. Check \`github_token\`; an App token expires after an hour. (${said})`;
  }
  if (/rate limit/i.test(said)) return `GitHub's rate limit is reached. Run Ralph again later. (${said})`;
  if (/not accessible/i.test(said)) return `The token lacks a permission. Check the job's \`permissions\`. (${said})`;
  return error.status >= 500 ? `GitHub did not answer. Run Ralph again later. (${said})` : said;
}

export async function defaultBranchOf({ api, repo }: GitHub): Promise<string> {
  try {
    return (await api.repos.get(repo)).data.default_branch;
  } catch (error) {
    throw new UserError(`Cannot read ${repo.owner}/${repo.repo}: ${messageOf(error)}`);
  }
}
