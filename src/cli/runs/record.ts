/** What a run has left on disk: its state, and what the command line told it. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { TRIGGER_DEFAULTS } from '../../config/trigger-defaults.js';
import { UserError } from '../../errors.js';
import { Spend } from '../../loop/spend/spend.js';
import type { State } from '../../loop/state.js';
import { PREVIOUS_STATE, STATE } from '../../store/names.js';
import { parseState } from '../../store/state-file.js';
import { commandFor, type RunLocation } from './run-location.js';

const Ask = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('text'), text: z.string() }),
  z.object({ kind: z.literal('file'), file: z.string() }),
  z.object({ kind: z.literal('plan') }),
]);
/** Where the request comes from. */
export type Ask = z.infer<typeof Ask>;

const RunRecord = z.object({
  base: z.string().optional(),
  /** The branch of a run on a local request. */
  branch: z.string().optional(),
  /** A branch that the first run found already there. It is the user's, so `ralph remove` leaves it. */
  adoptedBranch: z.string().optional(),
  ask: Ask.optional(),
  /** The `plan` setting, unless ralph.yml gave it. */
  plan: z.string().optional(),
  workingDirectory: z.string().optional(),
  flags: z.record(z.string(), z.string()).optional(),
  /** The plan in use, from the repository's root. */
  planPath: z.string().optional(),
  /** The file that was locked, and still is if the run was killed. */
  prompt: z.string().optional(),
  consulKey: z.string().optional(),
  /** What `ralph ask` spent before the run had a state. */
  spend: Spend.optional(),
  /** A digest of the notes that were taken over from ito. */
  itoNotes: z.string().optional(),
  /** The last artifact that was restored. */
  artifact: z.int().optional(),
});
export type RunRecord = z.infer<typeof RunRecord>;

export function recordOf({ paths }: RunLocation): RunRecord {
  if (!existsSync(paths.record)) return {};
  try {
    return RunRecord.parse(JSON.parse(readFileSync(paths.record, 'utf8')));
  } catch {
    throw new UserError(`${paths.record} is damaged. Delete it, and give the request and --base-branch again.`);
  }
}

/** Undefined before the first run. The first release had one prefix, and so did not record the branch. */
export function recordedBranch({ branch, base }: RunRecord, name: string): string | undefined {
  return branch ?? (base === undefined ? undefined : TRIGGER_DEFAULTS.branch_prefix + name);
}

export function updateRecord(location: RunLocation, changes: RunRecord): void {
  writeFileAtomic.sync(location.paths.record, `${JSON.stringify({ ...recordOf(location), ...changes }, null, 2)}\n`);
}

/** Reads the stored state. Unlike a run, it leaves a damaged file where it is. */
export function earlierState({ paths }: RunLocation): State | undefined {
  for (const file of [STATE, PREVIOUS_STATE].map((name) => join(paths.context, name)).filter(existsSync)) {
    const state = parseState(readFileSync(file, 'utf8'));
    if (state) return state;
  }
  return undefined;
}

/** The stored state, for a command that cannot do without one. */
export function stateOf(location: RunLocation): State {
  const state = earlierState(location);
  if (state) return state;
  const [file, run] = [join(location.paths.context, STATE), commandFor(location, 'run')];
  if (existsSync(file)) {
    throw new UserError(`${file} is damaged. \`${run}\` sets it aside and goes on from the branch.`);
  }
  throw new UserError(`This repository has no run named ${location.name}. Check --name, or start one with \`${run}\`.`);
}
