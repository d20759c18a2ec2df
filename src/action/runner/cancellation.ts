/** Notices that the runner has cancelled the job. */

export const CANCELLED = 'The job was cancelled.';

/** The runner sends its second signal after 7.5 seconds. */
const EXIT_WITHIN_MS = 6000;

export interface StopSignals {
  /** Aborted, with the reason, when the run is to stop. */
  stopping: AbortController;
  /** Aborted when there is no time left even to commit. */
  abandon: AbortSignal;
}

/**
 * A cancelled job has time only to stop its children. `post` does the rest, from the state on disk. `onTimeout` is
 * called if the step is still running shortly before the runner would kill it.
 */
export function watchForCancellation(onTimeout: () => void): StopSignals {
  const stopping = new AbortController();
  const abandoning = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      stopping.abort(new Error(CANCELLED));
      abandoning.abort();
      setTimeout(onTimeout, EXIT_WITHIN_MS);
    });
  }
  return { stopping, abandon: abandoning.signal };
}
