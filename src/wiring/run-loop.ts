/** Puts the ports together and runs the driver. */
import { setTimeout as sleep } from 'node:timers/promises';
import { createAgent } from '../agents/index.js';
import { createChecks } from '../checks/checks.js';
import { Driver } from '../loop/driver.js';
import type { EventOf } from '../loop/events.js';
import type { Clock } from '../loop/ports/index.js';
import type { State } from '../loop/state.js';
import { promptLock } from '../store/prompt-lock.js';
import type { Host } from './host.js';
import { instructionsIn } from './instructions.js';
import { launcherFor } from './launcher.js';
import { workspaceFor } from './workspace.js';

const clock: Clock = {
  now: () => Date.now(),
  sleep: (ms, stop) => sleep(Math.max(0, ms), undefined, { signal: stop }).catch(() => undefined),
};

/** Without `start`, it goes on with the run that the state is in the middle of. */
export async function runLoop(host: Host, state: State, start: EventOf<'started'> | undefined): Promise<State> {
  const { config, env, repository, paths, log, sanitiser } = host;
  const lock = promptLock(paths.prompts, log);
  lock.restore();

  const workspace = await workspaceFor(host, () => driver.state);
  const launcher = await launcherFor(host, lock);
  const instructions = await instructionsIn(host.files, repository.prefix);
  const agent = createAgent({ config, env, launcher, tree: workspace.tree, toolCache: paths.tools, log, instructions });
  const checks = createChecks({ config, launcher, log, redact: (text) => sanitiser.redact(text) });

  const driver: Driver = new Driver(state, config, { ...host, workspace, agent, checks, clock });
  try {
    if (start) driver.record(start);
    driver.record({ type: 'prompt-lock-changed', permissions: lock.lock() });
    await driver.run(host.abandon);
  } finally {
    await agent.close();
    await launcher.close();
    driver.record({ type: 'prompt-lock-changed', permissions: lock.restore() });
    workspace.close();
  }
  return driver.state;
}
