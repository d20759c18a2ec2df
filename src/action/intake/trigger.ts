/** What an event asks of Ralph, as far as its payload alone can tell. */
import { issueOfBranch } from '../../github/branch-names.js';
import { commandIn, commandOnPullIn, type Command, type GivenCommand } from '../../github/commands.js';
import { hasMarker, sameLabel } from '../../github/markers.js';

/** The fields that Ralph reads. The request never comes from the payload, but from the live issue. */
export interface Payload {
  action?: string;
  label?: { name: string } | null;
  issue?: { number: number; state: string; labels?: ({ name: string } | null)[] | null; pull_request?: object };
  comment?: { id: number; node_id: string; body: string };
  review?: { node_id: string; state: string; body: string | null };
  ref?: string;
  pull_request?: { number: number };
  workflow_run?: {
    conclusion: string | null;
    head_branch: string | null;
    head_sha: string;
    head_repository?: { id: number } | null;
  };
  inputs?: Record<string, unknown> | null;
  repository?: { id: number; default_branch?: string };
  sender?: { login: string };
}

/** What a comment or a review adds to its event. */
interface Said {
  /** The REST id of a comment in the conversation. */
  comment?: number;
  /** The GraphQL id of a post that gives a command, and so is owed a reply even if Ralph declines it. */
  command?: string;
  /** What that command asks for. Unset for a review that requests changes, which asks for work whatever it says. */
  asksFor?: Command['asksFor'];
}

export type Trigger =
  | ({ kind: 'issue'; issue: number; isLabelling?: boolean } & Said)
  | ({ kind: 'pull'; pull: number } & Said)
  | { kind: 'labelled-pull'; pull: number }
  | { kind: 'ci'; issue: number; commit: string }
  /** These take their issue from the settings. */
  | { kind: 'dispatch' | 'continuation' | 'scheduled' };

const NO_COMMAND = 'The comment is no command.';
const NO_CHANGES = 'The review asks for no changes.';

interface TriggerSettings {
  label: string;
  reviewCommand: string;
  branchPrefix: string;
}

/** Whether a person caused the event. The others need no check of the actor: causing them takes write access. */
export function isByPerson({ kind }: Trigger): boolean {
  return kind !== 'ci' && kind !== 'continuation' && kind !== 'scheduled';
}

/** A string says why the event is not for Ralph. */
export function triggerOf(event: string, payload: Payload, settings: TriggerSettings): Trigger | string {
  switch (event) {
    case 'issues':
    case 'pull_request':
    case 'pull_request_target':
      return ofChange(payload, settings);
    case 'issue_comment':
      return ofComment(payload, settings);
    case 'pull_request_review':
      return ofReview(payload, settings);
    case 'pull_request_review_comment':
      return ofThreadComment(payload, settings);
    case 'workflow_run':
      return ofWorkflowRun(payload, settings);
    case 'workflow_dispatch':
      return { kind: payload.inputs?.continuation ? 'continuation' : 'dispatch' };
    case 'schedule':
    case 'repository_dispatch':
      return { kind: 'scheduled' };
    default:
      return `Ralph does not act on ${event} events.`;
  }
}

/** For `mode: upkeep`. Undefined unless there is a reason not to act on the event. */
export function reasonToSkipUpkeep(
  event: string,
  { ref, inputs, repository }: Payload,
  baseBranch: string,
): string | undefined {
  if (event === 'push') {
    return ref === `refs/heads/${baseBranch || (repository?.default_branch ?? '')}`
      ? undefined
      : 'The push is not to the base.';
  }
  // Upkeep's own dispatches name an issue, and would otherwise start it again and again.
  if (event === 'workflow_dispatch') return inputs?.issue_number ? 'The dispatch is for one issue.' : undefined;
  return event === 'schedule' || event === 'repository_dispatch'
    ? undefined
    : `Upkeep does not act on ${event} events.`;
}

function ofChange({ action, label, issue, pull_request }: Payload, settings: TriggerSettings): Trigger | string {
  const pull = issue?.pull_request ? issue : pull_request;
  if (action === 'labeled') {
    if (!sameLabel(label?.name ?? '', settings.label)) return "The label is not Ralph's.";
    if (pull) return { kind: 'labelled-pull', pull: pull.number };
  } else if (pull || (action !== 'edited' && action !== 'reopened')) {
    return 'Ralph does not act on this kind of change.';
  }
  if (action === 'labeled' && issue?.state === 'open') return { kind: 'issue', issue: issue.number, isLabelling: true };
  return onIssue(issue, action === 'labeled' || isLabelled(issue, settings));
}

function ofComment({ action, issue, comment }: Payload, settings: TriggerSettings): Trigger | string {
  if (!comment || action === 'deleted') return 'The comment is gone.';
  if (hasMarker(comment.body)) return "The comment is Ralph's own.";
  if (!issue?.pull_request) {
    const said = { comment: comment.id, ...saidBy(comment.node_id, commandIn(comment.body)) };
    return issue && said.command
      ? { kind: 'issue', issue: issue.number, ...said }
      : onIssue(issue, isLabelled(issue, settings), comment.id);
  }
  const said = saidBy(comment.node_id, commandOnPullIn(comment.body, settings.reviewCommand));
  return said.command ? { kind: 'pull', pull: issue.number, comment: comment.id, ...said } : NO_COMMAND;
}

function ofReview({ action, review, pull_request: pull }: Payload, settings: TriggerSettings): Trigger | string {
  const body = review?.body ?? '';
  if (!review || !pull || action !== 'submitted' || hasMarker(body)) return NO_CHANGES;
  const said = saidBy(review.node_id, commandOnPullIn(body, settings.reviewCommand));
  if (review.state.toLowerCase() === 'changes_requested') {
    return { kind: 'pull', pull: pull.number, command: said.command };
  }
  return said.command ? { kind: 'pull', pull: pull.number, ...said } : NO_CHANGES;
}

function ofThreadComment(
  { action, comment, pull_request: pull }: Payload,
  settings: TriggerSettings,
): Trigger | string {
  if (!comment || !pull || action === 'deleted' || hasMarker(comment.body)) return NO_COMMAND;
  const said = saidBy(comment.node_id, commandOnPullIn(comment.body, settings.reviewCommand));
  return said.command ? { kind: 'pull', pull: pull.number, ...said } : NO_COMMAND;
}

function saidBy(post: string, given: GivenCommand | undefined): Said {
  return given ? { command: post, asksFor: given.command.asksFor } : {};
}

function ofWorkflowRun({ workflow_run: run, repository }: Payload, settings: TriggerSettings): Trigger | string {
  const issue = issueOfBranch(run?.head_branch ?? '', settings.branchPrefix);
  if (!run || issue === undefined || run.head_repository?.id !== repository?.id) {
    return "The run is not on Ralph's branch.";
  }
  const failed = run.conclusion === 'failure' || run.conclusion === 'timed_out';
  return failed ? { kind: 'ci', issue, commit: run.head_sha } : 'The run did not fail.';
}

function isLabelled(issue: Payload['issue'], settings: TriggerSettings): boolean {
  return issue?.labels?.some((label) => label && sameLabel(label.name, settings.label)) ?? false;
}

function onIssue(issue: Payload['issue'], isForRalph: boolean, comment?: number): Trigger | string {
  if (!issue || !isForRalph) return "The issue does not have Ralph's label.";
  return issue.state === 'open' ? { kind: 'issue', issue: issue.number, comment } : 'The issue is closed.';
}
