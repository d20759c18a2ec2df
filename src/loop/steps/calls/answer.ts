import type { EffectOf } from '../../effects.js';
import type { Event } from '../../events.js';
import { wholeBranch } from '../../gates/gate.js';
import { answererPrompt, ANSWER_SCHEMA, readAnswer } from '../../roles/answerer.js';
import { provideTree } from '../setup.js';
import { subjectOf, type Step } from '../step.js';
import { backgroundOf } from './background.js';
import { callAgent, type WantedCall } from './call-agent.js';
import { changeOf } from './change.js';

export async function answer({ role, question }: EffectOf<'answer'>, step: Step): Promise<Event> {
  const { workspace } = step;
  const subject = subjectOf(step);
  const { ranges } = wholeBranch(subject.head);
  const { tree } = await provideTree({ for: 'answer' }, step);
  const change = await changeOf(ranges, step);
  const background = await backgroundOf(step);
  const material = { change: change.text, background: background.text, prefix: workspace.prefix };

  const call: WantedCall = {
    role,
    iteration: step.state.iteration,
    prompt: answererPrompt(question, subject, material),
    changedPaths: change.paths,
    images: background.images,
    tree,
    answerSchema: ANSWER_SCHEMA,
  };
  return callAgent(call, step, (result) => ({
    type: 'answered',
    answer: readAnswer(question, result),
    usage: result.usage,
  }));
}
