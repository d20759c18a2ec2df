/** What Ralph says in each review thread. */
import { digest } from '../../loop/digest.js';
import type { State, Status } from '../../loop/state.js';
import { openThreads } from '../../prompts/request.js';
import { short } from '../../text/figures.js';
import { prose } from '../../text/markdown.js';

export interface ThreadReply {
  thread: string;
  marker: string;
  text: string;
  resolves: boolean;
}

/** The outcomes at which threads are answered. Any other outcome is an interruption, and a later run answers them. */
const SETTLED: Status[] = ['SHIPPED', 'NO_CHANGE', 'BLOCKED', 'MAX_ITERATIONS', 'STALLED', 'BUDGET'];

export function threadReplies(state: State): ThreadReply[] {
  const status = state.run.outcome?.status;
  const since = state.history.filter((each) => each.iteration > state.allowance.from);
  if (!status || !SETTLED.includes(status) || since.length === 0) return [];

  return openThreads(state.request).map(({ id: thread, digest: said }) => {
    const answer = state.replies.find((each) => each.thread === thread);
    // A worker's claim to have fixed a thread counts only if it made a commit.
    const changes = since.filter((each) => each.fileChangesCount > 0 && each.iteration <= (answer?.iteration ?? 0));
    const commit = answer?.fixed ? changes.at(-1)?.commit : undefined;
    const resolves = commit !== undefined && status === 'SHIPPED';
    const unproven = commit && `Changed in ${short(commit)}, which has not passed the gates (${status}).`;
    const lead = resolves ? `Fixed in ${short(commit)}.` : (unproven ?? 'Not changed.');
    return {
      thread,
      marker: `<!-- ralph-comment-reply ${digest(said, commit, resolves, answer !== undefined).slice(0, 8)} -->`,
      text: answer ? `${lead}\n\n${prose(answer.reply)}` : 'The worker did not answer this thread, so it stays open.',
      resolves,
    };
  });
}
