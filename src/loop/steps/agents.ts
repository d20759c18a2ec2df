import { agendaOf } from '../../agenda/index.js';
import { plannerResultOf } from '../../agenda/proposal/proposal.js';
import { changeText } from '../../prompts/change.js';
import type { Surroundings } from '../../prompts/surroundings.js';
import { repairPrompt, workerPrompt } from '../../prompts/worker.js';
import { clip } from '../../text/shorten.js';
import { MAX_FEEDBACK_CHARS } from '../roles/answer-format.js';
import { conversationKey, mayContinue } from '../roles/worker/conversation.js';
import type { EffectOf } from '../effects.js';
import type { Event, WorkReport } from '../events.js';
import { wholeBranch, type Round } from '../gates/gate.js';
import type { AgentCall, AgentResult, AgentResultOf } from '../ports/agent.js';
import { answererPrompt, ANSWER_SCHEMA, readAnswer } from '../roles/answerer.js';
import { ROLES } from '../roles/index.js';
import type { Judge } from '../roles/names.js';
import { plannerPrompt, PLAN_SCHEMA, readPlan } from '../roles/planner.js';
import type { Material } from '../roles/role.js';
import { budgetLeft } from '../spend/budget.js';
import { iterationsAllowed, iterationsUsed, MINUTE } from '../spend/limits.js';
import { NO_USAGE } from '../spend/spend.js';
import { backgroundOf } from './calls/background.js';
import { provideTree } from './setup.js';
import { headOf, subjectOf, timeLimit, type Step, type TimeLimit } from './step.js';

/** A call before the run's limits are applied to it. */
type WantedCall = Omit<AgentCall, 'budgetUsd' | 'budgetTokens' | 'timeoutMs'> & { timeoutMs?: number };

const NOT_CALLED: Event = { type: 'interrupted', usage: NO_USAGE };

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
  const isKept = config.resume_worker && !assignment.hat;
  const call: WantedCall = {
    role: 'worker',
    iteration: state.iteration + 1,
    prompt: workerPrompt(turn, state, config),
    images: background.images,
    conversation: isKept ? { key: conversationKey(assignment, state), followUp } : undefined,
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

export async function judge({ role, key, scope }: EffectOf<'judge'>, step: Step): Promise<Event> {
  const { state, config, workspace } = step;
  const definition = ROLES[role];
  const { tree, setup } = await provideTree({ for: 'verdict' }, step);
  if (setup.failure?.ending === 'stopped') return NOT_CALLED;
  // The patch file is written after setup, which runs the branch's code and could otherwise alter it.
  const files = await workspace.diff(scope.ranges);
  const change = changeText(files, await workspace.patchFile(scope.ranges));
  const round = { state, config, head: headOf(step), scope };
  const background = definition.readsRequest ? await backgroundOf(step) : undefined;
  const earlier = definition.readsRequest ? await earlierVerdict(role, round, step) : undefined;
  const call: WantedCall = {
    role,
    iteration: state.iteration,
    prompt: definition.prompt(round, { change, background: background?.text, earlier, prefix: workspace.prefix }),
    changedPaths: files.map(({ path }) => path),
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

export async function answer({ role, question }: EffectOf<'answer'>, step: Step): Promise<Event> {
  const { workspace } = step;
  const subject = subjectOf(step);
  const { ranges } = wholeBranch(subject.head);
  const { tree } = await provideTree({ for: 'answer' }, step);
  const files = await workspace.diff(ranges);
  const change = changeText(files, await workspace.patchFile(ranges));
  const background = await backgroundOf(step);

  const call: WantedCall = {
    role,
    iteration: step.state.iteration,
    prompt: answererPrompt(question, subject, { change, background: background.text, prefix: workspace.prefix }),
    changedPaths: files.map(({ path }) => path),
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

function callLimit(ownMs: number | undefined, step: Step): TimeLimit {
  return timeLimit(ownMs ?? step.config.agent_timeout_minutes * MINUTE, step);
}

/** Makes a call within what is left of the limits. A failure, a stop or the run's deadline never reaches `toEvent`. */
async function callAgent(
  wanted: WantedCall,
  step: Step,
  toEvent: (result: AgentResultOf<'ended' | 'cut-off'>, durationMs: number) => Event,
): Promise<Event> {
  const { state, config, clock, stop } = step;
  if (stop.aborted) return NOT_CALLED;

  const limit = callLimit(wanted.timeoutMs, step);
  const left = budgetLeft(state, config);
  const call: AgentCall = {
    ...wanted,
    prompt: step.sanitiser.redactKnown(wanted.prompt),
    timeoutMs: limit.ms,
    budgetUsd: left.costUsd,
    budgetTokens: left.tokens,
  };
  const startedAt = clock.now();
  const result = redacted(await step.agent.call(call, stop), step);

  if (result.kind === 'failed') return { type: 'call-failed', failure: result.failure, usage: result.usage };
  if (result.kind === 'cut-off' && (result.by === 'stop' || (result.by === 'time' && limit.isDeadline))) {
    return { type: 'interrupted', usage: result.usage };
  }
  return toEvent(result, clock.now() - startedAt);
}

/** A result is redacted first, since shortening or escaping could leave a secret in a form that is not recognised. */
function redacted(result: AgentResult, { sanitiser }: Step): AgentResult {
  const redact = (_key: string, value: unknown) => (typeof value === 'string' ? sanitiser.redact(value) : value);
  return JSON.parse(JSON.stringify(result, redact)) as AgentResult;
}
