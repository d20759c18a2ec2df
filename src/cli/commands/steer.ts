/** `ralph stop` and `ralph log-level`. */
import type { LogLevel } from '../../config/settings.js';
import { chooseControl, fileControl, type LiveControl } from '../../control/control.js';
import { UserError } from '../../errors.js';
import { consulKeyOf } from '../../wiring/steering.js';
import { liveOwner } from '../runs/lock.js';
import { recordOf } from '../runs/record.js';
import { nameOf, locateRun, type Target } from '../runs/run-location.js';
import { print } from '../screen/terminal.js';

export interface SteerOptions {
  consulKey?: string;
}

export async function stop(target: Target, options: SteerOptions): Promise<void> {
  await (await controlOf(target, options)).stop();
  print(`The run ${nameOf(target)} has stopped.`);
}

export async function logLevel(target: Target, level: LogLevel | undefined, options: SteerOptions): Promise<void> {
  const control = await controlOf(target, options);
  if (level) await control.setLogLevel(level);
  print(level ?? (await control.logLevel()));
}

async function controlOf(target: Target, { consulKey }: SteerOptions): Promise<LiveControl> {
  const { env } = target;
  if (env.CONSUL_HTTP_ADDR?.trim()) {
    // Through Consul the run may be a job, or on another machine, so no repository is needed.
    const location = await locateRun(target).catch(() => undefined);
    const key = consulKeyOf({ consul_key: consulKey ?? (location && recordOf(location).consulKey) }, nameOf(target));
    return chooseControl({ env, key, dir: location?.paths.control ?? '' });
  }
  const location = await locateRun(target);
  // A killed run leaves its files saying that it is running.
  if (liveOwner(location) === undefined) {
    throw new UserError(`No run named ${location.name} is live here. Check --name.`);
  }
  return fileControl(location.paths.control);
}
