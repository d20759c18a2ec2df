import { plannerResultOf } from '../../../agenda/proposal/proposal.js';
import type { EffectOf } from '../../effects.js';
import type { Event } from '../../events.js';
import { plannerPrompt, PLAN_SCHEMA, readPlan } from '../../roles/planner.js';
import { provideTree } from '../setup.js';
import type { Step } from '../step.js';
import { backgroundOf } from './background.js';
import { callAgent, type WantedCall } from './call-agent.js';

export async function plan({ role, key }: EffectOf<'plan'>, step: Step): Promise<Event> {
  const { state, config, workspace } = step;
  const { tree } = await provideTree({ for: 'answer' }, step);
  const background = await backgroundOf(step);
  const material = { background: background.text, prefix: workspace.prefix, earlier: plannerResultOf(state) };

  const call: WantedCall = {
    role,
    iteration: state.iteration,
    prompt: plannerPrompt(state, config, material),
    images: background.images,
    tree,
    answerSchema: PLAN_SCHEMA,
  };
  return callAgent(call, step, (result) => ({ type: 'planned', key, result: readPlan(result), usage: result.usage }));
}
