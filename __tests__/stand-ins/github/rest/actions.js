import { basename } from 'node:path/posix';
import { demand } from '../model/accounts.js';
import { sha256 } from '../model/artifacts.js';
import { found, Refusal } from '../refusal.js';
import { dispatchEvent } from '../story/events.js';
import { paged } from './paging.js';

const redirectTo = ({ url }) => ({ status: 302, headers: { location: url } });

/** The API promises no order, so this one is repeatable but of no use. */
const scrambled = (items) => items.toSorted((a, b) => sha256(`${a.id}`).localeCompare(sha256(`${b.id}`)));

/** `branch` matches a fork's branch of the same name too. */
function listRuns(request, runs, shapes) {
  demand(request.token, 'read', 'actions');
  const { head_sha: sha, branch, event, actor, status } = request.query;
  const wanted = Object.entries({ sha, branch, event, actor }).filter(([, value]) => value);
  const matching = runs
    .filter((run) => wanted.every(([field, value]) => run[field] === value))
    .filter((run) => !status || status === run.status || status === run.conclusion);
  return paged(request, matching.reverse(), shapes.run, 'workflow_runs');
}

export const actionsRoutes = {
  'actions/list-artifacts-for-repo'(request, { artifacts }, shapes) {
    demand(request.token, 'read', 'actions');
    const matching = artifacts.all().filter(({ name }) => name === (request.query.name ?? name));
    return paged(request, scrambled(matching), shapes.artifact, 'artifacts');
  },

  'actions/download-artifact'({ token, params }, { artifacts }) {
    demand(token, 'read', 'actions');
    found(params.archive_format === 'zip');
    return redirectTo(artifacts.signBlob('artifacts', artifacts.get(params.artifact_id).zip));
  },

  'actions/delete-artifact'({ token, params }, { artifacts }) {
    demand(token, 'write', 'actions');
    const doomed = artifacts.get(params.artifact_id);
    artifacts.remove((artifact) => artifact === doomed);
    return { status: 204 };
  },

  'actions/get-workflow-run'({ token, params }, { runs }, shapes) {
    demand(token, 'read', 'actions');
    return { json: shapes.run(runs.get(params.run_id)) };
  },

  'actions/list-workflow-runs-for-repo': (request, { runs }, shapes) => listRuns(request, runs.all, shapes),

  'actions/list-workflow-runs'(request, { runs }, shapes) {
    const isOfWorkflow = (run) => [String(run.workflowId), basename(run.path)].includes(request.params.workflow_id);
    return listRuns(request, runs.all.filter(isOfWorkflow), shapes);
  },

  'actions/list-jobs-for-workflow-run'(request, { runs }, shapes) {
    demand(request.token, 'read', 'actions');
    const run = runs.get(request.params.run_id);
    return paged(request, run.jobs, (job) => shapes.job(run, job), 'jobs');
  },

  'actions/download-job-logs-for-workflow-run'({ token, params }, { runs, artifacts }) {
    demand(token, 'read', 'actions');
    return redirectTo(artifacts.signBlob('logs', runs.getJob(params.job_id).log));
  },

  'actions/create-workflow-dispatch'({ token, params, body }, world, shapes) {
    const { settings, repository, runs } = world;
    const { workflow_id: workflow } = params;
    const { ref, inputs = {} } = body;
    demand(token, 'write', 'actions');
    const path = settings.workflowPath;
    found([path, basename(path), String(runs.workflowId(path))].includes(workflow));

    const branch = ref.replace('refs/heads/', '');
    if (!repository.branchHead(branch)) throw new Refusal(422, `No ref found for: ${ref}`);
    const unexpected = Object.keys(inputs).filter((name) => !settings.dispatchInputs.includes(name));
    if (unexpected.length > 0) throw new Refusal(422, `Unexpected inputs provided: ${JSON.stringify(unexpected)}`);

    const event = dispatchEvent(world, { inputs, branch, by: token.login });
    runs.dispatches.push({ workflow, ref, inputs, event });
    if (!body.return_run_details) return { status: 204 };
    const { id, url, html_url } = shapes.run(runs.get(event.runId));
    return { json: { workflow_run_id: id, run_url: url, html_url } };
  },
};
