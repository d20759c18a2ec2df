/**
 * Plays GitHub Actions for several issues: each dispatch starts a real job, jobs on different issues run side by side,
 * and those on one issue take turns, as in a concurrency group.
 *
 *   const actions = scheduler(github, { 1: [planner.proposes(['a'])], 2: [worker.writes('a.js'), reviewer.ships()] });
 *   await actions.settle(issue.commented('/ralph plan'));
 *
 * An issue's script goes on from one of its jobs to the next. `onStart(job, issue)` sees each job while it runs, and
 * `isLost(dispatch)` says which dispatches never get one. `envFor(issue)` gives a job's variables. Other options
 * are those of runner.js.
 */
import { actionOn } from './scripted-job.js';
import { scriptedAgent } from './script.js';

export function scheduler(github, scripts, { onStart, isLost, envFor, inputs, ...options } = {}) {
  const { startAction } = actionOn(github);
  const agents = new Map();
  const queues = new Map();
  const jobs = [];
  let taken = github.dispatches.length;
  let running = 0;

  function agentOf(issue) {
    if (!agents.has(issue)) agents.set(issue, scriptedAgent(github.scratch.folder('agent'), scripts[issue] ?? []));
    return agents.get(issue);
  }

  async function run(event, issue, more) {
    const { command, folder } = agentOf(issue);
    const all = { agent_command: command, sandbox_writable: folder, ...inputs, ...more?.inputs };
    const started = { issue, alongside: running++, event };
    const job = await startAction(event, [], { ...options, env: envFor?.(issue), ...more, inputs: all });
    await onStart?.(job, issue);
    jobs.push({ ...started, ...(await job.done) });
    running -= 1;
    takeDispatches();
  }

  function enqueue(event, more) {
    const issue = Number(event.payload.issue?.number ?? event.payload.inputs?.issue_number ?? 0);
    const earlier = queues.get(issue) ?? Promise.resolve();
    queues.set(
      issue,
      earlier.then(() => run(event, issue, more)),
    );
  }

  function takeDispatches() {
    for (const dispatch of github.dispatches.slice(taken)) {
      taken += 1;
      if (!isLost?.(dispatch)) enqueue(dispatch.event);
      else Object.assign(github.world.runs.get(dispatch.event.runId), { status: 'completed', conclusion: 'cancelled' });
    }
  }

  return {
    /** Every job that has ended, in that order. */
    jobs,
    callsOn: (issue) => agentOf(issue).calls(),
    rolesOn: (issue) =>
      agentOf(issue)
        .calls()
        .map(({ role }) => role),
    lastOn: (issue) => jobs.findLast((job) => job.issue === issue),

    /** Runs a job for the event, and then every job that follows from it. */
    async settle(event, more) {
      enqueue(event, more);
      for (let awaited = []; [...queues.values()].some((queue) => !awaited.includes(queue));) {
        awaited = [...queues.values()];
        await Promise.all(awaited);
      }
    },
  };
}
