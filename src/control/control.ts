/** Live control of a run, through local files or through Consul. */
import type { Control } from '../loop/ports/control.js';
import { type ControlClient, controlClientFor } from './client.js';
import { consulKeyValue, type ConsulOptions } from './consul.js';
import { fileKeyValue } from './file.js';
import type { KeyValue } from './key-value.js';
import { watch, type WatchOptions } from './watch.js';

/** Both ends: `watch` for the run, and the rest for the commands that steer it. */
export type LiveControl = Control & ControlClient;

interface ControlOptions extends WatchOptions {
  env: Record<string, string | undefined>;
  /** The folder to use without Consul. */
  dir: string;
  /** The key to use with it. */
  key: string;
}

export function chooseControl({ env, dir, key, ...options }: ControlOptions): LiveControl {
  const address = env.CONSUL_HTTP_ADDR?.trim();
  if (!address) return fileControl(dir, options);
  // Consul's own client reads this too, and ignoring it would send the token in the clear.
  const secure = /^(?:1|t|true)$/i.test(env.CONSUL_HTTP_SSL ?? '');
  return consulControl({
    address: secure ? address.replace(/^(?:https?:\/\/)?/, 'https://') : address,
    token: env.CONSUL_HTTP_TOKEN?.trim(),
    key,
    ...options,
  });
}

export function fileControl(dir: string, options: WatchOptions = {}): LiveControl {
  return controlThrough(fileKeyValue(dir), options);
}

function consulControl(options: ConsulOptions & WatchOptions): LiveControl {
  return controlThrough(consulKeyValue(options), options);
}

function controlThrough(store: KeyValue, options: WatchOptions): LiveControl {
  return { watch: (steering) => watch(store, steering, options), ...controlClientFor(store) };
}
