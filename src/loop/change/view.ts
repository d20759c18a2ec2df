/** Decides how much of each changed file fits a gate's prompt. */
import { clip, clipMiddle } from '../../text/shorten.js';
import type { ChangedFile } from '../ports/diff.js';
import { fairOrder } from './fair-order.js';
import { isHandWritten, kindOf, mayBeSource, type FileKind } from './kinds.js';
import { lockSummary, NO_PACKAGE_CHANGED } from './lock-summary.js';

export interface ViewedFile {
  file: ChangedFile;
  kind: FileKind;
  /** `whole` also for a change that has no text, such as a new mode. */
  shown: 'whole' | 'in part' | 'as a summary' | 'not';
  /** The part of the patch that is shown. */
  patch: string;
  summary: string;
}

const MAX_PATCH_CHARS = 100_000;
/** What a file that is too large gets while others are waiting. */
const FIRST_SHARE = MAX_PATCH_CHARS / 4;
const SMALLEST_USEFUL_PART = 2000;
const MAX_LOCK_SUMMARY_CHARS = 16_000;
/** A lock file's patch is not worth its tokens beside the summary, unless it is this small. */
const SMALL_LOCK_CHARS = 3000;

export function viewOf(files: ChangedFile[]): ViewedFile[] {
  const withPatches = files.filter(({ renamedTo, bytes }) => renamedTo === undefined || bytes > 0);
  const view = fairOrder(withPatches, FIRST_SHARE).map((file): ViewedFile => ({
    file,
    kind: kindOf(file),
    shown: isOnlyRenamed(file) ? 'whole' : 'not',
    patch: '',
    summary: '',
  }));
  const edited = view.filter(({ shown }) => shown === 'not');
  summariseLocks(edited.filter(({ kind }) => kind === 'lock'));

  let room = MAX_PATCH_CHARS;
  function give(each: ViewedFile, maxChars: number): void {
    const { patch, isCut } = each.file;
    const allowed = Math.min(maxChars, room + each.patch.length);
    const isWhole = !isCut && patch.length <= allowed;
    const mayBeCut = isHandWritten(each.kind) || each.summary === NO_PACKAGE_CHANGED;
    if (!isWhole && (!mayBeCut || allowed < SMALLEST_USEFUL_PART || patch === '')) return;
    room += each.patch.length;
    each.patch = isWhole ? patch : `${clipMiddle(patch, allowed - 1).trimEnd()}\n`;
    each.shown = isWhole ? 'whole' : 'in part';
    room -= each.patch.length;
  }

  const handWritten = edited.filter(({ kind }) => isHandWritten(kind));
  for (const each of handWritten) give(each, FIRST_SHARE);
  for (const each of handWritten) if (each.shown === 'in part') give(each, Infinity);
  for (const each of edited) {
    if (!isHandWritten(each.kind) && each.file.lines) give(each, roomBeside(each.summary));
  }
  return view;
}

/** A file that is only renamed needs no patch, since the list of files shows the rename. */
function isOnlyRenamed({ patch, isCut }: ChangedFile): boolean {
  return !isCut && /^diff --git .*\nsimilarity index 100%\nrename from .*\nrename to .*\n$/.test(patch);
}

function roomBeside(summary: string): number {
  if (summary === '') return Infinity;
  // Whatever did change is something that the summary does not cover, such as where a workspace's link leads.
  return summary === NO_PACKAGE_CHANGED ? FIRST_SHARE : SMALL_LOCK_CHARS;
}

function summariseLocks(locks: ViewedFile[]): void {
  let room = MAX_LOCK_SUMMARY_CHARS;
  for (const [index, each] of locks.entries()) {
    const lines = lockSummary(each.file);
    const share = Math.max(room / (locks.length - index), SMALLEST_USEFUL_PART);
    if (!lines || share > room) continue;
    each.summary = lines.map((line) => clip(line, Math.floor(share / lines.length))).join('\n');
    each.shown = 'as a summary';
    room -= each.summary.length;
  }
}

/** The files that a prompt does not show whole, for people. */
export function unshownIn(view: ViewedFile[]): { source: string[]; other: string[] } {
  const missed = view.filter(({ shown }) => shown !== 'whole');
  const nameOf = ({ file, kind, shown }: ViewedFile) =>
    isHandWritten(kind) ? file.path : `${file.path} (${shown === 'as a summary' ? 'summarised' : kind})`;
  const isSource = ({ file, kind }: ViewedFile) => mayBeSource(file.path, kind);
  return { source: missed.filter(isSource).map(nameOf), other: missed.filter((each) => !isSource(each)).map(nameOf) };
}
