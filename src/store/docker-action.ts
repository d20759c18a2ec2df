/** Reads the `.ralph/` folder of the Docker action that Ralph replaces. */
import { fingerprintOf, type Piece } from '../loop/request.js';
import { MAX_FEEDBACK_CHARS, MAX_SUMMARY_CHARS } from '../loop/roles/answer-format.js';
import type { Iteration, State } from '../loop/state.js';
import { clip, oneLine } from '../text/shorten.js';

/** The issue as it is now. */
interface CurrentIssue {
  pieces: Piece[];
  remoteHead: string | null;
  /** Makes text as a piece would have it. */
  visible: (markdown: string) => string;
}

export function isDockerActionFolder(files: Record<string, Uint8Array>): boolean {
  return !('state.json' in files) && 'iteration.txt' in files;
}

export function importDockerActionFolder(files: Record<string, Uint8Array>, blank: State, issue: CurrentIssue): State {
  const text = (name: string) => new TextDecoder().decode(files[name]).replaceAll('\r\n', '\n').trim();
  const refusal = text('security-result.txt') === 'FAIL' ? 'security' : 'review';
  const shipped = refusal === 'review' && text('review-result.txt') === 'SHIP';
  const feedback = clip(text(`${refusal}-feedback.txt`), MAX_FEEDBACK_CHARS);
  const unchanged = text('task.md') === '' || describes(text('task.md'), issue);

  return {
    ...blank,
    iteration: Number(/^\d{1,6}$/.exec(text('iteration.txt'))?.[0] ?? 0),
    history: historyOf(text('work-summary.txt')),
    // The pieces stay out: that action took anyone's text, so none of it counts as approved.
    request: unchanged ? { fingerprint: fingerprintOf(issue.pieces), pieces: [], changes: [] } : undefined,
    pushed: issue.remoteHead,
    title: clip(text('pr-title.txt'), 256) || undefined,
    feedback: feedback && !shipped ? { gate: refusal, text: feedback } : undefined,
    // The Docker action's verdict is not trusted: its claim goes through the gates again.
    claim: shipped ? 'complete' : undefined,
  };
}

function describes(task: string, { pieces, visible }: CurrentIssue): boolean {
  const tagged = (tag: string) => new RegExp(`<${tag}>([^]*)</${tag}>`).exec(task)?.[1] ?? '';
  const [, heading = '', rest = ''] = /^# (.*)([^]*)/.exec(task) ?? [];
  const before = task.startsWith('# ')
    ? { title: heading, body: rest, comments: '' }
    : { title: tagged('title'), body: tagged('body'), comments: tagged('comments') };

  const comments = oneLine(visible(before.comments));
  return pieces.every(({ kind, text }) => {
    if (kind === 'title') return oneLine(text) === oneLine(before.title);
    return kind === 'body' ? oneLine(text) === oneLine(visible(before.body.trim())) : comments.includes(oneLine(text));
  });
}

function historyOf(summaries: string): Iteration[] {
  return [...summaries.matchAll(/^## Iteration (\d{1,6})\b.*\n((?:(?!## Iteration \d).*\n?)*)/gm)]
    .slice(-100)
    .map(([, number, summary = '']) => ({
      iteration: Number(number),
      timestamp: 0,
      duration: 0,
      completionPromiseFound: false,
      fileChangesCount: 0,
      summary: clip(summary.trim(), MAX_SUMMARY_CHARS),
      costUsd: 0,
      gates: [],
    }));
}
