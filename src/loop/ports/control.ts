import type { LogLevel } from '../../config/settings.js';

export interface Steering {
  stop(): void;
  setLogLevel(level: LogLevel): void;
}

/** A way for people to steer a live run. It never fails the run. */
export interface Control {
  /** Announces the run and passes on what people ask for, until the returned function is called. */
  watch(steering: Steering): Promise<() => Promise<void>>;
}
