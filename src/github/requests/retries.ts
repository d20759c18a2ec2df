/** When a request is sent again. Octokit's plugins decide, but cannot abort a wait, so `Waits` does the waiting. */
import { RequestError } from '@octokit/request-error';
import type { Octokit } from '@octokit/rest';
import Bottleneck from 'bottleneck/light.js';
import pRetry from 'p-retry';
import { z } from 'zod';
import { messageOf } from '../../errors.js';
import { isOutage } from './status.js';
import { BACK_OFF_MS, type Waits } from './waits.js';

/** For a request that would make a second of something if it were simply sent again. */
export const NO_RETRY = { request: { retries: 0 } };

/** GitHub refuses a merge with 405 while it is still working out whether the branches can be merged. */
const TRANSIENT_REFUSALS = [405, 408];
const REFUSALS = Array.from({ length: 100 }, (_, index) => 400 + index);

const GraphQlErrors = z.object({ errors: z.array(z.object({ type: z.string().optional(), message: z.string() })) });

export function isRateLimit({ status, message, response }: RequestError): boolean {
  return status === 429 || (status === 403 && (/rate limit/i.test(message) || !!response?.headers['retry-after']));
}

/** Undefined unless the hourly limit is used up. */
export function resetTimeOf({ response }: RequestError): number | undefined {
  const headers = response?.headers;
  return (headers?.['x-ratelimit-remaining'] === '0' && Number(headers['x-ratelimit-reset']) * 1000) || undefined;
}

/** The options of the retry and throttling plugins. */
export function retryOptions(waits: Waits) {
  const onLimit = (seconds: number, _request: unknown, _api: unknown, earlierWaits: number) =>
    waits.forRateLimit(seconds, earlierWaits);
  const withoutPause = () => new Bottleneck.Group({});
  return {
    retry: {
      retries: BACK_OFF_MS.length,
      retryAfterBaseValue: 0,
      doNotRetry: REFUSALS.filter((status) => !TRANSIENT_REFUSALS.includes(status)),
    },
    throttle: {
      onRateLimit: onLimit,
      onSecondaryRateLimit: onLimit,
      retryAfterBaseValue: 0,
      write: withoutPause(),
      notifications: withoutPause(),
    },
  };
}

/** A plugin to list before the retry and throttling plugins, so that it sees each attempt at a request. */
export function eachAttempt(waits: Waits) {
  return (api: Pick<Octokit, 'hook'>): void => {
    const failures = new WeakMap<object, number>();
    api.hook.wrap('request', async (send, request) => {
      const failed = failures.get(request) ?? 0;
      await waits.backOff(failed);
      try {
        const response = await send(request);
        const failure = failureIn(response.data);
        if (failure) throw new RequestError(failure.message, failure.status, { request, response });
        return response;
      } catch (error) {
        if (!(error instanceof RequestError && isRateLimit(error))) failures.set(request, failed + 1);
        else if (resetTimeOf(error) === undefined) error.message = asSecondaryLimit(error.message);
        throw error;
      }
    });
  };
}

/** Makes something exactly once. A request that failed may have worked, so each retry looks before it writes. */
export function createOnce<T>(waits: Waits, create: () => Promise<T>, find: () => Promise<T | undefined>): Promise<T> {
  async function attempt(number: number): Promise<T> {
    await waits.backOff(number - 1);
    return (number > 1 ? await find() : undefined) ?? create();
  }
  return pRetry(attempt, {
    retries: BACK_OFF_MS.length,
    minTimeout: 0,
    shouldRetry: ({ error }) => isOutage(error) || /already exists/.test(messageOf(error)),
  });
}

/** GraphQL reports its rate limit and its outages with status 200. The plugins miss the limit on Enterprise Server. */
function failureIn(data: unknown): { status: number; message: string } | undefined {
  const [first] = GraphQlErrors.safeParse(data).data?.errors ?? [];
  if (first?.type?.startsWith('RATE_LIMIT')) return { status: 403, message: 'API rate limit exceeded' };
  return first?.message.startsWith('Something went wrong') ? { status: 500, message: first.message } : undefined;
}

/** The throttling plugin follows `retry-after`, or waits a minute, only for an error with these words. */
function asSecondaryLimit(message: string): string {
  return /secondary rate/i.test(message) ? message : `secondary rate limit: ${message}`;
}
