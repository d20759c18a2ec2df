import type { Config } from '../config/config.js';
import type { Effect } from './effects.js';
import type { Event } from './events.js';
import type { State } from './state.js';
import { autofix } from './steps/autofix.js';
import { chore, commit, push, sync } from './steps/branch.js';
import { answer } from './steps/calls/answer.js';
import { judge } from './steps/calls/judge.js';
import { plan } from './steps/calls/plan.js';
import { work } from './steps/calls/work.js';
import { check } from './steps/checks.js';
import { beginSplit, split, startChildren } from './steps/family.js';
import { inspect } from './steps/inspect.js';
import { read } from './steps/read.js';
import { prepare, setUpBase } from './steps/setup.js';
import type { Step } from './steps/step.js';

/** Carries out one effect through the ports, and returns the resulting event. */
export async function perform(
  effect: Effect,
  state: State,
  config: Config,
  ports: Omit<Step, 'state' | 'config'>,
): Promise<Event> {
  const step = { state, config, ...ports };
  switch (effect.kind) {
    case 'read':
      return read(effect, step);
    case 'sync':
      return sync(effect, step);
    case 'set-up-base':
      return setUpBase(effect, step);
    case 'prepare':
      return prepare(step);
    case 'work':
      return work(effect, step);
    case 'commit':
      return commit(effect, step);
    case 'autofix':
      return autofix(step);
    case 'chore':
      return chore(effect, step);
    case 'push':
      return push(step);
    case 'check':
      return check(effect, step);
    case 'inspect':
      return inspect(effect, step);
    case 'judge':
      return judge(effect, step);
    case 'answer':
      return answer(effect, step);
    case 'plan':
      return plan(effect, step);
    case 'begin-split':
      return beginSplit(step);
    case 'split':
      return split(step);
    case 'start-children':
      return startChildren(effect, step);
    case 'wait':
      await ports.clock.sleep(effect.until - ports.clock.now(), ports.stop);
      return { type: 'waited' };
    case 'record':
      return effect.event;
    case 'conclude':
      return { type: 'concluded', outcome: effect.outcome };
  }
}
