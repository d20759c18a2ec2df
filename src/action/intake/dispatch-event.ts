/** Reads the `workflow_dispatch` event that started this job. */
import { resolveSettings } from '../../config/resolve.js';
import { wholeNumber } from '../../config/values.js';
import { UserError } from '../../errors.js';
import { hasStatus } from '../../github/requests/status.js';
import type { ActionContext } from '../action-context.js';
import type { Payload } from './trigger.js';

export function dispatchedLimitOf({ inputs }: Payload): number | undefined {
  return resolveSettings({ values: { max_iterations: inputs?.max_iterations } }).max_iterations;
}

/** How many runs in a row Ralph has started itself, this one included. */
export function continuationOf({ inputs }: Payload): number {
  if (!inputs?.continuation) return 0;
  const { data } = wholeNumber(0, 1000).safeParse(inputs.continuation);
  if (data === undefined) throw new UserError('continuation is a count that Ralph sets itself. Leave it empty.');
  return data;
}

/** When the run was dispatched. The job may have waited in a queue, and text written meanwhile is not approved. */
export async function dispatchTime({ github, run, startedAt }: ActionContext): Promise<number> {
  try {
    const { data } = await github.api.actions.getWorkflowRun({ ...github.repo, run_id: Number(run.id) });
    return Date.parse(data.created_at);
  } catch (error) {
    if (hasStatus(error, 403, 404)) return startedAt;
    throw error;
  }
}
