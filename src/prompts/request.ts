/** The request, as agents and `task.md` show it. */
import { textOf, type Piece, type Request } from '../loop/request.js';
import { counted } from '../text/figures.js';
import { clipMiddle, clipTail } from '../text/shorten.js';
import { afterCount, block, BUDGET, latestThatFit, paragraphs } from './blocks.js';

/** More than an issue can hold. The command refuses a longer request, since its end would never be judged. */
export const MAX_REQUEST_CHARS = 70_000;

const MAX_CHARS: Record<Piece['kind'], number> = {
  title: Infinity,
  body: MAX_REQUEST_CHARS,
  plan: MAX_REQUEST_CHARS,
  context: 12_000,
  comment: 15_000,
  thread: 6000,
};

interface Shown {
  texts: string[];
  pieces: Piece[];
  /** How many earlier pieces did not fit. */
  leftOut: number;
}

export function requestText(request: Request | undefined): string {
  const [opening, notes] = openingAndNotes(request);
  const { texts, leftOut } = shownComments(request);
  const plan = textOf(request, 'plan');
  return paragraphs(
    opening,
    ...afterCount(texts, leftOut, 'comments'),
    plan && `## The approved plan\n\n${plan}`,
    notes,
  );
}

export function openThreads(request: Request | undefined): Piece[] {
  return request?.pieces.filter((each) => each.thread?.resolved === false) ?? [];
}

export function threadsText(request: Request | undefined): string {
  const { texts, leftOut } = shownThreads(request);
  return block('review-threads', paragraphs(...afterCount(texts, leftOut, 'threads')));
}

/** The parts of the request that no agent is shown, in plain text for people. */
export function leftOutOf(request: Request | undefined): string[] {
  const [comments, threads] = [shownComments(request), shownThreads(request)];
  const others = request?.pieces.filter(({ kind }) => kind === 'body' || kind === 'context') ?? [];
  const cut = [...others, ...comments.pieces, ...threads.pieces].filter(
    ({ kind, text }) => text.length > MAX_CHARS[kind],
  );
  return [
    ...cut.map((each) => `the middle of ${nameOf(each)} (${each.text.length - MAX_CHARS[each.kind]} characters)`),
    ...(comments.leftOut > 0 ? [counted(comments.leftOut, 'earlier comment')] : []),
    ...(threads.leftOut > 0 ? [counted(threads.leftOut, 'earlier review thread')] : []),
  ];
}

export function nameOf({ kind, author }: Piece): string {
  if (kind === 'title') return 'the title';
  if (kind === 'context') return 'the notes';
  if (kind === 'plan') return 'the plan';
  return kind === 'body' ? 'the request' : `a ${kind === 'thread' ? 'review thread' : 'comment'} by ${author}`;
}

function openingAndNotes(request: Request | undefined): [string, string] {
  const title = textOf(request, 'title');
  const notes = clipMiddle(textOf(request, 'context'), MAX_CHARS.context);
  const body = clipMiddle(textOf(request, 'body'), MAX_CHARS.body);
  return [paragraphs(title && `# ${title}`, body), notes && `## Notes\n\n${notes}`];
}

function shownComments(request: Request | undefined): Shown {
  const all = request?.pieces.filter((each) => each.kind === 'comment') ?? [];
  // The state keeps the text of only the newest comments.
  const kept = all.filter((each) => each.text);
  const texts = kept.map((each) => `## Comment by ${each.author}\n\n${clipMiddle(each.text, MAX_CHARS.comment)}`);
  const fitting = latestThatFit(texts, BUDGET.request - openingAndNotes(request).join('').length);
  return { texts: fitting, pieces: kept.slice(kept.length - fitting.length), leftOut: all.length - fitting.length };
}

function shownThreads(request: Request | undefined): Shown {
  const all = openThreads(request);
  const texts = all.map(({ thread, text }) => {
    const place = `${thread?.path ?? ''}${thread?.line ? `:${thread.line}` : ''}`;
    const hunk = block('hunk', clipTail(thread?.hunk ?? '', 1500));
    return `Thread ${thread?.id ?? ''} at ${place}\n${hunk}\n${clipMiddle(text, MAX_CHARS.thread)}`;
  });
  const fitting = latestThatFit(texts, BUDGET.threads);
  return { texts: fitting, pieces: all.slice(all.length - fitting.length), leftOut: all.length - fitting.length };
}
