/** `ralph run`, from locking the run to the exit code. */
import { existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import type { Config } from '../../config/config.js';
import { resolveSettings } from '../../config/resolve.js';
import { withLazyFetches } from '../../git/remote/lazy-fetch.js';
import { checksOf } from '../../loop/check-results.js';
import { uncommittedNotices } from '../../loop/messages/uncommitted.js';
import { hasCommits, isSuccess, type Outcome, type State } from '../../loop/state.js';
import { droppedRemarks, redBaseRemark } from '../../report/remarks/preflight.js';
import { promptLock } from '../../store/prompt-lock.js';
import { withEarlierFlags } from '../flags.js';
import { lockRun } from '../runs/lock.js';
import { recordOf } from '../runs/record.js';
import type { RunLocation } from '../runs/run-location.js';
import { EXIT_CODES, historyTable, outcomeLines } from '../screen/progress.js';
import { print, Terminal } from '../screen/terminal.js';
import { dryRun } from './dry-run.js';
import { runInWorktree } from './run-in-worktree.js';
import { localRunSource } from './sources/local-source.js';
import { originOf, type Origin } from './sources/origin.js';
import { type RunSource, type RunOptions } from './sources/source.js';

const MAX_LOG_BYTES = 50 * 1024 * 1024;

export async function run(found: RunLocation, given: RunOptions): Promise<number> {
  const origin = found.issue === undefined ? undefined : await originOf(found);
  const location = origin ? { ...found, repository: await withLazyFetches(found.repository, origin) } : found;
  const { flags, kept } = withEarlierFlags(given.flags, recordOf(location).flags ?? {});
  const options = { ...given, flags };
  const { terminal, runSource } = await openRunSource(location, origin, options);
  if (kept.length > 0) terminal.log.say('ralph', `Keeping the earlier ${kept.join(', ')}`);
  if (options.dryRun) {
    await dryRun(location, runSource, terminal);
    return 0;
  }

  const release = await lockRun(location);
  // An exit handler also runs after an error or a second Ctrl-C. After a kill, the next run unlocks the prompt.
  process.on('exit', () => {
    unlockPrompt(location, terminal);
    release();
  });
  unlockPrompt(location, terminal);
  resetScratch(location);
  startLogFile(location, terminal);

  const state = await runInWorktree(location, runSource, options, terminal);
  const { outcome } = state.run;
  if (outcome) printOutcome(state, outcome, runSource, terminal);
  else terminal.log.say('ralph', 'Left at once. The next run saves any unfinished edits.');
  return EXIT_CODES[outcome?.status ?? 'STOPPED'];
}

async function openRunSource(
  location: RunLocation,
  origin: Origin | undefined,
  options: RunOptions,
): Promise<{ terminal: Terminal; runSource: RunSource }> {
  const { issue, env } = location;
  const terminal = new Terminal(env, origin ? [origin.token] : []);
  terminal.log.setLevel(resolveSettings(options.flags).log_level);
  if (issue === undefined || !origin) return { terminal, runSource: await localRunSource(location, options, terminal) };

  // GitHub's client takes a while to load.
  const { issueRunSource } = await import('./sources/issue-source.js');
  return { terminal, runSource: await issueRunSource(location, issue, origin, options, terminal) };
}

function unlockPrompt(location: RunLocation, { log }: Terminal): void {
  const { prompt } = recordOf(location);
  if (prompt) promptLock([prompt], log).restore();
}

/** Empties the scratch folder at a run's start. At its end, the user still needs the checks' logs that are there. */
function resetScratch(location: RunLocation): void {
  try {
    rmSync(location.paths.scratch, { recursive: true, force: true });
  } catch {
    // A tool may have left read-only folders there. Each run works under fresh names, so they are not in the way.
  }
  mkdirSync(location.paths.scratch, { recursive: true });
}

function startLogFile({ paths }: RunLocation, terminal: Terminal): void {
  if (existsSync(paths.log) && statSync(paths.log).size > MAX_LOG_BYTES) renameSync(paths.log, `${paths.log}.old`);
  terminal.alsoLogTo(paths.log);
}

function printOutcome(state: State, outcome: Outcome, runSource: RunSource, terminal: Terminal): void {
  const nextStep = [
    ...remarksOn(state, runSource.project.config).map((text) => terminal.sanitiser.logLine(text)),
    ...(hasCommits(state.head) ? [runSource.nextStep(state)] : []),
  ];
  if (terminal.level === 'json') {
    for (const line of [`${outcome.status}: ${outcome.message}`, ...nextStep]) terminal.log.say('ralph', line);
    return;
  }
  const table = historyTable(state, terminal);
  print(...(table.length > 0 ? ['', ...table] : []), '', ...outcomeLines(state, terminal), ...nextStep);
}

function remarksOn(state: State, config: Config): string[] {
  const { head } = state;
  if (!head) return [];
  const subject = { state, config, head };
  const isUnchecked = hasCommits(head) && checksOf(subject).length + config.final_checks.length === 0;
  const remarks = [
    !isSuccess(state.run.outcome) && redBaseRemark(subject),
    ...droppedRemarks(subject),
    ...uncommittedNotices(state.uncommitted),
    isUnchecked && 'No checks ran: none are set or detected.',
  ];
  return remarks.filter((each) => typeof each === 'string');
}
