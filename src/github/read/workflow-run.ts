/** Where a workflow run comes from. */
import type { GitHub } from '../client.js';
import { ignoreStatus } from '../requests/status.js';

/** The path of the run's workflow and the event that started it. Undefined if the run has been deleted. */
export async function originOfRun(
  { api, repo }: GitHub,
  id: number,
): Promise<{ path: string; event: string } | undefined> {
  const run = await api.actions.getWorkflowRun({ ...repo, run_id: id }).catch(ignoreStatus(404));
  return run && { path: run.data.path.replace(/@.*/, ''), event: run.data.event };
}
