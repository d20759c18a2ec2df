/** The text files beside `state.json`. They are for people and scripts, and Ralph never reads them back. */
import type { SubjectStyle } from '../config/subject-style.js';
import type { Event } from '../loop/events.js';
import { textOf } from '../loop/request.js';
import type { Judge } from '../loop/roles/names.js';
import type { Run, State } from '../loop/state.js';
import { paragraphs } from '../prompts/blocks.js';
import { requestText, threadsText } from '../prompts/request.js';
import { short } from '../text/figures.js';
import { pullTitle } from './titles.js';

/** What the host knows and the state does not. */
export interface ViewFacts {
  issue?: number;
  repo?: string;
  merge_strategy?: string;
  default_branch?: string;
  subjectStyle?: SubjectStyle;
}

type View = (state: State, facts: ViewFacts) => string | number | undefined;

const lastVerdict = ({ verdicts }: State, role: Judge) => verdicts.findLast((each) => each.role === role);
const wordFor = (passed: boolean | undefined, yes: string, no: string) =>
  passed === undefined ? '' : passed ? yes : no;

const VIEWS: Record<string, View> = {
  'task.md': ({ request }) => paragraphs(requestText(request), threadsText(request)),
  'iteration.txt': ({ iteration }) => iteration,
  'issue-number.txt': (_state, { issue }) => issue,
  'work-summary.txt': ({ history }) =>
    history.map((each) => `## Iteration ${each.iteration}\n${each.summary}`).join('\n\n'),
  'review-result.txt': (state) => wordFor(lastVerdict(state, 'reviewer')?.passed, 'SHIP', 'REVISE'),
  'review-feedback.txt': (state) => state.feedback?.text ?? lastVerdict(state, 'reviewer')?.feedback,
  'security-result.txt': (state) => wordFor(lastVerdict(state, 'security')?.passed, 'PASS', 'FAIL'),
  'security-feedback.txt': (state) => lastVerdict(state, 'security')?.feedback,
  'pr-info.txt': pullInfo,
  'pr-title.txt': (state, facts) => state.request && pullTitle(state, facts),
  'pr-url.txt': ({ pullRequest }) => pullRequest?.url,
  'merge-commit.txt': ({ pullRequest }) => pullRequest?.mergeCommit,
  'final-status.txt': ({ run }) => (run.outcome ?? run.halt)?.status,
  'withheld.patch': ({ withheld }) =>
    withheld
      .map((each) => each.patch)
      .join('')
      .replace(/\n$/, ''),
};

export const VIEW_NAMES = Object.keys(VIEWS);

/** Only the views that have something to show. */
export function viewsOf(state: State, facts: ViewFacts): Record<string, string> {
  const texts = Object.entries(VIEWS).map(([name, view]) => [name, `${view(state, facts) ?? ''}\n`] as const);
  return Object.fromEntries(texts.filter(([, text]) => text !== '\n'));
}

function pullInfo(state: State, { repo, merge_strategy, default_branch }: ViewFacts): string {
  const [issue_title, pr_number] = [textOf(state.request, 'title'), state.pullRequest?.number];
  return Object.entries({ repo, branch: state.branch, issue_title, merge_strategy, default_branch, pr_number })
    .map(([key, value]) => `${key}=${value ?? ''}`)
    .join('\n');
}

/** One line of `audit.log`. It holds no text from people or agents. */
export function auditLine(event: Event, { run, iteration, head, spend }: State): string {
  const facts = { iteration, ...detailsOf(event, run), head: head && short(head.commit), cost_usd: spend.costUsd };
  const pairs = Object.entries(facts).flatMap(([key, value]) => (value === undefined ? [] : `${key}=${String(value)}`));
  return `${new Date(run.now).toISOString()}\t${event.type.toUpperCase().replaceAll('-', '_')}\t${pairs.join(' ')}\n`;
}

function detailsOf(event: Event, run: Run): Record<string, string | boolean> {
  switch (event.type) {
    case 'began':
      return { activity: run.activity };
    case 'worked':
      return { status: event.report.status };
    case 'pushed':
      return { result: event.pushed.kind };
    case 'checked':
      return { on: event.on, result: event.check.result };
    case 'base-checked':
      return { result: event.check.result };
    case 'judged':
      return { role: event.verdict.role, passed: event.verdict.passed };
    case 'refused':
      return { gate: event.gate };
    case 'call-failed':
      return { kind: event.failure.kind };
    case 'halted':
    case 'concluded':
      return { status: event.outcome.status };
    default:
      return {};
  }
}
