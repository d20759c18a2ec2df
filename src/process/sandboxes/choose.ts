import type { Config } from '../../config/config.js';
import { UserError } from '../../errors.js';
import type { Log } from '../../loop/ports/log.js';
import { findShell } from '../programs.js';
import { openBubblewrap } from './bubblewrap.js';
import { openContainer } from './container.js';
import { noSandbox } from './none.js';
import { provideBubblewrap } from './provide-bubblewrap.js';
import type { Sandbox, SandboxContext } from './sandbox.js';

export async function chooseSandbox(
  config: Pick<Config, 'host' | 'sandbox' | 'container_image' | 'allowed_hosts'>,
  context: SandboxContext,
  log: Pick<Log, 'say' | 'warn'>,
  stop: AbortSignal | undefined,
): Promise<Sandbox> {
  const { sandbox, allowed_hosts } = config;
  if (allowed_hosts && (sandbox === 'container' || sandbox === 'none')) {
    throw new UserError(
      `allowed_hosts needs bubblewrap, but sandbox is ${sandbox}. Set sandbox to bubblewrap, or remove allowed_hosts.`,
    );
  }
  if (sandbox === 'container') return openContainer(context, config.container_image);

  const shell = findShell(context.programPath);
  if (sandbox === 'none') return noSandbox(context, shell);

  const open = () => openBubblewrap(context, shell, allowed_hosts ? 'closed' : 'open');
  // Any other machine is somebody's own, and not Ralph's to change.
  const isHostedRunner = config.host === 'action' && context.hostEnv.RUNNER_ENVIRONMENT === 'github-hosted';
  const bubblewrap = await (isHostedRunner ? provideBubblewrap(open, context, log, stop) : open());
  if (!('problem' in bubblewrap)) return bubblewrap;

  const { cause, problem, fix } = bubblewrap;
  if (allowed_hosts) {
    const remedy = cause === 'platform' ? 'Run on Linux, or remove allowed_hosts.' : fix;
    throw new UserError(`allowed_hosts needs the bubblewrap sandbox, but ${problem}. ${remedy}`);
  }
  if (sandbox === 'bubblewrap') throw new UserError(`sandbox is bubblewrap, but ${problem}. ${fix}`);
  log.warn(`Agents and checks run without a sandbox, because ${problem}. ${fix} To accept this, set sandbox to none.`);
  return { ...noSandbox(context, shell), fallbackReason: problem };
}
