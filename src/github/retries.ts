/**
 * When a request is sent again. Octokit's retry and throttling plugins queue every request behind timers, which cost a
 * sixth of an iteration's own time, and miss GraphQL's rate limit on Enterprise Server.
 */
import { setTimeout as sleep } from 'node:timers/promises';
import { RequestError } from '@octokit/request-error';
import type { Octokit } from '@octokit/rest';
import pRetry from 'p-retry';
import { z } from 'zod';
import { messageOf } from '../config/user-error.js';
import type { Log } from '../loop/ports/log.js';

const BACK_OFF = { retries: 3, minTimeout: 500, factor: 4 };
const MAX_RATE_LIMIT_WAIT_SECONDS = 600;
/** What GitHub asks for when a secondary limit names no time. */
const DEFAULT_WAIT_SECONDS = 60;

/** For a request that would make a second of something if it were simply sent again. */
export const NO_RETRY = { request: { isRepeatable: false } };

const GraphQlErrors = z.object({ errors: z.array(z.object({ type: z.string().optional(), message: z.string() })) });

export function statusOf(error: unknown): number | undefined {
  return error instanceof RequestError ? error.status : undefined;
}

/** Octokit reports a dropped connection as status 500 too. */
const isOutage = (error: unknown) => (statusOf(error) ?? 0) >= 500;

export function retryRequests(api: Octokit, log: Pick<Log, 'warn'>): void {
  api.hook.wrap('request', (send, request) => {
    async function attempt() {
      const response = await send(request);
      const failure = failureIn(response.data);
      if (failure) throw new RequestError(failure.message, failure.status, { request, response });
      return response;
    }

    async function shouldRetry({ error }: { error: Error }): Promise<boolean> {
      const seconds = rateLimitWait(error);
      if (seconds === undefined) return isOutage(error) && request.request.isRepeatable !== false;
      if (seconds > MAX_RATE_LIMIT_WAIT_SECONDS) return false;
      log.warn(`GitHub's rate limit is reached. Waiting ${seconds} seconds.`);
      return sleep(seconds * 1000, true);
    }

    return pRetry(attempt, { ...BACK_OFF, shouldRetry });
  });
}

/** Makes something exactly once. A request that failed may have worked, so each retry looks before it writes. */
export function createOnce<T>(create: () => Promise<T>, find: () => Promise<T | undefined>): Promise<T> {
  return pRetry(async (attempt) => (attempt > 1 ? await find() : undefined) ?? create(), {
    ...BACK_OFF,
    shouldRetry: ({ error }) => isOutage(error) || /already exists/.test(messageOf(error)),
  });
}

/** GraphQL reports its rate limit and its outages with status 200. */
function failureIn(data: unknown): { status: number; message: string } | undefined {
  const [first] = GraphQlErrors.safeParse(data).data?.errors ?? [];
  if (first?.type?.startsWith('RATE_LIMIT')) return { status: 403, message: 'API rate limit exceeded' };
  return first?.message.startsWith('Something went wrong') ? { status: 500, message: first.message } : undefined;
}

/** In seconds. Undefined if the error is not a rate limit. */
function rateLimitWait(error: Error): number | undefined {
  if (!(error instanceof RequestError)) return undefined;
  if (error.status !== 429 && !(error.status === 403 && /rate limit/i.test(error.message))) return undefined;

  const headers = error.response?.headers ?? {};
  const untilReset = Math.ceil(Number(headers['x-ratelimit-reset']) - Date.now() / 1000);
  const isUsedUp = headers['x-ratelimit-remaining'] === '0' && !Number.isNaN(untilReset);
  return Number(headers['retry-after']) || (isUsedUp ? Math.max(1, untilReset) : DEFAULT_WAIT_SECONDS);
}
