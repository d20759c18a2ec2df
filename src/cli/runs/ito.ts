/** What ito has kept for a run's name, which stands in for the run's own state until its first `ralph run`. */
import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { TRIGGER_DEFAULTS } from '../../config/trigger-defaults.js';
import { digest } from '../../loop/digest.js';
import { newState, type State } from '../../loop/state.js';
import { itoNotes, itoState } from '../../store/ito.js';
import { NOTES, STATE } from '../../store/names.js';
import { notesIn } from '../../store/notes.js';
import { earlierState, recordOf, updateRecord } from './record.js';
import type { RunLocation } from './run-location.js';

function projectFolder(location: RunLocation): string {
  return resolve(location.repository.root, recordOf(location).workingDirectory ?? '.');
}

function mayImport(location: RunLocation): boolean {
  return location.issue === undefined && !earlierState(location);
}

export function stateFromIto(location: RunLocation): State | undefined {
  const { name, paths } = location;
  // A damaged state is for `status` to report.
  if (!mayImport(location) || existsSync(join(paths.context, STATE))) return undefined;
  const branch = TRIGGER_DEFAULTS.branch_prefix + name;
  return itoState(
    projectFolder(location),
    newState({ changeId: name, branch, contextFile: join(paths.context, NOTES) }),
  );
}

/** The notes of ito's that the run has not taken over yet. */
export function pendingItoNotes(location: RunLocation, project = projectFolder(location)): string {
  if (!mayImport(location)) return '';
  const theirs = itoNotes(project, location.name);
  const isTaken =
    recordOf(location).itoNotes === digest(theirs) || notesIn(location.paths.context).read().includes(theirs);
  return isTaken ? '' : theirs;
}

/** It is recorded, so that notes which a person then clears do not come back with the first run. */
export function importItoNotes(location: RunLocation, project?: string): void {
  const theirs = pendingItoNotes(location, project);
  if (!theirs) return;
  mkdirSync(location.paths.context, { recursive: true, mode: 0o700 });
  notesIn(location.paths.context).add(theirs);
  updateRecord(location, { itoNotes: digest(theirs) });
}
