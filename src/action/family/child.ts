/** How a job differs when its issue is a sub-issue of one that has been split. */
import type { Config } from '../../config/config.js';
import { messageOf } from '../../errors.js';
import type { Membership } from '../../github/family/parent.js';
import type { ActionContext } from '../action-context.js';
import { dispatchRun } from '../dispatch.js';
import type { IssueContext } from '../issue-context.js';

/** Without a turn a child may spend nothing, and so runs only until it needs a model. */
export function configOfChild(config: Config, { parent, turn }: Membership): Config {
  const isOfWholeWork = config.agenda === 'sub-issues' || config.agenda === 'plan';
  return {
    ...config,
    parent,
    max_cost_usd: turn?.cap.costUsd ?? 0,
    max_total_tokens: turn?.cap.tokens,
    merge_strategy: 'pr',
    agenda: isOfWholeWork ? 'auto' : config.agenda,
    plan: undefined,
    plan_first: false,
  };
}

export async function wakeParent(action: ActionContext, { parent, defaultBranch }: IssueContext): Promise<void> {
  const number = parent.membership?.parent;
  if (number === undefined || !parent.isWanted || !action.workflow) return;
  await dispatchRun(action, { number, defaultBranch }, action.workflow.path).catch((error: unknown) => {
    action.log.warn(`Could not start a run for #${number}. Upkeep, or a comment there, goes on: ${messageOf(error)}`);
  });
}
