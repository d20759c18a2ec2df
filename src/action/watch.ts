/** The ways in which a job is told to stop while an agent is at work. */
import type { Config } from '../config/config.js';
import { chooseControl } from '../control/control.js';
import { changeIdOf } from '../wiring/issue-context.js';
import { consulKeyOf, steer } from '../wiring/steering.js';
import type { Desk } from './desk.js';

const LOOK_EVERY_MS = 20_000;
/** The runner sends its second signal after 7.5 seconds. */
const FLUSH_WITHIN_MS = 6000;

/** There is time only to stop the children. `post` does the rest, from the state on disk. */
export function onCancel(stopping: AbortController, lastResort: () => void): AbortSignal {
  const abandoning = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      stopping.abort(new Error('The job was cancelled.'));
      abandoning.abort();
      setTimeout(lastResort, FLUSH_WITHIN_MS);
    });
  }
  return abandoning.signal;
}

/** Watches the issue, and Consul if there is one, until the returned function is called. */
export async function watchForStop(
  desk: Desk,
  config: Config,
  stopping: AbortController,
): Promise<() => Promise<void>> {
  const { runner, store, source, dir } = desk;
  const { env, log } = runner;

  async function look(): Promise<void> {
    if (!store.latest || !(await source.look(store.latest)).signals.halt) return;
    stopping.abort(new Error('A maintainer said stop, removed the label, or closed the issue or its pull request.'));
  }
  // The loop looks too, between iterations, and reports what goes wrong there.
  const timer = setInterval(() => void look().catch(() => undefined), LOOK_EVERY_MS).unref();

  const key = consulKeyOf(config, changeIdOf(desk.issue));
  const control = env.CONSUL_HTTP_ADDR && chooseControl({ env, dir, key, level: config.log_level, log });
  const release = control && (await steer(control, stopping, log));
  return async () => {
    clearInterval(timer);
    if (release) await release();
  };
}
