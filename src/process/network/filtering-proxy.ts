/** An HTTP proxy on a unix socket: a child's only way out of a closed network. It reads no encrypted traffic. */
import type { LookupAddress } from 'node:dns';
import * as dns from 'node:dns/promises';
import { once } from 'node:events';
import * as http from 'node:http';
import * as https from 'node:https';
import { connect, isIP, type LookupFunction } from 'node:net';
import { unescape } from 'node:querystring';
import { pipeline, type Duplex } from 'node:stream';
import { formatHost, hostOf, parseHost, type HostAndPort } from '../../config/host-pattern.js';
import { messageOf } from '../../errors.js';
import type { HostEnvironment } from '../launcher.js';
import { bareName, type HostPolicy } from './host-policy.js';
import { proxyFor } from './job-proxy.js';
import { splice } from './splice.js';

export interface FilteringProxyOptions {
  socketPath: string;
  policy: HostPolicy;
  /** Names the job's own proxy, through which allowed requests go on. */
  env: HostEnvironment;
  onAllowed(host: string): void;
  onBlocked(host: string): void;
}

/** The job's proxy, or the addresses that the policy has approved. Looking the name up again could give others. */
type Route = { proxy: URL } | { addresses: LookupAddress[] };

/** Remembers a socket, so that it is destroyed when the proxy closes. */
type Track = <Socket extends Duplex>(socket: Socket) => Socket;

class Blocked extends Error {}

const LOOPBACK = [
  { address: '127.0.0.1', family: 4 },
  { address: '::1', family: 6 },
];
const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|upgrade|expect)$/;

export async function startFilteringProxy(options: FilteringProxyOptions): Promise<{ close(): void }> {
  const { policy } = options;
  const sockets = new Set<Duplex>();
  function track<Socket extends Duplex>(socket: Socket): Socket {
    sockets.add(socket);
    return socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
  }

  function block(host: HostAndPort): never {
    options.onBlocked(formatHost(host));
    throw new Blocked('Blocked by Ralph: this host is not in allowed_hosts');
  }

  async function routeTo(host: HostAndPort, scheme: 'http' | 'https'): Promise<Route> {
    if (!policy.allowsHost(host)) block(host);
    const proxy = proxyFor(new URL(`${scheme}://${formatHost(host)}`), options.env);
    const found = proxy ? [] : await addressesOf(host);
    const addresses = found.filter(({ address }) => policy.allowsAddress(host, address));
    if (found.length > 0 && addresses.length === 0) block(host);

    options.onAllowed(formatHost(host));
    if (proxy) return { proxy };
    if (addresses.length === 0) throw new Error('the name has no address');
    return { addresses };
  }

  async function forward(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const url = new URL(request.url ?? '');
    const host = requireHost(hostOf(url));
    const route = await routeTo(host, url.protocol === 'https:' ? 'https' : 'http');
    // The child's own Host header could name another site on the same server.
    const headers = { ...endToEnd(request.headers), host: url.host };
    const outgoing = requestBy(route, url, request.method, headers).on('socket', track);
    response.on('close', () => outgoing.destroy());
    request.pipe(outgoing);

    const answer = await new Promise<http.IncomingMessage>((resolve, reject) => {
      outgoing.on('response', resolve).on('error', reject);
    });
    response.writeHead(answer.statusCode ?? 502, endToEnd(answer.headers));
    pipeline(answer, response, () => undefined);
  }

  async function tunnel(request: http.IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const host = requireHost(request.url ?? '');
    const route = await routeTo(host, host.port === 80 ? 'http' : 'https');
    const server =
      'proxy' in route ? await tunnelThrough(route.proxy, host, track) : await connectTo(route.addresses, host, track);
    client.write('HTTP/1.1 200 Connection established\r\n\r\n');
    server.write(head);
    splice(client, server);
  }

  // A slow upload is ended by the child's own deadline.
  const server = http.createServer({ requestTimeout: 0 }, (request, response) => {
    forward(request, response).catch((error: unknown) => {
      const { status, reason } = refusalOf(error);
      if (response.headersSent) response.destroy();
      else response.writeHead(status, reason, { 'content-type': 'text/plain' }).end(`${reason}\n`);
    });
  });
  server.on('connection', track).on('connect', (request, client, head) => {
    tunnel(request, client, head).catch((error: unknown) => {
      const { status, reason } = refusalOf(error);
      client.end(`HTTP/1.1 ${status} ${reason}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n`);
    });
  });
  await once(server.listen(options.socketPath), 'listening');

  return {
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

async function connectTo(addresses: LookupAddress[], host: HostAndPort, track: Track): Promise<Duplex> {
  const socket = track(
    connect({ host: bareName(host), port: host.port, allowHalfOpen: true, ...restrictedTo(addresses) }),
  );
  await once(socket, 'connect');
  return socket;
}

function tunnelThrough(proxy: URL, host: HostAndPort, track: Track): Promise<Duplex> {
  const path = formatHost(host);
  return new Promise((resolve, reject) => {
    requestToProxy(proxy, 'CONNECT', path, { host: path })
      .on('socket', track)
      .on('error', reject)
      .on('connect', ({ statusCode }, socket, head) => {
        socket.unshift(head);
        if (statusCode === 200) return resolve(socket);
        socket.destroy();
        reject(new Error(`the job's proxy answered ${statusCode ?? 'nothing'}`));
      })
      .end();
  });
}

function requireHost(text: string): HostAndPort {
  const host = parseHost(text);
  if (!host) throw new Error('the request names no host');
  return host;
}

async function addressesOf(host: HostAndPort): Promise<LookupAddress[]> {
  if (host.name === 'localhost' || host.name.endsWith('.localhost')) return LOOPBACK;
  return dns.lookup(bareName(host), { all: true }).catch(() => []);
}

/** Options with which a connection tries each of these addresses, and no other. */
function restrictedTo(addresses: LookupAddress[]) {
  const lookup: LookupFunction = (_name, _options, found) => setImmediate(found, null, addresses);
  // Node's own 250 ms for each address is too short for a distant host.
  return { lookup, autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 2000 };
}

function requestBy(route: Route, url: URL, method: string | undefined, headers: http.OutgoingHttpHeaders) {
  if ('proxy' in route) return requestToProxy(route.proxy, method, url.href, headers);
  return clientFor(url).request(url, { method, headers, agent: false, ...restrictedTo(route.addresses) });
}

function requestToProxy(proxy: URL, method: string | undefined, path: string, given: http.OutgoingHttpHeaders) {
  const login = Buffer.from(unescape(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = proxy.username ? { ...given, 'proxy-authorization': `Basic ${login}` } : given;
  // Node would otherwise check the proxy's certificate against the Host header.
  const servername = isIP(bareName({ name: proxy.hostname })) ? '' : proxy.hostname;
  return clientFor(proxy).request(proxy.origin, { method, path, headers, servername, agent: false });
}

function clientFor({ protocol }: URL): Pick<typeof https, 'request'> {
  return protocol === 'https:' ? https : http;
}

function endToEnd(headers: http.IncomingHttpHeaders): http.IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}

/**
 * The reason goes into the status line, which is all that most programs show of a refused tunnel. It leaves out the
 * host, in whose name a secret would be in lower case and so not be masked.
 */
function refusalOf(error: unknown): { status: number; reason: string } {
  if (error instanceof Blocked) return { status: 403, reason: error.message };
  // When every address refuses the connection, only the errors inside have a message.
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  return { status: 502, reason: `Ralph's proxy could not connect: ${messageOf(cause).replace(/[^ -~]/g, ' ')}` };
}
