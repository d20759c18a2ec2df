/** Sets up the publisher of the status comment and the pull request. */
import type { Config } from '../../config/config.js';
import { IssuePublisher, type PublisherOptions } from '../../github/publish/publisher.js';
import type { State } from '../../loop/state.js';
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

/** A job that failed before the loop did no work, so the ledger goes on naming the earlier job and its artifact. */
export async function publishSetupFailure(
  action: ActionContext,
  issue: IssueContext,
  state: State,
  { config, claim, found }: Pick<PublisherOptions, 'config' | 'claim' | 'found'>,
): Promise<void> {
  const ledger = found?.ledger;
  const publisher = createPublisher(action, issue, {
    config,
    claim: { job: ledger?.holder ?? claim.job, found: claim.found },
    facts: () => ({ runUrl: action.run.url, artifact: ledger?.artifact }),
    told: ledger?.told,
    found,
  });
  publisher.status.release();
  // The job's log and summary show the failure even if the comment cannot be written.
  const publish = () => publisher.publish(state).catch(() => undefined);
  if (!state.run.answersOnly) await publish();
  if (publisher.status.gaveWay) return;
  await publisher.tellPeople(state).catch(() => undefined);
  if (!state.run.answersOnly) await publish();
}
