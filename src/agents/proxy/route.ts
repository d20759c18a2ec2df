/** How this machine reaches the model: its address, the proxy in between and the certificates to trust. */
import { readFile } from 'node:fs/promises';
import { rootCertificates } from 'node:tls';
import type { Dispatcher } from 'undici';
import { firstSet } from '../../process/environment.js';
import type { Environment, HostEnvironment } from '../../process/launcher.js';
import { noProxy, proxyFor, webAddress } from '../../process/network/job-proxy.js';
import { gatewayHeaders } from './gateway-headers.js';
import { ANTHROPIC, type ModelApi } from './model-api.js';

export interface Route {
  baseUrl: URL;
  proxy: URL | undefined;
  ca: string[] | undefined;
  /** A gateway's keys, which go with every request. */
  headers: Record<string, string>;
}

/** Node's variable, and OpenSSL's, which most other programs follow. */
const CERTIFICATE_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE'];

export function baseUrlOf(api: ModelApi, env: HostEnvironment): URL {
  return webAddress(api.baseUrlVariable, firstSet(env, api.baseUrlVariable) ?? api.defaultBaseUrl);
}

export async function routeTo(api: ModelApi, env: HostEnvironment): Promise<Route> {
  const baseUrl = baseUrlOf(api, env);
  const files = CERTIFICATE_VARIABLES.flatMap((name) => firstSet(env, name) ?? []);
  // A certificate file that cannot be read is skipped, as Node skips it.
  const extra = (await Promise.all(files.map((file) => readFile(file, 'utf8').catch(() => [])))).flat();
  const ca = extra.length > 0 ? [...rootCertificates, ...extra] : undefined;
  return { baseUrl, proxy: proxyFor(baseUrl, env), ca, headers: api === ANTHROPIC ? gatewayHeaders(env).secret : {} };
}

export async function dispatcherFor(route: Route): Promise<Dispatcher> {
  const dispatcher = await connectionsFor(route);
  return dispatcher.compose((dispatch) => (request, handler) => {
    return dispatch({ ...request, headers: Object.assign({}, route.headers, request.headers) }, handler);
  });
}

async function connectionsFor({ proxy, ca }: Route): Promise<Dispatcher> {
  const { Agent, ProxyAgent } = await import('undici');
  // A model may think in silence for minutes. The call's own deadline bounds the wait.
  const noTimeouts = { headersTimeout: 0, bodyTimeout: 0 };
  if (!proxy) return new Agent({ ...noTimeouts, connect: { ca } });
  return new ProxyAgent({ ...noTimeouts, uri: proxy.href, requestTls: { ca }, proxyTls: { ca } });
}

/** Keeps a child from sending its calls to the key proxy through the job's own proxy. */
export function loopbackBypass(env: HostEnvironment): Environment {
  const listed = noProxy(env);
  const hosts = listed.includes('*') ? '*' : [...listed, '127.0.0.1', 'localhost'].join(',');
  return { no_proxy: hosts, NO_PROXY: hosts };
}
