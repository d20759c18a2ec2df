/** Runs the project's commands as the loop would, with no agent and no stored state. */
import { apply } from '../loop/apply.js';
import type { Event } from '../loop/events.js';
import type { Subject } from '../loop/gates/gate.js';
import { preflight } from '../loop/preflight.js';
import type { State } from '../loop/state.js';
import { check } from '../loop/steps/checks.js';
import { setUpBase } from '../loop/steps/setup.js';
import type { CommandStep } from '../loop/steps/step.js';
import { promptLock } from '../store/prompt-lock.js';
import { clock } from './clock.js';
import type { CommandHost } from './host.js';
import { openRuntime } from './runtime.js';

interface CommandRunner {
  /** A branch that does not exist is made from the base. */
  checkOut(branch: string): Promise<Subject>;
  /** On the first state's branch. Undefined if it was stopped, or time ran out. */
  preflight(): Promise<Subject | undefined>;
  /** What a step needs in order to run a command on the branch that is checked out. */
  step(): CommandStep;
  close(): Promise<void>;
}

export async function openCommandRunner(host: CommandHost, first: State): Promise<CommandRunner> {
  const { log, sanitiser, stop } = host;
  const config = { ...host.config, preflight: true };
  let state = first;

  function record(event: Event): void {
    state = apply(state, { ...event, at: clock.now() }, config);
  }

  const runtime = await openRuntime({ ...host, config }, promptLock([], log), () => state, record);
  const { workspace, checks } = runtime;
  const agent = { prepare: () => Promise.resolve() };
  const step = (): CommandStep => ({ state, config, workspace, checks, agent, log, sanitiser, clock, stop });

  async function checkOut(branch: string): Promise<Subject> {
    const { head } = await workspace.sync({ branch, mergeBase: false, conflict: undefined });
    state = { ...state, head };
    return { state, config, head };
  }

  return {
    checkOut,
    step,
    close: () => runtime.close(),

    async preflight() {
      const { head } = await checkOut(first.branch);
      for (;;) {
        const effect = preflight({ state, config, head });
        if (effect?.kind !== 'set-up-base' && effect?.kind !== 'check') return { state, config, head };

        const event = await (effect.kind === 'check' ? check(effect, step()) : setUpBase(effect, step()));
        if (event.type === 'interrupted') return undefined;
        record(event);
      }
    },
  };
}
