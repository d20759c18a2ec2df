/** The files of a stored context. */
import { VIEW_NAMES } from '../report/views.js';

export const STATE_FOLDER = '.ralph';
export const STATE = 'state.json';
export const PREVIOUS_STATE = 'state.previous.json';
export const NOTES = 'context.md';
export const HAT_NOTES = 'hat-notes.json';
export const AUDIT_LOG = 'audit.log';
export const BUNDLE = 'unpushed.bundle';
const PATCH = /^skipped-\w+\.patch$/;

/** The files that hold a context's data. The others are views, which can be made again from these. */
export function isOriginal(name: string): boolean {
  return [STATE, PREVIOUS_STATE, NOTES, HAT_NOTES, AUDIT_LOG, BUNDLE].includes(name) || PATCH.test(name);
}

/** Other files in `.ralph/` are the repository's own. */
export function isRalphsFile(name: string): boolean {
  return isOriginal(name) || VIEW_NAMES.includes(name);
}
