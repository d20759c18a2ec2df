/** An issue's sub-issues for the loop, with GitHub Actions as their scheduler. */
import { withChildrenSeen } from '../../agenda/family/members.js';
import { digestOfStandings, relativesOf } from '../../agenda/family/standing.js';
import { messageOf, UserError } from '../../errors.js';
import { ChildrenReader } from '../../github/family/children.js';
import { ChildrenWriter } from '../../github/family/writer.js';
import { Halt } from '../../loop/halt.js';
import type { SubIssues } from '../../loop/ports/sub-issues.js';
import type { Ledger } from '../../loop/spend/ledger.js';
import type { ActionContext } from '../action-context.js';
import { DISPATCH_NEEDS, dispatchRun, reasonDispatchFails } from '../dispatch.js';
import type { IssueContext } from '../issue-context.js';

export function subIssuesOf(action: ActionContext, issue: IssueContext): SubIssues {
  const { github, sanitiser, settings, workflow } = action;
  const reader = new ChildrenReader(github, issue.number, settings.trigger_label);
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

/** Whether the sub-issues stand otherwise than the parent's last run left them, or that run never got so far. */
export async function haveChildrenMoved(
  subIssues: SubIssues,
  { family: known, watermarks, ending }: Pick<Ledger, 'family' | 'watermarks'> & { ending?: { children?: string } },
): Promise<boolean> {
  if (!known) return false;
  if (ending?.children === undefined) return true;
  const [children, now] = [await subIssues.list(known), Date.now()];
  const family = withChildrenSeen(known, children, now);
  return (
    digestOfStandings(relativesOf({ family, children, now, askedAt: watermarks.workAskedAt ?? 0 })) !== ending.children
  );
}
