/** Runs the loop on one instance, in a repository that holds nothing of the answer. */
import { messageOf } from '../../../errors.js';
import { redOnBase } from '../../../loop/check-results.js';
import type { Event } from '../../../loop/events.js';
import { Halt } from '../../../loop/halt.js';
import { withoutLogPath } from '../../../loop/messages/check-failure.js';
import { bodyPiece } from '../../../loop/request.js';
import { NO_SPEND, spendIfCutOff, type Spend } from '../../../loop/spend/spend.js';
import { newState, type Outcome, type State } from '../../../loop/state.js';
import type { CommandHost, Host } from '../../../wiring/host.js';
import { runUnstoredLoop } from '../../run/unstored-loop.js';
import type { Evaluation } from '../evaluation.js';
import { instanceLog } from '../instance-log.js';
import type { Attempt, Instance, Result } from '../instance.js';
import { inNewRepository } from '../repository/new-repository.js';
import { patchAsText } from '../repository/tree-edits.js';
import { gateUsesOf } from './gate-uses.js';

export interface AttemptOptions {
  /** What is left of the total cap. */
  budgetUsd: number;
  logFile: string;
  /** Called at each step, with what the attempt has cost if that step is its last. */
  onStep(state: State, spend: Spend): void;
}

/** How things stood once the worker's first call was committed. */
interface FirstCall {
  commit: string;
  spend: Spend;
}

export async function attempt(evaluation: Evaluation, instance: Instance, options: AttemptOptions): Promise<Result> {
  const { config, stop, terminal } = evaluation;
  const log = instanceLog(evaluation, options.logFile);
  const budgetUsd = Math.min(config.max_cost_usd, options.budgetUsd);
  const failed = () => (stop.aborted ? 'cut_short' : 'error');
  let spend = NO_SPEND;
  let first: FirstCall | undefined;

  function save(state: State, event: Event): void {
    spend = spendIfCutOff(state);
    if (event.type === 'committed' && state.iteration === 1) first ??= { commit: event.committed.head.commit, spend };
    options.onStep(state, spend);
  }

  async function run(host: CommandHost): Promise<Result> {
    const capped = { ...host, config: { ...host.config, max_cost_usd: budgetUsd } };
    const state = await runRequest(instance.request.text, capped, save);
    const { status: outcome = 'STOPPED', message = 'Interrupted.', outOfTime = false } = state.run.outcome ?? {};
    if (outcome === 'BUDGET' && budgetUsd < config.max_cost_usd && spend.costUsd >= budgetUsd) {
      return { status: 'cut_short', outcome, message: 'It reached --max-total-cost-usd.', spend };
    }
    // These outcomes are not the agent's doing: a vendor's usage limit pauses a run, and a full disk stops it.
    if (outcome === 'ERROR' || outcome === 'STOPPED' || (outcome === 'PAUSED' && !outOfTime)) {
      return { status: failed(), outcome, message, spend };
    }
    return { status: 'ungraded', attempt: await attemptOf(state, { status: outcome, message }, first, host) };
  }

  try {
    return await inNewRepository(evaluation, { parent: instance.parent, log }, run);
  } catch (error) {
    return { status: failed(), outcome: 'ERROR', message: terminal.sanitiser.redact(messageOf(error)), spend };
  }
}

function runRequest(request: string, commandHost: CommandHost, save: Host['store']['save']): Promise<State> {
  const { config, paths, sanitiser } = commandHost;
  // Agents can read the branch's name, so it does not name the instance.
  const branch = `${config.branch_prefix}default`;
  const text = sanitiser.redactKnown(request);
  const pieces = [bodyPiece(text)];

  /** The loop announces a call before it makes it. A parent that is red by then shows a fault of the machine. */
  function publish(state: State) {
    const [red] =
      state.callOpen && state.iteration === 0 && state.head ? redOnBase({ state, config, head: state.head }) : [];
    if (!red) return Promise.resolve({});
    const message = `The parent, which passed in validation, now fails. ${withoutLogPath(red.report)}`;
    return Promise.reject(new Halt({ status: 'ERROR', message }));
  }

  return runUnstoredLoop(commandHost, {
    source: { read: () => Promise.resolve({ pieces, branch }) },
    state: newState({ changeId: 'default', branch, contextFile: '' }),
    onStep: save,
    hatNotesFolder: paths.scratch,
    publisher: { publish },
  });
}

async function attemptOf(
  { spend, iteration, run, confinement, head, history }: State,
  { status, message }: Outcome,
  first: FirstCall | undefined,
  { config, repository, files }: CommandHost,
): Promise<Attempt> {
  const patchOf = (commit = files.commit) => patchAsText(repository, files.commit, commit);
  return {
    outcome: status,
    message,
    spend,
    iterations: iteration,
    ms: run.now - run.startedAt,
    isSandboxed: config.sandbox !== 'none' && confinement?.unsandboxed === undefined,
    patch: await patchOf(head?.commit),
    first: { patch: await patchOf(first?.commit), spend: first?.spend ?? spend, ms: history[0]?.duration ?? 0 },
    gates: await gateUsesOf(history, config.final_checks, patchOf),
  };
}
