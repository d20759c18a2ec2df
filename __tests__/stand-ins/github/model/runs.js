import { randomUUID } from 'node:crypto';
import { found } from '../refusal.js';

/** Workflow runs and their jobs. */
export function createRuns({ settings, clock, nextId, repository }) {
  const all = [];
  const workflowIds = new Map();

  function workflowId(path) {
    if (!workflowIds.has(path)) workflowIds.set(path, nextId());
    return workflowIds.get(path);
  }

  /** Each step takes a second, and its lines in the log are stamped within that second. */
  function finishStep({ name, conclusion = 'success', log = '' }, index) {
    const startedAt = clock.now();
    const lines = [`##[group]Run ${name}`, '##[endgroup]', ...log.split('\n')];
    if (conclusion === 'failure') lines.push('##[error]Process completed with exit code 1.');
    const stamped = lines.map((line) => `${startedAt.replace('Z', '.5000000Z')} ${line}\n`).join('');
    return { name, number: index + 1, conclusion, startedAt, completedAt: clock.tick(), log: stamped };
  }

  return {
    all,
    workflowId,
    dispatches: [],
    get: (id) => found(all.find((run) => run.id === Number(id))),
    getJob: (id) => found(all.flatMap((run) => run.jobs).find((job) => job.id === Number(id))),

    create({ path = settings.workflowPath, branch = settings.defaultBranch, ...details }) {
      const createdAt = clock.tick();
      all.push({
        id: nextId(),
        number: all.length + 1,
        attempt: 1,
        backendId: randomUUID(),
        name: 'Ralph',
        path,
        workflowId: workflowId(path),
        branch,
        sha: details.sha ?? repository.branchHead(branch),
        fork: false,
        triggeringActor: details.actor,
        status: 'queued',
        conclusion: null,
        createdAt,
        startedAt: createdAt,
        jobs: [],
        ...details,
      });
      return all.at(-1);
    },

    addJob(run, { name, steps, conclusion }) {
      const startedAt = clock.now();
      const finished = steps.map(finishStep);
      run.jobs.push({
        id: nextId(),
        name,
        conclusion: conclusion ?? finished.find((step) => step.conclusion === 'failure')?.conclusion ?? 'success',
        startedAt,
        completedAt: clock.now(),
        steps: finished,
        log: `\uFEFF${finished.map((step) => step.log).join('')}`,
      });
    },
  };
}
