import type { Event } from '../events.js';
import { wholeBranch } from '../gates/gate.js';
import { failureReport } from '../messages/check-failure.js';
import { positionOf } from './branch.js';
import { provideTree } from './setup.js';
import { headOf, runCommand, type Step } from './step.js';

/** Runs the `autofix` commands, and commits what they did to the files that the branch changes. */
export async function autofix(step: Step): Promise<Event> {
  const { config, workspace, log } = step;
  const { tree } = await provideTree({ for: 'autofix' }, step);
  const files = await workspace.diff(wholeBranch(headOf(step)).ranges);
  let kept = files.filter(({ status }) => status !== 'deleted').map(({ path }) => path);

  for (const command of config.autofix) {
    const result = await runCommand(command, tree, step);
    if (result.ending === 'stopped') return { type: 'interrupted' };
    // A fixer often fails because of what it could not fix. The checks decide what that means.
    if (result.ending !== 'passed') log.warn(`Autofix: ${failureReport(result)}`);
    if (result.ending === 'timed-out') {
      // The fixer may have been killed with a file half written.
      kept = [];
      break;
    }
  }

  await workspace.discardEdits(kept);
  return { type: 'committed', committed: await workspace.commit(positionOf(step), 'style: autofix'), byAutofix: true };
}
