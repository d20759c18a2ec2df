/** The steps of `main` once an event is admitted, and of `post`. */
import * as core from '@actions/core';
import { z } from 'zod';
import { IssuePublisher } from '../github/publisher.js';
import type { EventOf } from '../loop/events.js';
import { continueFrom } from '../loop/ledger.js';
import { configOf } from '../wiring/configure.js';
import { isByPerson } from './admission.js';
import type { Conclusion } from './conclusion.js';
import type { Desk } from './desk.js';
import { continuationOf, dispatchedLimitOf } from './dispatch.js';
import { failed } from './failure.js';
import { IssueRun, type Signals } from './issue-run.js';
import { openIssue, type Opening } from './opening.js';
import { openProject } from './project.js';
import type { Trigger } from './trigger.js';
import { watchForStop } from './watch.js';

/** What `post` needs besides the state on disk. */
export const Handover = z.object({
  issue: z.int(),
  dir: z.string(),
  base: z.string(),
  artifact: z.int().optional(),
  continuation: z.string().optional(),
});
export type Handover = z.infer<typeof Handover>;

export async function work(
  desk: Desk,
  trigger: Trigger,
  stopping: AbortController,
  abandon: AbortSignal,
): Promise<Conclusion> {
  const opening = await openIssue(desk, trigger);
  const { halt, blank, ledger } = opening;
  if (halt?.status === 'STOPPED') return { outcome: halt, issue: desk.issue, state: { ...blank, ...ledger } };
  if (halt) return { outcome: halt };

  const ready = await prepare(desk, trigger, opening).catch((error: unknown) => ({ error }));
  if ('error' in ready) return failUnprepared(desk, opening, ready.error);
  const { run, project, stored, start } = ready;

  let started = false;
  function handOver(): void {
    const { issue, dir } = desk;
    const { artifact, continuation } = run.facts;
    core.saveState('handover', { issue, dir, base: project.base, artifact, continuation } satisfies Handover);
    started = true;
  }
  const release = await watchForStop(desk, project.config, stopping);
  try {
    const state = await run
      .loop(stored, start, { stop: stopping.signal, abandon }, handOver)
      .catch((error: unknown) => {
        return failed(desk, desk.store.latest ?? stored, started ? undefined : start, error, project.config);
      });
    if (abandon.aborted) return { ...run.conclusionOf(state), unsaved: true };

    const isSaved = await run.save(state);
    if (!stopping.signal.aborted) await run.continueIfOutOfTime(state);
    handOver();
    await run.report(state);
    return { ...run.conclusionOf(state), unsaved: !isSaved };
  } finally {
    await release();
  }
}

async function prepare(desk: Desk, trigger: Trigger, { blank, ledger }: Opening) {
  const { runner, store } = desk;
  const dispatchedLimit = dispatchedLimitOf(runner.payload);
  continuationOf(runner.payload);
  const project = await openProject(desk);
  runner.log.setLevel(project.config.log_level);

  const run = new IssueRun(desk, project, { artifact: ledger?.artifact });
  // Only a person can grant a new allowance, by starting afresh or by deleting the artifact.
  const byPerson = isByPerson(trigger);
  const stored = (await run.restore(blank)) ?? (ledger && !byPerson ? continueFrom(ledger, blank) : blank);
  const fresh = project.config.fresh && byPerson;
  if (fresh) store.startAfresh();
  return { run, project, stored, start: { ...startOf(desk, ledger), fresh, dispatchedLimit } };
}

function startOf({ runner }: Desk, ledger: Opening['ledger']): EventOf<'started'> {
  return { type: 'started', startedAt: runner.startedAt, ledger, fresh: false, sameCheckout: false };
}

/** No context was restored, so none is uploaded: the last artifact stays the newest, and the ledger stays whole. */
async function failUnprepared(desk: Desk, { blank, ledger }: Opening, error: unknown): Promise<Conclusion> {
  const config = configOf(desk.settings, 'action');
  const state = failed(desk, ledger ? continueFrom(ledger, blank) : blank, startOf(desk, ledger), error, config);
  const facts = () => ({ runUrl: desk.place.runUrl, artifact: ledger?.artifact });
  const template = () => Promise.resolve(undefined);
  const publisher = new IssuePublisher({ ...desk, ...desk.runner, config, target: desk.baseBranch, template, facts });
  await publisher.publish(state).catch(() => undefined);
  return { outcome: state.run.outcome, issue: desk.issue, state };
}

/**
 * The same driver on the same state, told to stop: it commits and pushes what is unsaved, and concludes. It starts no
 * further run, since the job may have been cancelled, or `main` may have started one.
 */
export async function finishWork(desk: Desk, { base, artifact, continuation }: Handover): Promise<Conclusion> {
  const stored = desk.store.load();
  if (!stored) throw new Error('The state that the job saved is gone.');
  const project = await openProject({ ...desk, base });
  // No child starts here.
  const run = new IssueRun(
    desk,
    { ...project, config: { ...project.config, sandbox: 'none' } },
    { artifact, continuation },
  );
  const signals: Signals = { stop: AbortSignal.abort(new Error('The job was cancelled.')) };
  const state = await run.loop(stored, undefined, signals).catch((error: unknown) => {
    return failed(desk, desk.store.latest ?? stored, undefined, error, project.config);
  });
  const isSaved = await run.save(state);
  await run.report(state);
  return { outcome: state.run.outcome, unsaved: !isSaved };
}
