/** Every wait for GitHub. Each ends when the run is told to stop, and none for a rate limit outlasts the run. */
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../errors.js';
import { Halt } from '../../loop/halt.js';
import type { Log } from '../../loop/ports/log.js';
import type { Outcome } from '../../loop/state.js';

export const BACK_OFF_MS = [500, 2000, 5000];
const MAX_RATE_LIMIT_WAITS = 5;
/** A wait this short fits into the time that a run holds back for reporting. */
const SHORT_WAIT_MS = 10_000;
const LONGEST_WAIT_WITHOUT_DEADLINE_MS = 600_000;

export class Waits {
  stop: AbortSignal | undefined;
  deadline: number | undefined;

  constructor(private readonly log: Pick<Log, 'warn'>) {}

  /** False if a stop cut it short. */
  pause(ms: number): Promise<boolean> {
    return sleep(ms, true, { signal: this.stop }).catch(() => false);
  }

  async backOff(failures: number): Promise<void> {
    const ms = BACK_OFF_MS[failures - 1];
    if (ms) await this.pause(ms);
  }

  /** False if the request is not to be sent again. */
  async forRateLimit(askedSeconds: number, earlierWaits: number): Promise<boolean> {
    const seconds = Math.max(1, askedSeconds);
    const left = this.deadline === undefined ? LONGEST_WAIT_WITHOUT_DEADLINE_MS : this.deadline - Date.now();
    const fits = seconds * 1000 <= Math.max(left, SHORT_WAIT_MS);
    if (!fits || earlierWaits >= MAX_RATE_LIMIT_WAITS || this.stop?.aborted) return false;
    this.log.warn(`GitHub's rate limit is reached. Waiting ${seconds} seconds.`);
    return this.pause(seconds * 1000);
  }

  /** For a long row of writes, which a stop must not have to wait for. */
  haltIfStopped(): void {
    if (this.stop?.aborted) throw new Halt(stoppedBy(this.stop));
  }

  /** How the run ends when a rate limit was not waited out. */
  outcomeAtRateLimit(resetsAt: number | undefined, said: string): Outcome {
    if (this.stop?.aborted) return stoppedBy(this.stop);
    const when = resetsAt === undefined ? '' : `: it resets at ${new Date(resetsAt).toISOString()}`;
    const message = `GitHub's rate limit is reached. Run Ralph again later${when}. (${said})`;
    return { status: 'PAUSED', message, resetsAt };
  }
}

function stoppedBy({ reason }: AbortSignal): Outcome {
  return { status: 'STOPPED', message: `${messageOf(reason)} To go on, run Ralph again.` };
}
