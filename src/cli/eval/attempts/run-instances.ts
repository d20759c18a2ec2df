/** Attempts and grades each instance that has no result yet, within the total cap. */
import { isDeepStrictEqual } from 'node:util';
import { sumOf } from '../../../loop/spend/ledger.js';
import { addDollars } from '../../../loop/spend/spend.js';
import { tryRemove } from '../../../process/files/remove.js';
import { cost } from '../../../report/totals.js';
import { dollars } from '../../../text/figures.js';
import { liveLine } from '../../screen/progress.js';
import type { Evaluation } from '../evaluation.js';
import { grade } from '../grading/grade.js';
import type { Entry, Instance, Result } from '../instance.js';
import type { ProgressStore } from '../progress-store.js';
import type { Progress } from '../progress.js';
import { errorOf, isResolved } from '../report/scores.js';
import { cacheFolder } from '../repository/new-repository.js';
import { attempt } from './attempt.js';

interface RunOptions {
  instances: Instance[];
  maxTotalCostUsd: number;
  store: ProgressStore;
  progress: Progress;
}

export async function runInstances(evaluation: Evaluation, options: RunOptions): Promise<Entry[]> {
  const { instances, maxTotalCostUsd, store, progress } = options;
  const { stop } = evaluation;
  const budgetLeft = () => addDollars(maxTotalCostUsd, -store.spend().costUsd);

  function attemptWithinCap(instance: Instance, position: string): Promise<Result> {
    const before = store.spend();
    let saved = before;
    // Saved first, which also makes the folder of the log.
    store.saveSpend(before);
    progress.say(`${position}: starting, with ${dollars(budgetLeft())} of the total left`);
    return attempt(evaluation, instance, {
      budgetUsd: budgetLeft(),
      logFile: store.logOf(instance),
      onStep(state, spend) {
        const total = sumOf(before, spend);
        // An open call is on record before it starts, so that a kill hides none of it from the next run.
        if (!isDeepStrictEqual(total, saved)) store.saveSpend(total);
        saved = total;
        progress.show(
          () => `${position} · ${liveLine(state, Date.now())} · in all ${cost(sumOf(before, state.spend))}`,
        );
      },
    });
  }

  async function finish(instance: Instance, position: string): Promise<Result | undefined> {
    const stored = store.resultOf(instance);
    let result = stored;
    const needsAttempt = !result || !('attempt' in result);
    if (needsAttempt && !stop.aborted && budgetLeft() > 0) {
      result = await attemptWithinCap(instance, position);
      store.saveResult(instance, result);
    }
    if (result?.status === 'ungraded' && !stop.aborted) {
      progress.show(`${position} · grading`);
      result = await grade(evaluation, instance, result.attempt);
      store.saveResult(instance, result);
    }
    if (result) progress.say(`${position}: ${summaryOf(result)}${result === stored ? ' (from an earlier run)' : ''}`);
    return result;
  }

  const entries: Entry[] = [];
  for (const [index, instance] of instances.entries()) {
    entries.push({ instance, result: await finish(instance, `${index + 1}/${instances.length} ${instance.id}`) });
    tryRemove(cacheFolder(evaluation));
  }
  return entries;
}

function summaryOf(result: Result): string {
  if (result.status !== 'graded') return errorOf(result) === undefined ? 'unfinished' : 'infrastructure error';
  const { outcome, patch, spend } = result.attempt;
  return `${outcome}, ${isResolved(result, patch) ? 'resolved' : 'not resolved'}, cost ${cost(spend)}`;
}
