/** The new comments that tell people how a run has ended. GitHub notifies nobody of an edit to the status comment. */
import { digest } from '../../loop/digest.js';
import type { Outcome, State, Status } from '../../loop/state.js';
import { short } from '../../text/figures.js';
import { prose } from '../../text/markdown.js';
import { clip } from '../../text/shorten.js';
import { fitted } from '../sections.js';
import { MAX_BODY_CHARS, type RunFacts } from './status-comment.js';

const AT_A_LIMIT = 'Ralph has reached a limit, and the work is not finished';
const LEADS: Partial<Record<Status, string>> = {
  BLOCKED: 'Ralph needs your help to go on',
  ERROR: 'Ralph has stopped on an error',
  MAX_ITERATIONS: AT_A_LIMIT,
  BUDGET: AT_A_LIMIT,
  STALLED: 'Ralph is stuck, and the work is not finished',
  PAUSED: 'Ralph has paused, and has not started the next run',
  NO_CHANGE: 'Ralph has changed nothing',
};

export function needsNotice({ status, isQuiet }: Outcome, { continuation }: RunFacts): boolean {
  return status in LEADS && !isQuiet && !continuation?.isStarted;
}

/** Two outcomes with the same key tell a person the same thing. */
export function outcomeKeyOf({ status, message }: Outcome, { request, iteration }: State): string {
  // An error or a pause quotes output and times, which differ from one attempt to the next.
  const gist = status === 'ERROR' || status === 'PAUSED' ? message.replace(/\n[^]*|\d+/g, '') : message;
  // The message of a pause or a stall does not show progress, so the iteration tells two of them apart.
  const progress = status === 'PAUSED' || status === 'STALLED' ? iteration : undefined;
  return digest(status, request?.fingerprint, gist, progress);
}

export interface Audience {
  /** The login of the person to notify. */
  mention: string | undefined;
  /** Whether a reply starts a run only if it begins with `/ralph`. */
  needsCommand: boolean;
}

export function noticeText(
  outcome: Outcome,
  state: State,
  facts: RunFacts,
  { mention, needsCommand }: Audience,
): string {
  const { status, message, resetsAt } = outcome;
  const waitsForReply = status === 'BLOCKED' || status === 'STALLED' || status === 'MAX_ITERATIONS';
  const sections = [
    `${mention ? `@${mention} ` : ''}**${LEADS[status] ?? ''}** (\`${status}\`).`,
    prose(clip(message, 20_000)),
    status === 'NO_CHANGE' && lastReport(state),
    facts.continuation?.text,
    resetsAt !== undefined && 'If the workflow has upkeep, that starts the run once the limit has reset.',
    needsCommand && waitsForReply && !state.run.awaitsApproval && 'To reply here, start your comment with `/ralph`.',
    `[log](${facts.runUrl})`,
  ];
  return fitted(sections, MAX_BODY_CHARS);
}

/** The reply to a request whose work has shipped. */
export function shippedText(state: State, hasNewWork: boolean): string {
  const { head, pullRequest } = state;
  const commit = short(head?.commit ?? '');
  const where = pullRequest ? `#${pullRequest.number}` : 'The pull request';
  const standing = pullRequest?.mergeCommit ? `is merged as ${short(pullRequest.mergeCommit)}` : 'is ready for review';
  const lead = hasNewWork
    ? `Done in ${commit}, which passed every gate.`
    : `That needed no change to ${commit}, and the reviewer agrees.`;
  return fitted([`${lead} ${where} ${standing}.`, lastReport(state)], MAX_BODY_CHARS);
}

function lastReport({ history }: State): string {
  const { summary = '', caveats = '' } = history.at(-1) ?? {};
  return fitted([prose(summary), prose(caveats)], MAX_BODY_CHARS);
}
