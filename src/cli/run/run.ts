/** `ralph run`: the terminal as a host of the loop. */
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { resolveSettings } from '../../config/resolve.js';
import { chooseControl } from '../../control/control.js';
import type { Repository } from '../../git/repository.js';
import type { EventOf } from '../../loop/events.js';
import type { Store } from '../../loop/ports/store.js';
import type { Outcome, State } from '../../loop/state.js';
import { isInside } from '../../process/paths.js';
import { clip } from '../../report/markdown.js';
import { BUNDLE } from '../../store/names.js';
import { promptLock } from '../../store/prompt-lock.js';
import { FolderStore } from '../../store/store.js';
import { runLoop, type Host } from '../../wiring/run-loop.js';
import { consulKeyOf, steer } from '../../wiring/steering.js';
import { claimName } from '../lock.js';
import { EXIT_CODES, historyTable, liveLine, outcomeLines } from '../progress.js';
import { recordOf, remember } from '../record.js';
import type { Site } from '../site.js';
import { print, Terminal } from '../terminal.js';
import { dryRun } from './dry-run.js';
import { onInterrupt } from './interrupt.js';
import { localJob, type Job, type RunOptions } from './job.js';
import { originOf } from './origin.js';
import { planText, seedingRemote } from './plan-seed.js';
import { assertBranchIsFree, createWorktree, isIntact, letGoOfBranch, openWorktree } from './worktree.js';

const MAX_LOG_BYTES = 50 * 1024 * 1024;

export async function run(site: Site, options: RunOptions): Promise<number> {
  const { terminal, job } = await open(site, options);
  if (options.dryRun) {
    await dryRun(site, job, terminal);
    return 0;
  }

  const release = await claimName(site);
  // These also happen on an error, and on a second Ctrl-C. After a kill, the next run tidies up.
  process.on('exit', () => {
    tidy(site, terminal);
    release();
  });
  tidy(site, terminal);
  mkdirSync(site.paths.scratch, { recursive: true });
  keepLog(site, terminal);

  const state = await work(site, job, options, terminal);
  const { outcome } = state.run;
  if (outcome) report(state, outcome, job, terminal);
  else terminal.log.say('ralph', 'Left at once. The next run saves any unfinished edits.');
  return EXIT_CODES[outcome?.status ?? 'STOPPED'];
}

async function open(site: Site, options: RunOptions): Promise<{ terminal: Terminal; job: Job }> {
  const { issue, env } = site;
  const origin = issue === undefined ? undefined : await originOf(site);
  const terminal = new Terminal(env, origin ? [origin.token] : []);
  terminal.log.setLevel(resolveSettings(options.flags).log_level);
  if (issue === undefined || !origin) return { terminal, job: await localJob(site, options, terminal) };

  // GitHub's client takes a while to load.
  const { issueJob } = await import('./issue-job.js');
  return { terminal, job: await issueJob(site, issue, origin, options, terminal) };
}

async function work(site: Site, job: Job, { flags }: RunOptions, terminal: Terminal): Promise<State> {
  const { env, paths } = site;
  const { project, blank } = job;
  const { config, planPath } = project;
  const { log, sanitiser, secrets } = terminal;
  const startedAt = Date.now();
  log.setLevel(config.log_level);

  await assertBranchIsFree(site, blank.branch);
  if (planPath !== undefined && site.issue === undefined) await planText(site, project, planPath, blank.branch);
  const key = consulKeyOf(config, site.name);
  const facts = {
    base: project.remote.baseBranch,
    workingDirectory: config.working_directory,
    planPath,
    consulKey: key,
  };
  remember(site, { ...job.lasting, ...facts });
  log.say('ralph', `Request: ${clip(sanitiser.redact(job.title).replace(/\s+/g, ' '), 100)}`);

  const store = new FolderStore({ dir: paths.context, durable: true, sanitiser, log });
  const intact = await isIntact(site);
  const { state: stored, imported, ledger } = await job.resume(store, intact);
  if (config.fresh) {
    store.notes.clear();
    rmSync(join(store.dir, BUNDLE), { force: true });
  }
  if (!intact) await createWorktree(site, project, log);
  const worktree = await openWorktree(site, project, blank.branch);

  const stopping = new AbortController();
  const leaving = onInterrupt(stopping, log);
  const host: Host = {
    ...project,
    env,
    secrets,
    sanitiser,
    log,
    repository: worktree,
    remote: seedingRemote(site, project),
    source: job.source,
    store: showing(store, terminal),
    publisher: { publish: ({ pullRequest }) => Promise.resolve({ pullRequest }) },
    stop: stopping.signal,
    abandon: leaving,
    kill: leaving,
    run: { id: `local-${randomUUID().slice(0, 8)}` },
    paths: hostPaths(site, worktree, job.lasting.prompt),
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

  const control = chooseControl({ env, dir: paths.control, key, level: config.log_level, log });
  const stopWatching = await steer(control, stopping, log);
  const hideLive = terminal.showLive(() => {
    return store.latest?.run.startedAt === startedAt ? liveLine(store.latest, Date.now()) : 'starting';
  });
  process.on('exit', hideLive);
  try {
    return await runLoop(host, stored, start);
  } finally {
    hideLive();
    if (!(store.latest ?? stored).unsaved) await letGoOfBranch(worktree);
    await stopWatching();
  }
}

/** Each saved step shows in the live line at once. */
function showing(store: FolderStore, terminal: Terminal): Store {
  return {
    keepPatch: (name, patch) => store.keepPatch(name, patch),
    save(state, event) {
      store.save(state, event);
      terminal.redraw();
    },
  };
}

function hostPaths({ paths, repository }: Site, worktree: Repository, prompt: string | undefined): Host['paths'] {
  const bundle = join(paths.context, BUNDLE);
  // A prompt that is committed has a copy in the worktree, which is the one that an agent comes across.
  const copies =
    prompt && isInside(prompt, repository.root) ? [join(worktree.root, relative(repository.root, prompt))] : [];
  return {
    ...paths,
    bundle: existsSync(bundle) ? bundle : undefined,
    prompts: prompt ? [prompt, ...copies] : [],
    hidden: [paths.states],
    guarded: [paths.memory, paths.record],
  };
}

function tidy(site: Site, { log }: Terminal): void {
  const { prompt } = recordOf(site);
  if (prompt) promptLock([prompt], log).restore();
  try {
    rmSync(site.paths.scratch, { recursive: true, force: true });
  } catch {
    // A tool may have left read-only folders there. Each run works under fresh names, so they are not in the way.
  }
}

function keepLog({ paths }: Site, terminal: Terminal): void {
  if (existsSync(paths.log) && statSync(paths.log).size > MAX_LOG_BYTES) renameSync(paths.log, `${paths.log}.old`);
  terminal.keepIn(paths.log);
}

function report(state: State, outcome: Outcome, job: Job, terminal: Terminal): void {
  const { head } = state;
  const nextStep = head && head.commit !== head.mergeBase ? [job.nextStep(state)] : [];
  if (terminal.level === 'json') {
    for (const line of [`${outcome.status}: ${outcome.message}`, ...nextStep]) terminal.log.say('ralph', line);
    return;
  }
  const table = historyTable(state, terminal);
  print(...(table.length > 0 ? ['', ...table] : []), '', ...outcomeLines(state, terminal), ...nextStep);
}
