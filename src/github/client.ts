import { retry } from '@octokit/plugin-retry';
import { throttling } from '@octokit/plugin-throttling';
import { RequestError } from '@octokit/request-error';
import { Octokit } from '@octokit/rest';
import { messageOf, UserError } from '../errors.js';
import { Halt } from '../loop/halt.js';
import type { Log } from '../loop/ports/log.js';
import { proxyVariable } from '../process/environment.js';
import type { HostEnvironment } from '../process/launcher.js';
import { Quota } from './requests/quota.js';
import { eachAttempt, isRateLimit, resetTimeOf, retryOptions } from './requests/retries.js';
import { Waits } from './requests/waits.js';

export type Fetch = (url: string, init: object) => Promise<Response>;

export interface GitHub {
  api: Octokit;
  repo: { owner: string; repo: string };
  /** The repository's page. */
  url: string;
  waits: Waits;
  quota: Quota;
  /** For attachments, which lie on other hosts than the API. It takes the proxy that the environment names. */
  fetchWithoutToken: Fetch;
}

interface GitHubOptions {
  token: string;
  apiUrl: string;
  serverUrl: string;
  /** `owner/name` */
  repository: string;
  /** A job gives the toolkit's, which serves only the job's own server. Without one, `env` says which proxy to take. */
  fetch?: Fetch;
  env: HostEnvironment;
  log: Pick<Log, 'warn'>;
}

const REQUEST_TIMEOUT_MS = 60_000;

export async function connect(options: GitHubOptions): Promise<GitHub> {
  const [owner = '', repo = ''] = options.repository.split('/');
  const quiet = () => undefined;
  const waits = new Waits(options.log);
  const send = options.fetch ?? (await fetchFor(options.env));
  const quota = new Quota();
  const fetchInTime: Fetch = async (url, init) => {
    const response = await send(url, { ...init, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    quota.note(url, response.headers);
    return response;
  };
  const Client = Octokit.plugin(eachAttempt(waits), throttling, retry);
  const api = new Client({
    auth: options.token,
    baseUrl: options.apiUrl,
    userAgent: 'ralph',
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
    request: { fetch: fetchInTime },
    ...retryOptions(waits),
  });
  api.hook.error('request', (error) => {
    throw error instanceof RequestError ? explained(error, waits) : error;
  });
  // Made at first use, since most runs download nothing.
  let plain: Promise<Fetch> | undefined;
  const fetchWithoutToken: Fetch = async (url, init) => (await (plain ??= fetchFor(options.env)))(url, init);
  const url = `${options.serverUrl}/${options.repository}`;
  return { api, repo: { owner, repo }, url, waits, quota, fetchWithoutToken };
}

async function fetchFor(env: HostEnvironment): Promise<Fetch> {
  // The toolkit and curl take a proxy's address without a scheme, and undici does not.
  const withScheme = (proxy: string) => (proxy && !proxy.includes('://') ? `http://${proxy}` : proxy);
  const proxies = {
    httpProxy: withScheme(proxyVariable(env, 'HTTP_PROXY')),
    httpsProxy: withScheme(proxyVariable(env, 'HTTPS_PROXY')),
    noProxy: proxyVariable(env, 'NO_PROXY'),
  };
  // Node's own fetch knows no proxy.
  const library = proxies.httpProxy || proxies.httpsProxy ? await import('undici') : undefined;
  const dispatcher = library && new library.EnvHttpProxyAgent(proxies);
  const send = (library?.fetch ?? fetch) as Fetch;
  return (url, init) => send(url, { ...init, dispatcher });
}

function explained(error: RequestError, waits: Waits): Error {
  const { method, url } = error.request;
  const path = URL.canParse(url) ? new URL(url).pathname : url;
  const said = `${method} ${path}: ${error.message.replace(/ - https:\S+$/, '')}`;
  if (isRateLimit(error)) return new Halt(waits.outcomeAtRateLimit(resetTimeOf(error), said));
  const advice = adviceOn(error);
  error.message = advice ? `${advice} (${said})` : said;
  return error;
}

function adviceOn({ status, message }: RequestError): string | undefined {
  if (status === 401) return 'GitHub refused the token. Check `github_token`; an App token expires after an hour.';
  if (/not accessible/i.test(message)) return "The token lacks a permission. Check the job's `permissions`.";
  return status >= 500 ? 'GitHub did not answer. Run Ralph again later.' : undefined;
}

export async function defaultBranchOf({ api, repo }: GitHub): Promise<string> {
  try {
    return (await api.repos.get(repo)).data.default_branch;
  } catch (error) {
    if (error instanceof Halt) throw error;
    throw new UserError(`Cannot read ${repo.owner}/${repo.repo}: ${messageOf(error)}`);
  }
}
