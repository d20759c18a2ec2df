/** The request, as agents and `task.md` show it. */
import { textOf, type Piece, type Request } from '../loop/request.js';
import { clip, clipTail } from '../report/shorten.js';
import { block, BUDGET, latestWithin, paragraphs } from './blocks.js';

/** More than an issue can hold. The command refuses a longer request, since its end would never be judged. */
export const MAX_REQUEST_CHARS = 70_000;
const MAX_NOTES_CHARS = 12_000;
const MAX_COMMENT_CHARS = 15_000;
const MAX_THREAD_CHARS = 6000;

export function requestText(request: Request | undefined): string {
  const title = textOf(request, 'title');
  const opening = paragraphs(title && `# ${title}`, cut(textOf(request, 'body'), MAX_REQUEST_CHARS));
  const notes = clipTail(textOf(request, 'context'), MAX_NOTES_CHARS);
  const all = request?.pieces.filter((each) => each.kind === 'comment') ?? [];
  // The state keeps the text of the newest only.
  const comments = all
    .filter((each) => each.text)
    .map((each) => `## Comment by ${each.author}\n\n${cut(each.text, MAX_COMMENT_CHARS)}`);
  const room = BUDGET.request - opening.length - notes.length;
  const shown = latestWithin(comments, room, 'comments', all.length - comments.length);
  return paragraphs(opening, ...shown, notes && `## Notes\n\n${notes}`);
}

export function openThreads(request: Request | undefined): Piece[] {
  return request?.pieces.filter((each) => each.thread?.resolved === false) ?? [];
}

export function threadsText(request: Request | undefined): string {
  const threads = openThreads(request).map(({ thread, text }) => {
    const place = `${thread?.path ?? ''}${thread?.line ? `:${thread.line}` : ''}`;
    const hunk = block('hunk', clipTail(thread?.hunk ?? '', 1500));
    return `Thread ${thread?.id ?? ''} at ${place}\n${hunk}\n${cut(text, MAX_THREAD_CHARS)}`;
  });
  return block('review-threads', paragraphs(...latestWithin(threads, BUDGET.threads, 'threads')));
}

function cut(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : `${clip(text, maxChars)}\n[${text.length - maxChars} characters left out]`;
}
