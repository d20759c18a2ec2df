/** Dispatches Ralph's own runs. */
import { z } from 'zod';
import type { Config } from '../config/config.js';
import { messageOf } from '../errors.js';
import { NO_RETRY } from '../github/requests/retries.js';
import { hasStatus } from '../github/requests/status.js';
import type { Continuation } from '../report/comments/status-comment.js';
import { inline } from '../text/markdown.js';
import type { ActionContext } from './action-context.js';
import { continuationOf } from './intake/dispatch-event.js';
import type { IssueContext } from './issue-context.js';

export const DISPATCH_NEEDS =
  'For that, the job needs `actions: write`, and the workflow the dispatch inputs `issue_number` and `continuation`.';

const NO_SUCH_INPUT = 'ralph_probe';
const RunDetails = z.object({ workflow_run_id: z.int() });

/** Starts the next run, and says in Markdown what came of that. */
export async function dispatchNextRun(
  action: ActionContext,
  issue: IssueContext,
  config: Config,
): Promise<Continuation | undefined> {
  const next = continuationOf(action.payload) + 1;
  const most = config.max_continuations;
  if (config.parent !== undefined) {
    return {
      isStarted: true,
      text: `There is no need to: #${config.parent} gives it another turn while it gets further.`,
    };
  }
  if (most === 0 || !action.workflow) return undefined;
  if (next > most) {
    return {
      isStarted: false,
      text: `Ralph has already continued by itself ${most} times in a row (\`max_continuations\`).`,
    };
  }

  try {
    await dispatchRun(action, issue, action.workflow.path, { continuation: next });
    return {
      isStarted: true,
      text: `There is no need to: Ralph has started the next run itself (${next} of at most ${most}).`,
    };
  } catch (error) {
    return {
      isStarted: false,
      text: `Ralph could not start the next run itself. ${DISPATCH_NEEDS} ${inline(messageOf(error))}`,
    };
  }
}

type Target = Pick<IssueContext, 'number' | 'defaultBranch'>;

/** A run with a `continuation` is Ralph's own, and approves nobody's text. */
export async function dispatchRun(
  action: ActionContext,
  issue: Target,
  path: string,
  { continuation = 1, withRunId = false } = {},
): Promise<string | undefined> {
  const request = dispatchOf(action, issue, path, continuation);
  // An older server refuses the field.
  const { data } = await action.github.api.actions.createWorkflowDispatch(
    withRunId ? { ...request, return_run_details: true } : request,
  );
  return RunDetails.safeParse(data).data?.workflow_run_id.toString();
}

/**
 * GitHub has no request that lists a token's permissions. So this sends a dispatch with an unknown input: if the
 * refusal names only that input, a real dispatch would work.
 */
export async function reasonDispatchFails(action: ActionContext, issue: Target): Promise<string | undefined> {
  if (!action.workflow) return 'The runner does not say which workflow this is.';
  const request = dispatchOf(action, issue, action.workflow.path, 1);
  try {
    await action.github.api.actions.createWorkflowDispatch({
      ...request,
      inputs: { ...request.inputs, [NO_SUCH_INPUT]: '1' },
    });
    return undefined;
  } catch (error) {
    if (!hasStatus(error, 403, 404, 422)) throw error;
    const said = messageOf(error);
    return said.includes(NO_SUCH_INPUT) && !/issue_number|continuation/.test(said) ? undefined : said;
  }
}

function dispatchOf({ github, workflow }: ActionContext, issue: Target, path: string, continuation: number) {
  return {
    ...github.repo,
    workflow_id: path.slice(path.lastIndexOf('/') + 1),
    ref: /^refs\/heads\/(.+)/.exec(workflow?.ref ?? '')?.[1] ?? issue.defaultBranch,
    inputs: { issue_number: String(issue.number), continuation: String(continuation) },
    // A retry could start a second run, and with it a second chain of continuations.
    ...NO_RETRY,
  };
}
