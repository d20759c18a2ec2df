/**
 * Holds the model key, so that the agent and the commands that it runs never have it. A proxy lives for one call and
 * knows one random placeholder, which is therefore worth nothing once the call is over.
 */
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { hasReached, type Budget, type Meter } from '../metering/meter.js';
import type { ModelApi } from './model-api.js';
import { watchEvents } from './response-events.js';
import { dispatcherFor, type Route } from './route.js';

export type KeyHeader = 'x-api-key' | 'authorization';

export interface ProxyOptions {
  api: ModelApi;
  route: Route;
  key: { value: string; header: KeyHeader };
  /** Counts every response, also those to the agent's own commands. */
  meter: Meter;
  budget: Budget;
}

export interface KeyProxy {
  url: string;
  placeholder: string;
  /** Whether a request was refused because the budget was spent. */
  overBudget(): boolean;
  close(): Promise<void>;
}

interface Refusal {
  status: number;
  body: string;
}

const NOT_FORWARDED =
  /^(host|connection|keep-alive|transfer-encoding|te|upgrade|expect|proxy-.*|authorization|x-api-key)$/;

const NetworkError = z.object({ message: z.string(), code: z.string().optional() });

export async function startKeyProxy({ api, route, key, meter, budget }: ProxyOptions): Promise<KeyProxy> {
  const placeholder = `ralph-${randomBytes(24).toString('hex')}`;
  const asHeaderValue = (secret: string) => (key.header === 'authorization' ? `Bearer ${secret}` : secret);
  const dispatcher = await dispatcherFor(route);
  let overBudget = false;
  // Codex retries a refused key, which cannot become right, so the model's refusal is given again from here.
  let badKey: Refusal | undefined;

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<Refusal | undefined> {
    const { pathname, search } = new URL(request.url ?? '', 'http://proxy');
    if (!equalsInConstantTime(request.headers[key.header], asHeaderValue(placeholder))) {
      return refusal(401, "This is not the current call's key.");
    }
    if (request.method !== 'POST' || !api.paths.includes(pathname)) {
      return refusal(403, 'Ralph forwards only model calls.');
    }
    if (badKey) return badKey;
    // Refusing the next request, unlike a kill, lets the CLI report its cost and never loses an answer that is paid for.
    overBudget ||= hasReached(meter.reading, budget);
    if (overBudget) return refusal(400, 'The budget is spent.');

    const abandoned = new AbortController();
    response.once('close', () => abandoned.abort());
    const { statusCode, headers, body } = await dispatcher.request({
      origin: route.baseUrl.origin,
      path: route.baseUrl.pathname.replace(/\/+$/, '') + pathname + (route.baseUrl.search || search),
      method: 'POST',
      // The meter can read only a response that is not compressed.
      headers: { ...forwarded(request.headers), 'accept-encoding': 'identity', [key.header]: asHeaderValue(key.value) },
      body: request,
      signal: abandoned.signal,
    });

    if (statusCode >= 300 && statusCode < 400) {
      await body.dump();
      return refusal(400, `The model's address redirects. Set ${api.baseUrlVariable} to the final address.`);
    }
    if (statusCode === 401) {
      // A gateway may quote the key that it refuses.
      badKey = { status: 401, body: (await body.text()).replaceAll(key.value, '***') };
      return badKey;
    }
    response.writeHead(statusCode, forwarded(headers));
    response.flushHeaders();
    const isStreamed = !String(headers['content-type']).includes('application/json');
    await pipeline(body, (chunks: AsyncIterable<Buffer>) => watchEvents(chunks, isStreamed, meter.follow()), response);
    return undefined;
  }

  const server = createServer((request, response) => {
    void serve(request, response)
      .catch((error: unknown) => refusal(502, `Could not reach ${route.baseUrl.host}: ${reasonOf(error)}`))
      .then((refused) => {
        if (refused) refuse(response, refused);
      });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    placeholder,
    overBudget: () => overBudget,
    async close() {
      server.close().closeAllConnections();
      await Promise.all([once(server, 'close'), dispatcher.destroy()]);
    },
  };
}

function forwarded(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_FORWARDED.test(name)));
}

function equalsInConstantTime(given: string | string[] | undefined, expected: string): boolean {
  const [a, b] = [Buffer.from(String(given)), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** In the shape of both vendors' errors, so that the CLI passes the message on. */
function refusal(status: number, message: string): Refusal {
  const type = status < 500 ? 'invalid_request_error' : 'api_error';
  return { status, body: JSON.stringify({ type: 'error', error: { type, message } }) };
}

function refuse(response: ServerResponse, { status, body }: Refusal): void {
  // Without `x-should-retry`, Claude would retry a refused key.
  const headers = { 'content-type': 'application/json', ...(status === 401 && { 'x-should-retry': 'false' }) };
  if (response.headersSent) response.destroy();
  else response.writeHead(status, headers).end(body);
}

/** When every address of a host refuses the connection, the error has a code and no message. */
function reasonOf(error: unknown): string {
  const known = NetworkError.safeParse(error).data;
  return [known?.message, known?.code].find(Boolean) ?? String(error);
}
