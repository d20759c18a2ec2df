/** Validates candidates until there are enough instances. */
import type { Evaluation } from '../evaluation.js';
import type { Candidate, Instance, Skipped } from '../instance.js';
import type { ProgressStore } from '../progress-store.js';
import type { Progress } from '../progress.js';
import type { RequestReader } from './request.js';
import { SKIP_REASONS } from './skip-reasons.js';
import { validate } from './validate.js';

export interface Selection {
  instances: Instance[];
  skipped: Skipped[];
}

interface SelectOptions {
  found: AsyncIterable<Candidate | Skipped>;
  maxInstances: number;
  fresh: boolean;
  requestOf: RequestReader;
  store: ProgressStore;
  progress: Progress;
}

/** After a stop, it gives the instances that it has validated so far. */
export async function selectInstances(evaluation: Evaluation, options: SelectOptions): Promise<Selection> {
  const { found, maxInstances, fresh, requestOf, store, progress } = options;
  const { stop } = evaluation;
  const selection: Selection = { instances: [], skipped: [] };
  const rejected: Candidate[] = [];

  async function consider(candidate: Candidate): Promise<void> {
    const { id, title } = candidate;
    progress.show(`validating ${id} · ${selection.instances.length} valid so far`);
    if (fresh) store.forgetValidation(candidate);
    const verdict = store.validationOf(candidate) ?? (await validate(evaluation, candidate));
    if ('reason' in verdict) {
      // A candidate whose checks could not run is tried again next time, since a registry may be back by then.
      if (verdict.reason !== 'cannot_run') store.saveValidation(candidate, verdict);
      rejected.push(candidate);
      selection.skipped.push({ id, title, reason: verdict.reason, detail: verdict.detail });
      progress.say(`Skipped ${id}: ${SKIP_REASONS[verdict.reason].words}. ${verdict.detail ?? ''}`);
    } else {
      store.saveValidation(candidate, verdict);
      selection.instances.push({ ...candidate, validation: verdict, request: await requestOf(candidate) });
      progress.say(`Valid: ${id} ${title}`);
    }
  }

  try {
    for await (const each of found) {
      stop.throwIfAborted();
      if ('reason' in each) selection.skipped.push(each);
      else await consider(each);
      if (selection.instances.length === maxInstances) break;
    }
    // The user will now mend something that no key covers, such as a service that the tests need, and try again.
    if (selection.instances.length === 0) for (const candidate of rejected) store.forgetValidation(candidate);
  } catch (error) {
    if (!stop.aborted) throw error;
  }
  return selection;
}
