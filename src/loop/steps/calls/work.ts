import { agendaOf } from '../../../agenda/index.js';
import type { Surroundings } from '../../../prompts/surroundings.js';
import { repairPrompt, workerPrompt } from '../../../prompts/worker.js';
import type { EffectOf } from '../../effects.js';
import type { Event, WorkReport } from '../../events.js';
import type { AgentResultOf } from '../../ports/agent.js';
import { conversationKey, mayContinue } from '../../roles/worker/conversation.js';
import { iterationsAllowed, iterationsUsed, MINUTE } from '../../spend/limits.js';
import { provideTree } from '../setup.js';
import { headOf, type Step } from '../step.js';
import { backgroundOf } from './background.js';
import { callAgent, callLimit, type WantedCall } from './call-agent.js';

export async function work({ assignment }: EffectOf<'work'>, step: Step): Promise<Event> {
  const { state, config } = step;
  const format = agendaOf(state).answerFormat(assignment, state, config);
  const { tree } = await provideTree({ for: 'worker' }, step);
  const background = await backgroundOf(step);
  const turn = {
    assignment,
    format,
    surroundings: await surroundingsOf(step),
    background: background.text,
    minutes: Math.max(1, Math.floor(callLimit(assignment.timeoutMs, step).ms / MINUTE)),
    iterationsLeft: Math.max(0, iterationsAllowed(state, config) - iterationsUsed(state) - 1),
  };
  const followUp = mayContinue(state) ? step.sanitiser.redactKnown(repairPrompt(turn, state, config)) : undefined;
  const keepsConversation = config.resume_worker && !assignment.hat;
  const call: WantedCall = {
    role: 'worker',
    iteration: state.iteration + 1,
    prompt: workerPrompt(turn, state, config),
    images: background.images,
    conversation: keepsConversation ? { key: conversationKey(assignment, state), followUp } : undefined,
    tree,
    answerSchema: format.schema,
    model: state.escalated ? config.escalation_model : undefined,
    hat: assignment.hat,
    timeoutMs: assignment.timeoutMs,
  };

  return callAgent(call, step, (result, durationMs) => {
    const report = result.kind === 'ended' ? format.read(result) : cutOffReport(result);
    return { type: 'worked', assignment, report, usage: result.usage, durationMs };
  });
}

async function surroundingsOf(step: Step): Promise<Surroundings> {
  const { workspace } = step;
  const { prefix } = workspace;
  const toRoot = '../'.repeat(prefix.split('/').length - 1);
  const paths = [...new Set([prefix, '', '.github/', 'docs/'])].map((folder) => `${folder}CONTRIBUTING.md`);
  const texts = await Promise.all(paths.map((path) => workspace.read(headOf(step).mergeBase, toRoot + path)));
  return { prefix, guides: paths.filter((_, index) => texts[index] !== undefined) };
}

function cutOffReport({ by }: AgentResultOf<'cut-off'>): WorkReport {
  return { status: 'IN_PROGRESS', summary: `Cut off by its limit on ${by}. The edits so far are kept.` };
}
