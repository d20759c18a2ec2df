import { messageOf } from '../../errors.js';
import { Halt } from '../halt.js';
import type { Ports } from '../ports/index.js';
import { NO_USAGE } from '../spend/spend.js';
import type { Recorder } from './recorder.js';

/** Publishes the current state. The three methods differ in what a failure to publish means for the run. */
export class Publishing {
  constructor(
    private readonly recorder: Recorder,
    private readonly ports: Pick<Ports, 'publisher' | 'log'>,
  ) {}

  /** Throws on any failure. */
  async publish(): Promise<void> {
    const { recorder } = this;
    const publication = await this.ports.publisher.publish(recorder.state);
    const hasChanged = JSON.stringify(publication.pullRequest) !== JSON.stringify(recorder.state.pullRequest);
    if (hasChanged || publication.obstacle || publication.spentElsewhere) {
      recorder.record({ type: 'published', publication });
    }
  }

  /** Only warns of a failure. */
  async tryToPublish(): Promise<void> {
    await this.publish().catch((error: unknown) => this.warn(error));
  }

  /** For an effect that is about to start. It throws only if the publisher says that the run must end. */
  async announce(): Promise<void> {
    try {
      await this.publish();
    } catch (error) {
      if (!(error instanceof Halt)) {
        this.warn(error);
        return;
      }
      // The announced call never starts, so it must not be charged as one that was cut off.
      if (this.recorder.state.callOpen) this.recorder.record({ type: 'interrupted', usage: NO_USAGE });
      throw error;
    }
  }

  private warn(error: unknown): void {
    this.ports.log.warn(`Could not report: ${messageOf(error)}`);
  }
}
