/** The preflight alone, with no agent and no stored state. */
import type { Subject } from '../loop/gates/gate.js';
import { deadlineOf } from '../loop/spend/limits.js';
import { newRun, newState } from '../loop/state.js';
import { clock } from './clock.js';
import { openCommandRunner } from './command-runner.js';
import type { CommandHost } from './host.js';

/** `branch` is made from the base, and is the caller's to delete. Undefined if it was stopped, or time ran out. */
export async function runPreflight(host: CommandHost, branch: string): Promise<Subject | undefined> {
  const run = newRun(clock.now(), deadlineOf(clock.now(), host.config));
  const blank = newState({ changeId: 'preflight', branch, contextFile: '' });
  const runner = await openCommandRunner(host, { ...blank, run });
  try {
    return await runner.preflight();
  } finally {
    await runner.close();
  }
}
