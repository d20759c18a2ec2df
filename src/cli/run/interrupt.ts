import type { Log } from '../../loop/ports/log.js';
import { EXIT_CODES } from '../screen/progress.js';

/** `npx` passes on a Ctrl-C that the terminal has already delivered, and that echo is not a second one. */
const ECHO_MS = 300;
const KILL_WITHIN_MS = 1000;

/** The first signal lets the run save its work. The second aborts the returned signal, and the next run saves it. */
export function onInterrupt(stopping: AbortController, log: Log): AbortSignal {
  const secondInterrupt = new AbortController();
  let firstAt: number | undefined;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      if (firstAt === undefined) {
        firstAt = Date.now();
        log.say('ralph', 'Stopping and saving the work. Press Ctrl-C again to leave at once.');
        stopping.abort(new Error('Interrupted.'));
      } else if (Date.now() - firstAt > ECHO_MS) {
        secondInterrupt.abort();
        setTimeout(() => process.exit(EXIT_CODES.STOPPED), KILL_WITHIN_MS);
      }
    });
  }
  return secondInterrupt.signal;
}
