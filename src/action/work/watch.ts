/** Notices that people have told the job to stop, on the issue or through Consul, while an agent is at work. */
import { setTimeout as sleep } from 'node:timers/promises';
import { changeIdOf } from '../../wiring/restore-context.js';
import { startSteering } from '../../wiring/steering.js';
import type { ActionContext } from '../action-context.js';
import type { IssueContext } from '../issue-context.js';
import type { IssueRun } from './issue-run.js';

const POLL_MS = 20_000;

/** Watches the issue, and Consul if there is one, until the returned function is called. */
export async function watchForStop(
  action: ActionContext,
  issue: IssueContext,
  run: IssueRun,
  stopping: AbortController,
): Promise<() => Promise<void>> {
  const { env, log } = action;
  const finished = new AbortController();
  void pollIssue(action, issue, run, stopping, AbortSignal.any([finished.signal, stopping.signal]));

  const name = changeIdOf(issue.number);
  const stopSteering = env.CONSUL_HTTP_ADDR
    ? await startSteering({ env, dir: issue.dir, name, config: run.checkout.config, log }, stopping)
    : undefined;
  return async () => {
    finished.abort();
    await stopSteering?.();
  };
}

/** Polls less often as the hourly limit runs low, and not at all while the loop reads the issue often enough itself. */
async function pollIssue(
  { github }: ActionContext,
  { store, source, reader }: IssueContext,
  run: IssueRun,
  stopping: AbortController,
  until: AbortSignal,
): Promise<void> {
  const msToNextRead = () => reader.seenAt + Math.max(POLL_MS, github.quota.intervalMs) - Date.now();

  async function defendLedger(): Promise<void> {
    await run.publisher.defendLedger().catch(() => undefined);
    if (run.gaveWay) stopping.abort(new Error(run.gaveWay.message));
  }

  async function poll(): Promise<void> {
    if (!store.latest) return;
    const { directives } = await source.look(store.latest, msToNextRead() > 0 ? 'as last seen' : 'now');
    if (directives.halt) {
      stopping.abort(new Error('A maintainer said stop, removed the label, or closed the issue or its pull request.'));
    }
    // Not awaited: the write may wait for a rate limit, and polling must go on to notice the stop that ends that wait.
    void defendLedger();
  }

  let delay = POLL_MS;
  while (await sleep(delay, true, { signal: until, ref: false }).catch(() => false)) {
    // The loop also reads the issue between iterations, and reports a failure to do so.
    await poll().catch(() => undefined);
    const left = msToNextRead();
    delay = left > 0 ? Math.min(left, POLL_MS) : POLL_MS;
  }
}
