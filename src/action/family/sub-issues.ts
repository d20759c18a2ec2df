/** An issue's sub-issues for the loop, with GitHub Actions as their scheduler. */
import { digestOfStandings, statusesOf } from '../../agenda/family/member-status.js';
import { withChildrenSeen, digestOfChildren } from '../../agenda/family/members.js';
import type { Family } from '../../agenda/family/schema.js';
import { messageOf, UserError } from '../../errors.js';
import { ChildrenReader } from '../../github/family/children.js';
import { ChildrenWriter } from '../../github/family/writer.js';
import { Halt } from '../../loop/halt.js';
import type { SubIssues } from '../../loop/ports/sub-issues.js';
import type { Ledger } from '../../loop/spend/ledger.js';
import type { State, Watermarks } from '../../loop/state.js';
import type { ActionContext } from '../action-context.js';
import { DISPATCH_NEEDS, dispatchRun, reasonDispatchFails } from '../dispatch.js';
import type { IssueContext } from '../issue-context.js';

export function subIssuesOf(action: ActionContext, issue: Pick<IssueContext, 'number' | 'defaultBranch'>): SubIssues {
  const { github, sanitiser, settings, workflow } = action;
  const reader = new ChildrenReader(github, issue.number, settings, action.people);
  const writer = new ChildrenWriter({ github, parent: issue.number, triggerLabel: settings.trigger_label, sanitiser });
  return {
    list: (family) => reader.list(family),
    create: (plan) => writer.create(plan),

    async obstacle() {
      if (!(await writer.isSupported())) {
        return 'This server has no sub-issues, or no "blocked by" links between issues.';
      }
      const reason = await reasonDispatchFails(action, issue);
      return reason && `It could not start their runs. ${DISPATCH_NEEDS} ${reason}`;
    },

    async label(children) {
      for (const child of children) await writer.label(child);
    },

    async start(number) {
      const child = { number, defaultBranch: issue.defaultBranch };
      const run = await writer
        .paced(() => dispatchRun(action, child, workflow?.path ?? '', { withRunId: true }))
        .catch((error: unknown) => {
          if (error instanceof Halt) throw error;
          throw new UserError(`Could not start a run for #${number}. ${DISPATCH_NEEDS} ${messageOf(error)}`);
        });
      if (run) reader.noteStarted(run);
      return run;
    },
  };
}

/** Whether the sub-issues have changed since the parent's last run ended, or that run was cut short. */
export async function haveChildrenMoved(
  subIssues: SubIssues,
  { family, watermarks, ending }: Ledger,
): Promise<boolean> {
  if (!family) return false;
  if (ending?.children === undefined) return [undefined, 'ERROR', 'PAUSED'].includes(ending?.status);
  return (await readDigestOfChildren(subIssues, family, watermarks)) !== ending.children;
}

/**
 * Dispatches another run of the parent if its sub-issues changed while this one ended. Without a concurrency group, the
 * job that a child dispatched meanwhile has given way to this one.
 */
export async function dispatchIfChildrenMoved(action: ActionContext, issue: IssueContext, state: State): Promise<void> {
  const seen = state.run.outcome?.isQuiet ? digestOfChildren(state) : undefined;
  if (!seen || !state.family || !action.workflow) return;
  const live = await readDigestOfChildren(issue.subIssues, state.family, state.watermarks);
  if (live !== seen) await dispatchRun(action, issue, action.workflow.path);
}

/** Each child that ends dispatches its parent, and one run of the parent may have dealt with several. */
export async function isStillWaiting(subIssues: SubIssues, ledger: Ledger | undefined): Promise<boolean> {
  const { status, outOfTime, resetsAt = Infinity } = ledger?.ending ?? {};
  const waits = ledger?.family !== undefined && status === 'PAUSED' && !outOfTime && resetsAt > Date.now();
  return waits && !(await haveChildrenMoved(subIssues, ledger));
}

async function readDigestOfChildren(
  subIssues: SubIssues,
  known: Family,
  { workAskedAt = 0 }: Watermarks,
): Promise<string> {
  const children = await subIssues.list(known);
  const now = Date.now();
  const family = withChildrenSeen(known, children, now);
  return digestOfStandings(statusesOf({ family, children, now, askedAt: workAskedAt }));
}
