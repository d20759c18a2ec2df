/** Runs the loop on one instance, in a repository that holds nothing of the answer. */
import { messageOf } from '../../errors.js';
import type { Event } from '../../loop/events.js';
import { piece } from '../../loop/request.js';
import { NO_SPEND, spendIfCutOff, type Spend } from '../../loop/spend/spend.js';
import { newState, type State } from '../../loop/state.js';
import { hatNotesIn } from '../../store/hat-notes.js';
import type { CommandHost, Host } from '../../wiring/host.js';
import { runLoop } from '../../wiring/run-loop.js';
import type { Evaluation } from './evaluation.js';
import { gateUsesOf } from './gate-uses.js';
import { instanceLog } from './instance-log.js';
import type { Instance, Result } from './instance.js';
import { inNewRepository } from './new-repository.js';
import { patchAsText } from './tree-edits.js';

export interface AttemptOptions {
  /** What is left of the total cap. */
  budgetUsd: number;
  logFile: string;
  /** Called at each step, with what the attempt has cost if that step is its last. */
  onStep(state: State, spend: Spend): void;
}

export async function attempt(evaluation: Evaluation, instance: Instance, options: AttemptOptions): Promise<Result> {
  const { config, stop, terminal } = evaluation;
  const log = instanceLog(evaluation, options.logFile);
  const budgetUsd = Math.min(config.max_cost_usd, options.budgetUsd);
  let spend = NO_SPEND;
  let first: { commit: string; spend: Spend } | undefined;

  function save(state: State, event: Event): void {
    spend = spendIfCutOff(state);
    if (event.type === 'committed' && state.iteration === 1) first ??= { commit: event.committed.head.commit, spend };
    options.onStep(state, spend);
  }

  async function run(host: CommandHost): Promise<Result> {
    const state = await runRequest(
      instance.request.text,
      { ...host, config: { ...host.config, max_cost_usd: budgetUsd } },
      save,
    );
    const { status: outcome = 'STOPPED', message = 'Interrupted.', outOfTime = false } = state.run.outcome ?? {};
    const isCapped = outcome === 'BUDGET' && budgetUsd < config.max_cost_usd && spend.costUsd >= budgetUsd;
    if (isCapped) return { status: 'cut_short', outcome, message: 'It reached --max-total-cost-usd.', spend };
    // A pause that is not for time is a vendor's usage limit. A stop that nobody asked for is a full disk.
    if (outcome === 'ERROR' || outcome === 'STOPPED' || (outcome === 'PAUSED' && !outOfTime)) {
      return { status: stop.aborted ? 'cut_short' : 'error', outcome, message, spend };
    }

    const patchOf = (commit = host.files.commit) => patchAsText(host.repository, host.files.commit, commit);
    return {
      status: 'ungraded',
      attempt: {
        outcome,
        message,
        spend,
        iterations: state.iteration,
        ms: state.run.now - state.run.startedAt,
        isSandboxed: config.sandbox !== 'none' && state.confinement?.unsandboxed === undefined,
        patch: await patchOf(state.head?.commit),
        first: {
          patch: await patchOf(first?.commit),
          spend: first?.spend ?? spend,
          ms: state.history[0]?.duration ?? 0,
        },
        gates: await gateUsesOf(state.history, config.final_checks, patchOf),
      },
    };
  }

  try {
    return await inNewRepository(evaluation, { parent: instance.parent, log }, run);
  } catch (error) {
    const message = terminal.sanitiser.redact(messageOf(error));
    return { status: stop.aborted ? 'cut_short' : 'error', outcome: 'ERROR', message, spend };
  }
}

function runRequest(request: string, commandHost: CommandHost, save: Host['store']['save']): Promise<State> {
  const { config, paths, sanitiser, log } = commandHost;
  // Agents can read the branch's name, so it does not name the instance.
  const branch = `${config.branch_prefix}default`;
  const text = sanitiser.redactKnown(request);
  const pieces = [piece({ id: 'body', kind: 'body', text, author: 'a maintainer', writtenAt: 0 })];
  const host: Host = {
    ...commandHost,
    source: { read: () => Promise.resolve({ pieces, branch }) },
    publisher: { publish: ({ pullRequest }) => Promise.resolve({ pullRequest }) },
    store: { save, keepPatch: () => undefined, hatNotes: hatNotesIn(paths.scratch, log) },
    onSaved: () => undefined,
  };
  const blank = newState({ changeId: 'default', branch, contextFile: '' });
  return runLoop(host, blank, { type: 'started', startedAt: Date.now(), fresh: false, sameCheckout: false });
}
