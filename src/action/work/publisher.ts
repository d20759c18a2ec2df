/** Sets up the publisher of the status comment and the pull request. */
import type { Config } from '../../config/config.js';
import { IssuePublisher, type PublisherOptions } from '../../github/publish/publisher.js';
import type { ActionContext } from '../action-context.js';
import type { IssueContext } from '../issue-context.js';

export function createPublisher(
  action: ActionContext,
  issue: IssueContext,
  { config, claim, facts, told, found }: Pick<PublisherOptions, 'config' | 'claim' | 'facts' | 'told' | 'found'>,
): IssuePublisher {
  return new IssuePublisher({
    reader: issue.reader,
    config,
    sanitiser: action.sanitiser,
    claim,
    facts,
    told,
    found,
    replies: issue.replies,
    target: targetBranchOf(issue, config),
    membership: issue.parent.membership,
  });
}

/** The branch that the pull request is for. */
export function targetBranchOf(issue: IssueContext, config: Config): string {
  return issue.parent.membership?.branch ?? finalBranchOf(issue, config);
}

/** The branch where the work ends up, which a child's reaches through its parent's. */
export function finalBranchOf({ baseBranch }: IssueContext, config: Config): string {
  return config.merge_strategy === 'squash-merge' ? (config.default_branch ?? baseBranch) : baseBranch;
}
