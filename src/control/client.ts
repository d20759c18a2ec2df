/** The person's side of live control: what `ralph stop` and `ralph log-level` do. */
import { setTimeout as sleep } from 'node:timers/promises';
import { LOG_LEVELS, type LogLevel } from '../config/settings.js';
import { messageOf, UserError } from '../errors.js';
import { type KeyValue, RUNNING, STOP } from './key-value.js';

/** Each method rejects with a UserError when no run is live or the store cannot be used. */
export interface ControlClient {
  /** Asks the run to stop, and waits until it has saved its work and ended. */
  stop(timeoutMs?: number): Promise<void>;
  logLevel(): Promise<LogLevel>;
  setLogLevel(level: LogLevel): Promise<void>;
}

/** An agent has 30 seconds to end, and then the work is committed and saved. */
const STOP_TIMEOUT_MS = 120_000;

export function controlClientFor(store: KeyValue): ControlClient {
  async function whileRunning<Result>(action: () => Promise<Result>): Promise<Result> {
    try {
      const status = await store.get('status');
      if (status === STOP) throw new UserError('The run has already been asked to stop.');
      if (status !== RUNNING) throw new UserError(`No run is live, according to ${store.location}. Check --name.`);
      return await action();
    } catch (error) {
      if (error instanceof UserError) throw error;
      throw new UserError(`Cannot use ${store.location}: ${messageOf(error)}.`, { cause: error });
    }
  }

  async function stop(timeoutMs: number): Promise<void> {
    await store.put('status', STOP);
    const deadline = AbortSignal.timeout(timeoutMs);
    // Any change of status means that the run has ended: the next run may have written `running` already.
    while ((await store.get('status')) === STOP) {
      if (deadline.aborted) {
        throw new UserError(
          `The run has not ended after ${timeoutMs / 1000} seconds. It may still be saving, or it may have died; ` +
            'the request will not stop a later run.',
        );
      }
      await sleep(store.pollMs);
    }
  }

  async function logLevel(): Promise<LogLevel> {
    const value = await store.get('log-level');
    const level = LOG_LEVELS.find((known) => known === value);
    if (level) return level;
    throw new UserError(`${store.location} holds no valid log level. Set one of ${LOG_LEVELS.join(', ')}.`);
  }

  return {
    stop: (timeoutMs = STOP_TIMEOUT_MS) => whileRunning(() => stop(timeoutMs)),
    logLevel: () => whileRunning(logLevel),
    setLogLevel: (level) => whileRunning(() => store.put('log-level', level)),
  };
}
