/** Tells failed requests apart by their HTTP status. */
import { RequestError } from '@octokit/request-error';

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof RequestError && statuses.includes(error.status);
}

/** Octokit reports a dropped connection as status 500 too. */
export function isOutage(error: unknown): boolean {
  return error instanceof RequestError && error.status >= 500;
}

/** A handler for `catch` that gives undefined for these statuses, and throws any other error again. */
export function ignoreStatus(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, ...statuses)) throw error;
    return undefined;
  };
}
