/** Decides whether an event may start Ralph, and on which issue. */
import type { Settings } from '../../config/settings.js';
import { UserError } from '../../errors.js';
import { issueOfBranch, prefixOf } from '../../github/branch-names.js';
import type { GitHub } from '../../github/client.js';
import { replyMarker, replyKeyOf } from '../../github/markers.js';
import { explainOnce } from '../../github/publish/comments.js';
import { notedBranch } from '../../github/read/issue-branch.js';
import { IssueReader } from '../../github/read/issue-reader.js';
import type { People } from '../../github/read/people.js';
import { ignoreStatus } from '../../github/requests/status.js';
import { code } from '../../text/markdown.js';
import { isByPerson, type Trigger } from './trigger.js';

interface FindIssueOptions {
  github: GitHub;
  people: People;
  settings: Settings;
  trigger: Trigger;
  actor: string | undefined;
}

/** The issue's number, or why the event is not for Ralph. */
export async function findIssue(options: FindIssueOptions): Promise<number | string> {
  const { github, people, trigger, actor } = options;
  if (isByPerson(trigger)) {
    await people.lookUp([actor]);
    if (!people.isMaintainer(actor)) return `${actor ?? 'The actor'} has no write access, and is not in allowed_bots.`;
  }
  const issue = await issueOf(options);
  if (typeof issue === 'string') return issue;

  const found = await lookUpIssue(github, issue);
  if (found && !found.pull_request) {
    return found.state === 'open'
      ? issue
      : declineCommand(github, trigger, 'The issue is closed.', 'Reopen it, and say that again.');
  }

  const problem = found ? `${issue} is a pull request.` : `There is no issue ${issue} in this repository.`;
  // Anyone may name a branch like Ralph's, and an issue may be deleted. Only a wrong setting is an error.
  if (trigger.kind === 'issue' || trigger.kind === 'pull' || trigger.kind === 'ci') return problem;
  throw new UserError(`${problem} Set issue_number to the number of an issue.`);
}

async function lookUpIssue({ api, repo }: GitHub, issue: number) {
  const found = await api.issues.get({ ...repo, issue_number: issue }).catch(ignoreStatus(404, 410));
  return found?.data;
}

async function issueOf({ github, trigger, settings }: FindIssueOptions): Promise<number | string> {
  switch (trigger.kind) {
    case 'issue':
    case 'ci':
      return trigger.issue;
    case 'pull':
      return issueOfPull(github, trigger, settings.branch_prefix);
    case 'labelled-pull': {
      const advice = `Put the label on an issue, or comment ${code(settings.ralph_review_command)} on a pull request that Ralph opened.`;
      return decline(
        github,
        trigger.pull,
        '<!-- ralph-comment-label -->',
        `Ralph starts from issues, and not from pull requests. ${advice}`,
      );
    }
    default:
      if (settings.issue_number !== undefined) return settings.issue_number;
      if (trigger.kind === 'scheduled') return 'The event names no issue, and issue_number is not set.';
      throw new UserError('The dispatch names no issue. Give issue_number.');
  }
}

async function issueOfPull(github: GitHub, trigger: Extract<Trigger, { kind: 'pull' }>, prefix: string) {
  const { data } = await github.api.pulls.get({ ...github.repo, pull_number: trigger.pull });
  const isFork = (data.head.repo as { id: number } | null)?.id !== data.base.repo.id;
  const issue = isFork
    ? undefined
    : (issueOfBranch(data.head.ref, prefix) ?? (await issueUnderEarlierPrefix(github, data.head.ref)));
  if (issue !== undefined) {
    return data.state === 'open'
      ? issue
      : declineCommand(
          github,
          trigger,
          'The pull request is closed.',
          `To go on, open #${issue} if need be, and ${data.merged ? 'say that there' : "add Ralph's label to it again"}.`,
        );
  }

  const reason = isFork
    ? "This pull request comes from a fork, and Ralph neither runs a fork's code nor pushes to it."
    : "This pull request is not on one of Ralph's branches, and Ralph does not push to other people's.";
  return declineCommand(github, trigger, reason, 'Open an issue for the change instead.');
}

/** The issue whose work began on this branch before `branch_prefix` was changed. */
async function issueUnderEarlierPrefix(github: GitHub, branch: string): Promise<number | undefined> {
  const prefix = prefixOf(branch);
  const issue = prefix === undefined ? undefined : issueOfBranch(branch, prefix);
  const found = issue === undefined ? undefined : await lookUpIssue(github, issue);
  if (!found || found.pull_request) return undefined;
  const noted = notedBranch(await new IssueReader(github, found.number).look(branch), found.number);
  return noted !== undefined && prefixOf(noted) === prefix ? found.number : undefined;
}

/** An event that gave no command is turned away in silence. */
async function declineCommand(github: GitHub, trigger: Trigger, reason: string, advice: string): Promise<string> {
  if (!('command' in trigger) || trigger.command === undefined) return reason;
  const number = trigger.kind === 'pull' ? trigger.pull : trigger.issue;
  return decline(github, number, replyMarker([replyKeyOf(trigger.command)]), `${reason} ${advice}`);
}

async function decline(github: GitHub, number: number, marker: string, reason: string): Promise<string> {
  // On a fork's pull request the token may only read. The reason is in the log as well.
  await explainOnce(github, number, marker, reason).catch(ignoreStatus(403));
  return reason;
}
