import type { Config } from '../../config/config.js';
import { isSlow, type Effect } from '../effects.js';
import type { Event } from '../events.js';
import { stopped } from '../messages/advice.js';
import { next } from '../next.js';
import { perform } from '../perform.js';
import type { Ports } from '../ports/index.js';
import { endsSaving } from '../saving.js';
import type { State } from '../state.js';
import { Metering } from './metering.js';
import { Publishing } from './publishing.js';
import { Recorder } from './recorder.js';

/** Runs the state machine against the ports. Both hosts and every agenda use this one. */
export class Driver {
  private readonly recorder: Recorder;
  private readonly publishing: Publishing;

  constructor(
    state: State,
    private readonly config: Config,
    private readonly ports: Ports,
  ) {
    this.recorder = new Recorder(state, config, ports);
    this.publishing = new Publishing(this.recorder, ports);
  }

  get state(): State {
    return this.recorder.state;
  }

  record(event: Event): void {
    this.recorder.record(event);
  }

  /** Steps until the run has an outcome, or until there is no time left even to save to git. */
  async run(abandon?: AbortSignal): Promise<void> {
    const { stop } = this.ports;
    while (!this.state.run.outcome) {
      if (stop.aborted && !this.state.run.halt) {
        this.record({ type: 'halted', outcome: stopped(stop.reason, this.config) });
      }
      if (abandon?.aborted) return;
      await this.step();
    }
    await this.publishOutcome();
  }

  private async step(): Promise<void> {
    let effect: Effect | undefined;
    try {
      effect = next(this.state, this.config);
      if (isSlow(effect)) {
        this.record({ type: 'began', effect });
        // Awaited, so that the ledger knows of a call before the call can cost anything.
        await this.publishing.announce();
      }
      this.record(await this.perform(effect));
    } catch (error) {
      if (this.state.run.cannotSave) throw error;
      this.recorder.recordError(error, endsSaving(effect, this.state));
    }
  }

  private async perform(effect: Effect): Promise<Event> {
    const metering = new Metering(this.recorder, this.publishing, this.config);
    try {
      const agent = metering.wrap(this.ports.agent);
      const record = (event: Event) => this.record(event);
      return await perform(effect, this.state, this.config, { ...this.ports, agent, record });
    } finally {
      await metering.flush();
    }
  }

  private async publishOutcome(): Promise<void> {
    const { outcome } = this.state.run;
    try {
      await this.publishing.publish();
    } catch (error) {
      this.recorder.recordError(error, true);
      await this.step();
    }
    // Publishing can itself change the outcome, and people must see the final one.
    if (this.state.run.outcome !== outcome) await this.publishing.tryToPublish();
  }
}
