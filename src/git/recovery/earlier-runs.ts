/** The periods in which Ralph has run in this checkout. In a reused workspace they show which files a run made. */
import { readFileSync, writeFileSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { locate, statsOf } from '../files/access.js';
import type { Repository } from '../repository.js';

const REMEMBERED_RUNS = 1000;

/** Times are the file system's own, since its clock can lag the system's. `until` is unset while a run is live. */
const Periods = z.array(z.object({ from: z.number(), until: z.number().optional() }));
type Period = z.infer<typeof Periods>[number];

const fileOf = ({ gitDir }: Repository) => join(gitDir, 'ralph-runs.json');

function read(repository: Repository): Period[] {
  try {
    return Periods.parse(JSON.parse(readFileSync(fileOf(repository), 'utf8')));
  } catch {
    return [];
  }
}

/** `periodsAt` is given the time now. */
function write(repository: Repository, periodsAt: (now: number) => Period[]): void {
  const file = fileOf(repository);
  writeFileSync(file, JSON.stringify(read(repository)));
  writeFileSync(file, JSON.stringify(periodsAt(statsOf(file)?.mtimeMs ?? 0).slice(-REMEMBERED_RUNS)));
}

/** Gives the period of the last run if that was killed. It ended before this job's checkout step moved HEAD. */
export function noteRunStart(repository: Repository): Period | undefined {
  const live = read(repository).find(({ until }) => until === undefined);
  const killed = live && { ...live, until: statsOf(join(repository.gitDir, 'HEAD'))?.ctimeMs ?? live.from };
  const ended = [...earlierRuns(repository), ...(killed ? [killed] : [])];
  write(repository, (from) => [...ended, { from }]);
  return killed;
}

/** For a checkout that is Ralph's alone. A killed run ends now, and with no record all the time until now was a run. */
export function noteRunResumed(repository: Repository): void {
  const periods = read(repository);
  write(repository, (now) => [...endedAt(now, periods.length > 0 ? periods : [{ from: 0 }]), { from: now }]);
}

const endedAt = (now: number, periods: Period[]) => periods.map(({ from, until = now }) => ({ from, until }));

export function noteRunEnd(repository: Repository): void {
  const periods = read(repository);
  write(repository, (now) => endedAt(now, periods));
}

export function earlierRuns(repository: Repository): Period[] {
  return read(repository).filter(({ until }) => until !== undefined);
}

const isIn = (periods: Period[], at = NaN) => periods.some(({ from, until = Infinity }) => at > from && at < until);

/** Whether a file was last written in the period. It goes by mtime, which a rename and Ralph's own copies keep. */
export function wasWrittenIn(period: Period, root: string, path: string): boolean {
  return isIn([period], statsOf(locate(root, path))?.mtimeMs);
}

/**
 * Whether a run made this, or changed this file. A file's own birth counts only at the top, since Ralph replaces linked
 * files below it with copies. What was made after a run is not that run's, whatever time an archive gave it.
 */
export function isFromRuns(periods: Period[], stats: Stats, isAtTop = false): boolean {
  const { birthtimeMs: madeAt, mtimeMs } = stats;
  if ((isAtTop || stats.isDirectory()) && isIn(periods, madeAt)) return true;
  const later = periods.filter(({ until = Infinity }) => madeAt <= until);
  return !stats.isDirectory() && isIn(later, mtimeMs);
}
