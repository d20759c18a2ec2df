import { retry } from '@octokit/plugin-retry';
import { throttling, type ThrottlingOptions } from '@octokit/plugin-throttling';
import { RequestError } from '@octokit/request-error';
import { Octokit } from '@octokit/rest';
import pRetry from 'p-retry';
import { messageOf, UserError } from '../config/user-error.js';
import type { Log } from '../loop/ports/log.js';
import type { HostEnvironment } from '../process/launcher.js';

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
const MAX_RATE_LIMIT_WAIT_SECONDS = 600;
const RETRIES = 3;

export async function connect(options: GitHubOptions): Promise<GitHub> {
  const [owner = '', repo = ''] = options.repository.split('/');
  const quiet = () => undefined;
  const api = new (Octokit.plugin(retry, throttling))({
    auth: options.token,
    baseUrl: options.apiUrl,
    userAgent: 'ralph',
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
    request: { fetch: await fetchFor(options.env) },
    retry: { retries: RETRIES, doNotRetry: [400, 401, 403, 404, 405, 409, 410, 422, 429, 451] },
    throttle: throttleWith(options.log),
  });
  api.hook.error('request', (error) => {
    error.message = explained(error);
    throw error;
  });
  return { api, repo: { owner, repo }, url: `${options.serverUrl}/${options.repository}` };
}

async function fetchFor(env: HostEnvironment) {
  const setting = (name: string) => env[name] || env[name.toUpperCase()] || '';
  const proxies = {
    httpProxy: setting('http_proxy'),
    httpsProxy: setting('https_proxy'),
    noProxy: setting('no_proxy'),
  };
  // Node's own fetch knows no proxy.
  const library = proxies.httpProxy || proxies.httpsProxy ? await import('undici') : undefined;
  const dispatcher = library && new library.EnvHttpProxyAgent(proxies);
  const send = (library?.fetch ?? fetch) as (url: string, init: object) => Promise<Response>;
  return async (url: string, init: object) => {
    const response = await send(url, { ...init, dispatcher, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
    return url.endsWith('/graphql') ? withRateLimitAsStatus(response) : response;
  };
}

/** GraphQL reports its rate limit with status 200, which the throttling plugin notices only on github.com. */
async function withRateLimitAsStatus(response: Response): Promise<Response> {
  if (!response.ok || response.headers.get('x-ratelimit-remaining') !== '0') return response;
  const body = await response.text();
  const headers = [...response.headers];
  if (!/"type":\s*"RATE_LIMIT(ED)?"/.test(body)) return new Response(body, { headers });
  return new Response(JSON.stringify({ message: 'API rate limit exceeded' }), { status: 403, headers });
}

function throttleWith(log: Pick<Log, 'warn'>): ThrottlingOptions {
  const wait = (seconds: number, _request: unknown, _api: unknown, attempts: number) => {
    const willRetry = attempts < RETRIES && seconds <= MAX_RATE_LIMIT_WAIT_SECONDS;
    if (willRetry) log.warn(`GitHub's rate limit is reached. Waiting ${seconds} seconds.`);
    return willRetry;
  };
  // The plugin's own queues would hold each write for seconds. Ralph sends one at a time, a few for each agent call.
  const schedule = (_job: unknown, send: (...args: unknown[]) => unknown, ...args: unknown[]) => send(...args);
  const unqueued = { key: () => ({ schedule }) };
  const queues: object = { global: unqueued, write: unqueued, notifications: unqueued };
  return { ...queues, onRateLimit: wait, onSecondaryRateLimit: wait };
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

export function statusOf(error: unknown): number | undefined {
  return error instanceof RequestError ? error.status : undefined;
}

/** For a request that would make a second of something if it were simply sent again. */
export const NO_RETRY = { request: { retries: 0 } };

/** Makes something exactly once. A request that failed may have worked, so each retry looks before it writes. */
export function createOnce<T>(create: () => Promise<T>, find: () => Promise<T | undefined>): Promise<T> {
  return pRetry(async (attempt) => (attempt > 1 ? await find() : undefined) ?? create(), {
    retries: RETRIES,
    minTimeout: 500,
    shouldRetry: ({ error }) => (statusOf(error) ?? 0) >= 500 || /already exists/.test(messageOf(error)),
  });
}

export async function defaultBranchOf({ api, repo }: GitHub): Promise<string> {
  try {
    return (await api.repos.get(repo)).data.default_branch;
  } catch (error) {
    throw new UserError(`Cannot read ${repo.owner}/${repo.repo}: ${messageOf(error)}`);
  }
}
