/** Prepares a run's worktree and store, and runs the loop there. */
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { resolveSettings } from '../../config/resolve.js';
import { resolveCommit } from '../../git/history.js';
import type { EventOf } from '../../loop/events.js';
import { withSpent } from '../../loop/spend/ledger.js';
import type { State } from '../../loop/state.js';
import { FolderStore } from '../../store/store.js';
import { clip, oneLine } from '../../text/shorten.js';
import type { Host } from '../../wiring/host.js';
import { runLoop } from '../../wiring/run-loop.js';
import { consulKeyOf, startSteering } from '../../wiring/steering.js';
import { persistentFlags } from '../flags.js';
import { recordOf, updateRecord } from '../runs/record.js';
import type { RunLocation } from '../runs/run-location.js';
import {
  assertBranchIsFree,
  createWorktree,
  isIntact,
  detachHead,
  openWorktree,
  unpushedCommits,
} from '../runs/worktree.js';
import { liveLine } from '../screen/progress.js';
import type { Terminal } from '../screen/terminal.js';
import { NO_PUBLISHER, terminalHost } from './host.js';
import { onInterrupt } from './interrupt.js';
import { planText, seedingRemote } from './plan-seed.js';
import type { RunSource, RunOptions } from './sources/source.js';

export async function runInWorktree(
  location: RunLocation,
  runSource: RunSource,
  { flags }: RunOptions,
  terminal: Terminal,
): Promise<State> {
  const { env, paths } = location;
  const { project, blank } = runSource;
  const { config } = project;
  const { log, sanitiser } = terminal;
  const startedAt = Date.now();
  log.setLevel(config.log_level);

  await assertCanStart(location, runSource);
  updateRecord(location, {
    ...runSource.record,
    adoptedBranch: await adoptedBranchOf(location, blank.branch),
    flags: persistentFlags(flags),
    base: project.remote.baseBranch,
    workingDirectory: config.working_directory,
    planPath: project.planPath,
    consulKey: consulKeyOf(config, location.name),
  });
  log.say('ralph', `Request: ${clip(oneLine(sanitiser.redact(runSource.title)), 100)}`);

  const store = new FolderStore({ dir: paths.context, durable: true, sanitiser, log });
  const intact = await isIntact(location);
  const { state: resumed, imported, ledger } = await runSource.resume(store, intact);
  const spentOnQuestions = recordOf(location).spend;
  const stored = withSpent(resumed, spentOnQuestions);
  if (config.fresh) store.startAfresh();
  if (!intact) await createWorktree(location, project, log);
  const worktree = await openWorktree(location, project);
  const bundle = location.issue === undefined ? undefined : await unpushedCommits(location, project, blank.branch);

  const stopping = new AbortController();
  runSource.endWaitsOn?.(stopping.signal);
  const secondInterrupt = onInterrupt(stopping, log);
  const commandHost = terminalHost(location, {
    project,
    terminal,
    worktree,
    remote: seedingRemote(location, project),
    runId: `local-${randomUUID().slice(0, 8)}`,
    stop: stopping.signal,
    kill: secondInterrupt,
    prompt: runSource.record.prompt,
    bundle,
  });
  const host: Host = {
    ...commandHost,
    source: runSource.source,
    store,
    onSaved({ type }) {
      if (type === 'started' && spentOnQuestions) updateRecord(location, { spend: undefined });
      terminal.redraw();
    },
    publisher: NO_PUBLISHER,
    abandon: secondInterrupt,
  };
  const start: EventOf<'started'> = {
    type: 'started',
    startedAt,
    ledger,
    fresh: config.fresh,
    sameCheckout: intact && !imported,
    // Like a dispatched limit, the flag holds for later runs until the request changes.
    dispatchedLimit: resolveSettings(flags).max_iterations,
  };

  const stopSteering = await startSteering({ env, dir: paths.control, name: location.name, config, log }, stopping);
  const hideLive = terminal.showLive(() => {
    return store.latest?.run.startedAt === startedAt ? liveLine(store.latest, Date.now()) : 'starting';
  });
  process.on('exit', hideLive);
  try {
    return await runLoop(host, stored, start);
  } finally {
    hideLive();
    if (!(store.latest ?? stored).unsaved) await detachHead(worktree);
    await stopSteering();
  }
}

async function adoptedBranchOf(location: RunLocation, branch: string): Promise<string | undefined> {
  const { base, adoptedBranch } = recordOf(location);
  const isFirstRun = base === undefined && !existsSync(location.paths.checkoutRecord);
  if (!isFirstRun) return adoptedBranch;
  return (await resolveCommit(location.repository.git, `refs/heads/${branch}`)) && branch;
}

async function assertCanStart(location: RunLocation, { project, blank }: RunSource): Promise<void> {
  const { planPath } = project;
  await assertBranchIsFree(location, blank.branch);
  // Reading a plan throws if it is missing. An issue's plan may be on a branch that has not been fetched yet.
  if (planPath !== undefined && location.issue === undefined) await planText(location, project, planPath, blank.branch);
}
