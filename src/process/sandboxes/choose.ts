import type { Config } from '../../config/config.js';
import { UserError } from '../../config/user-error.js';
import type { Log } from '../../loop/ports/log.js';
import { findProgram } from '../programs.js';
import { openBubblewrap } from './bubblewrap.js';
import { openContainer } from './container.js';
import { noSandbox } from './none.js';
import type { Sandbox, Site } from './sandbox.js';

export async function chooseSandbox(
  config: Pick<Config, 'sandbox' | 'container_image'>,
  site: Site,
  log: Pick<Log, 'warn'>,
): Promise<Sandbox> {
  if (config.sandbox === 'container') return openContainer(site, config.container_image);

  const shell = findProgram('sh', site.programPath) ?? '/bin/sh';
  if (config.sandbox === 'none') return noSandbox(site, shell);

  const bubblewrap = await openBubblewrap(site, shell);
  if (!('problem' in bubblewrap)) return bubblewrap;

  const { problem, fix } = bubblewrap;
  if (config.sandbox === 'bubblewrap') throw new UserError(`sandbox is bubblewrap, but ${problem}. ${fix}`);
  log.warn(`Agents and checks run without a sandbox, because ${problem}. ${fix} To accept this, set sandbox to none.`);
  return noSandbox(site, shell);
}
