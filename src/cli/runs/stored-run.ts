/** The runs that a repository has, read so that a damaged file hides only what it held. */
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { TRIGGER_DEFAULTS } from '../../config/trigger-defaults.js';
import { messageOf, UserError } from '../../errors.js';
import type { State } from '../../loop/state.js';
import { STATE } from '../../store/names.js';
import { listed } from '../../text/figures.js';
import { nearMiss } from '../../text/near-miss.js';
import { liveOwner } from './lock.js';
import { recordedBranch, recordOf, stateOf, type RunRecord } from './record.js';
import { isRunName, locateRun, runNamed, type RunLocation, type Target } from './run-location.js';

export interface StoredRun {
  location: RunLocation;
  record: RunRecord;
  /** Undefined before the first `ralph run`, or if it cannot be read. */
  state: State | undefined;
  /** Undefined before the first `ralph run`. It may have been deleted since. */
  branch: string | undefined;
  isLive: boolean;
  /** What could not be read, and the fix. */
  damage: string[];
}

export function storedRuns(location: RunLocation): StoredRun[] {
  const folder = dirname(location.paths.run);
  const names = existsSync(folder) ? readdirSync(folder).filter(isRunName).sort() : [];
  return names
    .map((name) => runNamed(location, name))
    .filter(isRunsFolder)
    .map(readRun);
}

/** `argument` is a name that was given in place of --name or --issue. */
export async function chooseRun(target: Target, argument: string | undefined): Promise<StoredRun> {
  const location = await locateRun(target);
  const name = argument ?? location.name;
  if (name !== location.name && (target.name ?? target.issue) !== undefined) {
    throw new UserError(`Both ${name} and ${location.name} are given as the run. Name only one.`);
  }
  const runs = storedRuns(location);
  const run = runs.find((each) => each.location.name === name);
  if (run) return run;

  const names = runs.map((each) => each.location.name);
  const meant = runs.find(({ branch }) => branch === name)?.location.name ?? nearMiss(name, names);
  const choices = names.length > 0 ? `Its runs are ${listed(names)}.` : 'It has none yet: start one with `ralph run`.';
  throw new UserError(`This repository has no run named "${name}". ${meant ? `Did you mean ${meant}?` : choices}`);
}

/** Evaluations and temporary worktrees have folders among the runs', with none of these files. */
function isRunsFolder({ paths }: RunLocation): boolean {
  return [paths.context, paths.record, paths.log].some((path) => existsSync(path));
}

function readRun(location: RunLocation): StoredRun {
  const damage: string[] = [];
  function tolerantly<Value>(read: () => Value): Value | undefined {
    try {
      return read();
    } catch (error) {
      damage.push(messageOf(error));
      return undefined;
    }
  }

  const record = tolerantly(() => recordOf(location)) ?? {};
  const state = existsSync(join(location.paths.context, STATE)) ? tolerantly(() => stateOf(location)) : undefined;
  const isLive = tolerantly(() => liveOwner(location)) !== undefined;
  const guessed = damage.length > 0 ? TRIGGER_DEFAULTS.branch_prefix + location.name : undefined;
  const branch = state?.branch ?? recordedBranch(record, location.name) ?? guessed;
  return { location, record, state, branch, isLive, damage };
}
