import { structuredPatch } from 'diff';
import { z } from 'zod';
import { withoutTicks } from '../agenda/formats/index.js';
import { clip } from '../text/shorten.js';
import { digest } from './digest.js';

/** Older comments beyond this many characters still count towards the fingerprint, but their text is dropped. */
const MAX_COMMENT_CHARS = 60_000;
const MAX_CHANGE_CHARS = 6000;

export const Piece = z.object({
  id: z.string(),
  kind: z.enum(['title', 'body', 'comment', 'thread', 'context', 'plan']),
  text: z.string(),
  /** A hash of the text as it was read, so that redacting or shortening the stored copy is not taken for an edit. */
  digest: z.string(),
  author: z.string(),
  writtenAt: z.number(),
  thread: z
    .object({ id: z.string(), path: z.string(), line: z.number().nullable(), hunk: z.string(), resolved: z.boolean() })
    .optional(),
});
export type Piece = z.infer<typeof Piece>;

export const Request = z.object({
  fingerprint: z.string(),
  pieces: z.array(Piece),
  /** How it differs from the request that earlier iterations worked on. */
  changes: z.array(z.string()),
  /** The issue is labelled as a bug. That is no part of the fingerprint. */
  isBug: z.boolean().optional(),
  /** What it points to that the latest call was not given, each with the reason. */
  backgroundLeftOut: z.array(z.string()).optional(),
});
export type Request = z.infer<typeof Request>;

export function piece(fields: Omit<Piece, 'digest'>): Piece {
  const text = fields.text.trim();
  const meaning = text.replaceAll('\r\n', '\n');
  return { ...fields, text, digest: digest(fields.kind === 'body' ? withoutTicks(meaning) : meaning) };
}

/** A request that was given at a terminal. */
export function bodyPiece(text: string): Piece {
  return piece({ id: 'body', kind: 'body', text, author: 'a maintainer', writtenAt: 0 });
}

/** `context.md` as part of a request. Empty notes are no part of it. */
export function notesPiece(text: string): Piece[] {
  return text.trim() ? [piece({ id: 'context', kind: 'context', text, author: 'a maintainer', writtenAt: 0 })] : [];
}

export function textOf(request: Request | undefined, kind: 'title' | 'body' | 'context' | 'plan'): string {
  return request?.pieces.find((each) => each.kind === kind)?.text ?? '';
}

export function fingerprintOf(pieces: Piece[]): string {
  return digest(pieces.map((each) => [each.id, each.digest]));
}

/** Without the notes, which only the artifact holds. */
export function fingerprintOfWritten(pieces: Piece[]): string {
  return fingerprintOf(pieces.filter(({ kind }) => kind !== 'context'));
}

export function requestFrom(pieces: Piece[], earlier: Request | undefined): Request {
  const fingerprint = fingerprintOf(pieces);
  if (fingerprint === earlier?.fingerprint) return { ...earlier, pieces: withinBudget(pieces) };
  return { fingerprint, pieces: withinBudget(pieces), changes: earlier ? changesSince(earlier.pieces, pieces) : [] };
}

function withinBudget(pieces: Piece[]): Piece[] {
  let room = MAX_COMMENT_CHARS;
  const newestFirst = pieces.toReversed().map((each) => {
    if (each.kind !== 'comment') return each;
    const kept = room > 0 ? each : { ...each, text: '' };
    room -= each.text.length;
    return kept;
  });
  return newestFirst.reverse();
}

function changesSince(before: Piece[], after: Piece[]): string[] {
  const known = new Map(before.map((each) => [each.id, each]));
  const current = new Set(after.map((each) => each.id));
  const removed = before.filter((each) => !current.has(each.id)).map((each) => `A ${each.kind} was removed.`);
  // Open threads are shown whole, and resolved ones not at all.
  const written = after
    .filter((each) => each.kind !== 'thread')
    .flatMap((each) => {
      const old = known.get(each.id);
      if (!old) return `New ${each.kind} by ${each.author}: ${clip(each.text, 300)}`;
      return old.digest === each.digest ? [] : `The ${each.kind} was edited:\n${editOf(old.text, each.text)}`;
    });
  return [...removed, ...written].slice(-10);
}

function editOf(before: string, after: string): string {
  const patch = structuredPatch('', '', `${before}\n`, `${after}\n`, '', '', { context: 0, maxEditLength: 500 });
  if (!patch) return '(rewritten)';
  return clip(patch.hunks.flatMap((hunk) => hunk.lines).join('\n'), MAX_CHANGE_CHARS);
}
