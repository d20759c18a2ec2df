/** The hidden lines at the top of the status comment, and how they are found again after people have edited it. */
import { Ledger, type Holder } from '../loop/spend/ledger.js';
import { NO_SPEND } from '../loop/spend/spend.js';
import { Status } from '../loop/state.js';
import { STATUS_MARKER, WORKING_HEADING } from '../report/comments/status-comment.js';
import { prefixOf, USUAL_PREFIX } from './branch-names.js';
import type { IssueSnapshot } from './read/issue-reader.js';
import { isBot } from './read/people.js';
import type { Post } from './read/queries.js';

/** Anyone else's text can spell such a line only inside inline code, so one that follows a backtick is not believed. */
const hiddenLine = (name: string, value: string) =>
  new RegExp(String.raw`^[^\`\n]*?<!--\s*ralph-${name}\s+(${value})\s*-->`, 'm');
const LEDGER = hiddenLine('ledger', String.raw`\{[^<>]*\}`);
const BRANCH = hiddenLine('branch', String.raw`\S+?`);
const FIRST_MARKER = /^([^`\n]*?)<!--\s*ralph-(comment-[\w-]+|ledger)/m;
const FOOTER = /(\d+) iterations?, cost (?:\$([\d.]+)|unknown)([^·\n]*) · \[log\]\(\S+\/runs\/(\d+)\)/g;

export function statusHeader(ledger: Ledger, branch: string): string {
  const note = prefixOf(branch) === USUAL_PREFIX ? '' : `<!-- ralph-branch ${branch} -->\n`;
  return `${STATUS_MARKER}\n<!-- ralph-ledger ${JSON.stringify(ledger)} -->\n${note}`;
}

/** Ralph puts the marker first, so only an edit can have moved it. A person who quotes it has written a reply. */
export function looksLikeStatusComment({ body, author = '', isEdited }: Post): boolean {
  if (body.startsWith(STATUS_MARKER)) return true;
  const [, before = '', name] = (isEdited && FIRST_MARKER.exec(body)) || [];
  return (name === 'comment-status' || name === 'ledger') && (isBot(author) || !before.includes('>'));
}

/** Anyone can write a marker, so only a comment by Ralph's own identity is believed. */
export const isOwn = (post: Post) => post.isOwn;

/** Of several, the one whose ledger has seen the most calls, and then the oldest. */
export function statusCommentOn({ comments }: Pick<IssueSnapshot, 'comments'>, isBelieved = isOwn): Post | undefined {
  const all = comments.filter((post) => isBelieved(post) && looksLikeStatusComment(post));
  // Every workflow comments as the same bot, and one of them may repeat a stranger's words below its own.
  const intact = all.filter(({ body }) => body.startsWith(STATUS_MARKER));
  if (intact.length === 0) return all.find(({ writer = '' }) => !isBot(writer)) ?? all[0];
  const calls = ({ body }: Post) => ledgerIn(body)?.spend.calls ?? 0;
  return intact.reduce((best, post) => (calls(post) > calls(best) ? post : best));
}

/** Whether the comment was last written by its author. Any other editor could name any commit in its ledger. */
export const isUntampered = ({ writer, author }: Post) => writer === author;

export function ledgerIn(body: string): Ledger | undefined {
  try {
    return Ledger.parse(JSON.parse(LEDGER.exec(body)?.[1] ?? ''));
  } catch {
    return undefined;
  }
}

/** The comment without its hidden lines. */
export function textIn(body: string): string {
  return body.replace(/<!--\s*ralph-(?:comment-status|ledger|branch)\b[^<>]*-->\r?\n?/g, '');
}

/** The text with other totals at its end. */
export function withTotals(text: string, totals: string): string {
  const footer = footerOf(text);
  if (!footer) return text;
  return text.slice(0, footer.index) + totals + text.slice(footer.index + footer[0].indexOf(' · [log]'));
}

export function branchIn(body: string): string | undefined {
  return BRANCH.exec(body)?.[1];
}

/** What the status comment remembers. If its ledger is damaged, the totals that people see at its end stand in. */
export function ledgerOn(snapshot: IssueSnapshot): Ledger | undefined {
  const comment = statusCommentOn(snapshot);
  if (!comment) return undefined;
  const written = ledgerIn(comment.body) ?? ledgerFromFooter(comment.body);
  const isCurrent = written?.watermarks.firstReleaseUntil !== undefined;
  const ledger = written && !isCurrent ? migrated(written, comment, snapshot.branch) : written;
  // Ralph never moves its own marker. If a bot did, the comment may be another workflow's, and approves nobody's text.
  const isDoubtful = !comment.body.startsWith(STATUS_MARKER) && isBot(comment.writer ?? '');
  return ledger && isDoubtful ? { ...ledger, watermarks: { ...ledger.watermarks, approvedAt: 0 } } : ledger;
}

/** Adds what the first release's ledger lacks, from the time of its comment and from what that says. */
function migrated(ledger: Ledger, { body, writtenAt }: Post, branch: string): Ledger {
  const status = Status.safeParse(/^### Ralph: (\w+)/m.exec(body)?.[1]).data;
  const resetsAt = Date.parse(/^The model's usage limit is reached\. After (\S+),/m.exec(body)?.[1] ?? '');
  const { iteration, fingerprint: request } = ledger;
  return {
    ...ledger,
    watermarks: { ...ledger.watermarks, firstReleaseUntil: writtenAt, workAskedAt: writtenAt },
    told: status === 'SHIPPED' ? { ship: { branch, iteration, request } } : undefined,
    ending: status && { status, resetsAt: (status === 'PAUSED' && resetsAt) || undefined },
  };
}

/** The job that wrote the comment. A ledger that is damaged, or from an earlier version, leaves only the link to its log. */
export function holderIn(body: string): Holder | undefined {
  const holder = ledgerIn(body)?.holder;
  const run = footerOf(body)?.[4];
  if (holder || !run) return holder;
  return { id: run, run, phase: body.includes(WORKING_HEADING) ? 'working' : 'ended' };
}

const footerOf = (body: string) => [...body.matchAll(FOOTER)].at(-1);

function ledgerFromFooter(body: string): Ledger | undefined {
  const [, iterations, dollars = '0', rest = ''] = footerOf(body) ?? [];
  const iteration = Number(iterations);
  const tokens = Number(/([\d,]+) tokens/.exec(rest)?.[1]?.replaceAll(',', '') ?? 0);
  return Ledger.safeParse({
    iteration,
    spend: { ...NO_SPEND, calls: Math.max(1, iteration), costUsd: Number(dollars), tokens },
    watermarks: { approvedAt: 0, commandsAt: 0 },
    allowance: { from: iteration, repairs: 0 },
    claimed: false,
  }).data;
}
