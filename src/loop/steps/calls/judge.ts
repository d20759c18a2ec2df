import { clip } from '../../../text/shorten.js';
import type { EffectOf } from '../../effects.js';
import type { Event } from '../../events.js';
import type { Round } from '../../gates/gate.js';
import { MAX_FEEDBACK_CHARS } from '../../roles/answer-format.js';
import { ROLES } from '../../roles/index.js';
import type { Judge } from '../../roles/names.js';
import type { Material } from '../../roles/role.js';
import { provideTree } from '../setup.js';
import { headOf, type Step } from '../step.js';
import { backgroundOf } from './background.js';
import { callAgent, NOT_CALLED, type WantedCall } from './call-agent.js';
import { changeOf } from './change.js';

export async function judge({ role, key, scope }: EffectOf<'judge'>, step: Step): Promise<Event> {
  const { state, config, workspace } = step;
  const definition = ROLES[role];
  const { tree, setup } = await provideTree({ for: 'verdict' }, step);
  if (setup.failure?.ending === 'stopped') return NOT_CALLED;
  // The patch file is written after setup, which runs the branch's code and could otherwise alter it.
  const change = await changeOf(scope.ranges, step);
  const round = { state, config, head: headOf(step), scope };
  const background = definition.readsRequest ? await backgroundOf(step) : undefined;
  const earlier = definition.readsRequest ? await earlierVerdict(role, round, step) : undefined;
  const material = { change: change.text, background: background?.text, earlier, prefix: workspace.prefix };
  const call: WantedCall = {
    role,
    iteration: state.iteration,
    prompt: definition.prompt(round, material),
    changedPaths: change.paths,
    images: background?.images,
    tree,
    answerSchema: definition.answerSchema,
  };

  return callAgent(call, step, (result, durationMs) => {
    const { usage } = result;
    const judgement = result.kind === 'ended' ? definition.readAnswer(result.answer) : undefined;
    if (!judgement) return { type: 'unanswered', usage };

    const { passed, feedback = '', repeated, title, sections } = judgement;
    const { commit, mergeBase } = round.head;
    const on = { commit, mergeBase, request: state.request?.fingerprint, item: scope.item?.key };
    const verdict = { key, role, passed, feedback: clip(feedback.trim(), MAX_FEEDBACK_CHARS), repeated, sections, on };
    return { type: 'judged', verdict, title: scope.item ? undefined : title, usage, durationMs };
  });
}

/** This judge's last verdict on the same request and item, with what has changed since. */
async function earlierVerdict(role: Judge, { state, head, scope }: Round, step: Step): Promise<Material['earlier']> {
  const verdict = state.verdicts.findLast((each) => each.role === role);
  const on = verdict?.on;
  if (!verdict || !on || on.request !== state.request?.fingerprint || on.item !== scope.item?.key) return undefined;
  // After a merge the difference would be mostly the base's, and a commit that was never pushed may be gone.
  const range = on.mergeBase === head.mergeBase && { from: on.commit, to: head.commit };
  return { verdict, since: range ? await step.workspace.diff([range]).catch(() => undefined) : undefined };
}
