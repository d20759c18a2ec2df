/** Holds back the status comment's update for checks that end within a second. */
import { messageOf } from '../config/user-error.js';
import type { Log } from '../loop/ports/log.js';
import type { Publication, Publisher } from '../loop/ports/publisher.js';
import type { State } from '../loop/state.js';

const PATIENCE_MS = 1000;

export class UnhurriedPublisher implements Publisher {
  private timer: NodeJS.Timeout | undefined;
  private writing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly publisher: Publisher,
    private readonly log: Pick<Log, 'warn'>,
  ) {}

  async publish(state: State): Promise<Publication> {
    if (mayWait(state)) {
      this.timer ??= setTimeout(() => this.catchUp(state), PATIENCE_MS).unref();
      return { pullRequest: state.pullRequest };
    }
    clearTimeout(this.timer);
    this.timer = undefined;
    // An earlier state must not land on top of this one.
    await this.writing;
    return this.publisher.publish(state);
  }

  private catchUp(state: State): void {
    const warn = (error: unknown) => this.log.warn(`Could not report: ${messageOf(error)}`);
    this.writing = this.publisher.publish(state).catch(warn);
  }
}

/** A paid call never waits, since the ledger must know of it first. Nor does a pull request that is still to open. */
function mayWait({ run, pullRequest }: State): boolean {
  return run.activity === 'checking' && !run.outcome && !run.halt && pullRequest !== undefined;
}
