/** `ralph list`: a line for each run of the repository, the latest first. */
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { messageOf } from '../../errors.js';
import { inspect } from '../../git/inspect/inspection.js';
import { textOf } from '../../loop/request.js';
import { NO_SPEND, type Spend } from '../../loop/spend/spend.js';
import type { Status } from '../../loop/state.js';
import { isCostUnknown } from '../../report/totals.js';
import { counted, dollars } from '../../text/figures.js';
import { clip, oneLine } from '../../text/shorten.js';
import { gatheredOf, workOutsideBranch, type Gathered } from '../runs/gathered.js';
import type { RunLocation } from '../runs/run-location.js';
import { storedRuns, type StoredRun } from '../runs/stored-run.js';
import { workOf } from '../runs/work.js';
import { tableLines } from '../screen/table.js';
import { print, Terminal } from '../screen/terminal.js';

interface Listing {
  name: string;
  status: Status | 'RUNNING' | 'CUT_OFF' | 'NOT_RUN' | 'DAMAGED';
  iterations: number;
  /** Null if no call had a price. */
  costUsd: number | null;
  updatedAt: string;
  request: string;
  /** Null if the run has no work. */
  gathered: Gathered | 'partly' | 'unknown' | null;
  branch: string | null;
  problems: string[];
}

const MAX_REQUEST_CHARS = 200;
const MINUTES_IN = { day: 24 * 60, hour: 60, minute: 1 };

export async function list(location: RunLocation, { json }: { json?: boolean }): Promise<void> {
  const terminal = new Terminal(location.env);
  const listings = [];
  for (const run of storedRuns(location)) listings.push(await listingOf(run, terminal));
  listings.sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));

  if (json) {
    print(JSON.stringify(listings, null, 2));
    return;
  }
  if (listings.length === 0) {
    print('This repository has no runs. Start one with: ralph run "what to do"');
    return;
  }
  const titles = ['Name', 'Status', 'Iterations', 'Cost', 'Updated', 'Gathered', 'Request'];
  print(...tableLines(titles, listings.map(rowOf), terminal));
  for (const { name, problems } of listings) for (const problem of problems) terminal.log.warn(`${name}: ${problem}`);
}

async function listingOf(run: StoredRun, { sanitiser }: Terminal): Promise<Listing> {
  const { location, state, record } = run;
  const problems = [...run.damage];
  const gathered = await wholeWorkGathered(run).catch((error: unknown) => {
    problems.push(`Could not tell whether its work is gathered: ${messageOf(error)}`);
    return 'unknown' as const;
  });
  const spend: Spend = state?.spend ?? record.spend ?? NO_SPEND;
  return {
    name: location.name,
    status: statusOf(run),
    iterations: state?.iteration ?? 0,
    costUsd: isCostUnknown(spend) ? null : spend.costUsd,
    updatedAt: new Date(state?.run.now || statSync(location.paths.run).mtimeMs).toISOString(),
    request: clip(oneLine(sanitiser.logLine(requestOf(run))), MAX_REQUEST_CHARS),
    gathered,
    branch: run.branch ?? null,
    problems,
  };
}

function statusOf({ isLive, state, damage }: StoredRun): Listing['status'] {
  if (isLive) return 'RUNNING';
  if (state) return state.run.outcome?.status ?? 'CUT_OFF';
  return damage.length > 0 ? 'DAMAGED' : 'NOT_RUN';
}

function requestOf({ state, record: { ask, planPath = '' } }: StoredRun): string {
  if (ask?.kind === 'plan') return planPath;
  const given = ask?.kind === 'file' ? basename(ask.file) : (ask?.text ?? '');
  return textOf(state?.request, 'title') || textOf(state?.request, 'body') || given;
}

function wholeWorkGathered(run: StoredRun): Promise<Listing['gathered']> {
  return inspect(run.location.repository, async (inspection) => {
    const work = await workOf(inspection, run);
    // After a gather, a resumed run starts from its own earlier commits.
    const hasCommits =
      work?.tip !== work?.start || run.state?.history.some((each) => each.commit && each.fileChangesCount > 0);
    const ofBranch = work?.tip && hasCommits ? await gatheredOf(inspection.git, run, work.tip) : null;
    // A live run's worktree changes while it is read.
    if (ofBranch === 'no' || run.isLive) return ofBranch;
    if ((await workOutsideBranch(inspection, run, work)).length === 0) return ofBranch;
    return ofBranch === null ? 'no' : 'partly';
  });
}

function rowOf({ name, status, iterations, costUsd, updatedAt, gathered, request }: Listing): string[] {
  const cost = costUsd === null ? 'unknown' : dollars(costUsd);
  return [name, status, String(iterations), cost, ageOf(updatedAt), gathered ?? '-', request];
}

function ageOf(time: string): string {
  const minutes = (Date.now() - Date.parse(time)) / 60_000;
  const [unit, length] = Object.entries(MINUTES_IN).find(([, each]) => minutes >= each) ?? [];
  return unit && length ? `${counted(Math.floor(minutes / length), unit)} ago` : 'just now';
}
