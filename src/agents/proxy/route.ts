/** The way from this machine to the model: its address, the proxy in between and the certificates to trust. */
import { readFile } from 'node:fs/promises';
import { rootCertificates } from 'node:tls';
import type { Dispatcher } from 'undici';
import { UserError } from '../../config/user-error.js';
import { firstSet, proxyVariable } from '../../process/environment.js';
import type { Environment, HostEnvironment } from '../../process/launcher.js';
import type { ModelApi } from './model-api.js';

export interface Route {
  baseUrl: URL;
  proxy: URL | undefined;
  ca: string[] | undefined;
}

/** Node's variable, and OpenSSL's, which most other programs follow. */
const CERTIFICATE_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE'];

export async function routeTo(api: ModelApi, env: HostEnvironment): Promise<Route> {
  const baseUrl = webAddress(api.baseUrlVariable, firstSet(env, api.baseUrlVariable) ?? api.defaultBaseUrl);
  const files = CERTIFICATE_VARIABLES.flatMap((name) => firstSet(env, name) ?? []);
  // Like Node, it goes on without a file that it cannot read.
  const extra = (await Promise.all(files.map((file) => readFile(file, 'utf8').catch(() => [])))).flat();
  return { baseUrl, proxy: proxyFor(baseUrl, env), ca: extra.length > 0 ? [...rootCertificates, ...extra] : undefined };
}

export async function dispatcherFor({ proxy, ca }: Route): Promise<Dispatcher> {
  const { Agent, ProxyAgent } = await import('undici');
  // A model may think in silence for minutes. The call's own deadline bounds the wait.
  const patience = { headersTimeout: 0, bodyTimeout: 0 };
  if (!proxy) return new Agent({ ...patience, connect: { ca } });
  return new ProxyAgent({ ...patience, uri: proxy.href, requestTls: { ca }, proxyTls: { ca } });
}

/** Keeps a child from sending its calls to the key proxy through the job's own proxy. */
export function loopbackBypass(env: HostEnvironment): Environment {
  const listed = noProxy(env);
  const hosts = listed.includes('*') ? '*' : [...listed, '127.0.0.1', 'localhost'].join(',');
  return { no_proxy: hosts, NO_PROXY: hosts };
}

function proxyFor(target: URL, env: HostEnvironment): URL | undefined {
  const variable = target.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const proxy = proxyVariable(env, variable);
  if (!proxy || isLoopback(target) || noProxy(env).some((entry) => covers(entry, target))) return undefined;
  return webAddress(variable, proxy.includes('://') ? proxy : `http://${proxy}`);
}

function noProxy(env: HostEnvironment): string[] {
  return proxyVariable(env, 'NO_PROXY').match(/[^\s,]+/g) ?? [];
}

function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

function covers(entry: string, { hostname, port, protocol }: URL): boolean {
  const domain = entry.toLowerCase().replace(/^\*?\./, '');
  const withPort = `${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`;
  return entry === '*' || [hostname, withPort].some((host) => `.${host}`.endsWith(`.${domain}`));
}

function webAddress(variable: string, value: string): URL {
  if (/^https?:\/\//i.test(value) && URL.canParse(value)) return new URL(value);
  // The value is not shown, since it may hold a password.
  throw new UserError(`${variable} must be an address that starts with http:// or https://. Correct it or unset it.`);
}
