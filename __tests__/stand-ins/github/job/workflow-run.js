import { randomUUID } from 'node:crypto';

/** Starts the workflow run for an event, and says which commit its job checks out. */
export function beginRun(world, event, { rerunOf, ...rerunOptions }) {
  const { settings, repository, pulls, runs } = world;
  const pull = event.payload.pull_request && pulls.get(event.payload.pull_request.number);
  const ref = event.payload.ref ?? `refs/heads/${settings.defaultBranch}`;
  const origin = pull
    ? { branch: pull.head, sha: pull.headSha, fork: pull.fork }
    : { branch: ref.replace('refs/heads/', '') };

  const queued = runs.all.find(({ id, status }) => id === event.runId && status === 'queued');
  const run = rerunOf
    ? rerun(world, runs.get(rerunOf.runId ?? rerunOf), rerunOptions)
    : (queued ?? runs.create({ event: event.name, actor: event.actor, ...origin }));
  Object.assign(run, { status: 'in_progress', conclusion: null });

  const merges = pull && event.name !== 'pull_request_target';
  return { run, pull, ...(merges ? pulls.testMerge(pull) : { ref, sha: pull ? repository.head(ref) : run.sha }) };
}

/** Reports differ on what becomes of the earlier attempt's artifacts, so all three outcomes are on offer. */
function rerun({ clock, artifacts }, run, { rerunBy = run.actor, earlierArtifacts = 'gone' }) {
  if (earlierArtifacts === 'gone') artifacts.remove(({ runId }) => runId === run.id);
  if (earlierArtifacts !== 'conflicting') run.backendId = randomUUID();
  return Object.assign(run, { attempt: run.attempt + 1, triggeringActor: rerunBy, startedAt: clock.tick() });
}

/** The variables by which a job knows where it is and why it runs. */
export function contextVariables({ settings, accounts, urls, fullName, repositoryId }, { run, pull, ref, sha }) {
  return {
    CI: 'true',
    GITHUB_ACTIONS: 'true',
    GITHUB_ACTION: 'ralph',
    GITHUB_JOB: 'ralph',
    GITHUB_SERVER_URL: urls.serverUrl,
    GITHUB_API_URL: urls.apiUrl,
    GITHUB_GRAPHQL_URL: urls.graphqlUrl,
    GITHUB_REPOSITORY: fullName,
    GITHUB_REPOSITORY_ID: String(repositoryId),
    GITHUB_REPOSITORY_OWNER: settings.owner,
    GITHUB_EVENT_NAME: run.event,
    GITHUB_ACTOR: run.actor,
    GITHUB_ACTOR_ID: String(accounts.get(run.actor).id),
    GITHUB_TRIGGERING_ACTOR: run.triggeringActor,
    GITHUB_REF: ref,
    GITHUB_REF_NAME: ref.replace(/^refs\/\w+\//, ''),
    GITHUB_REF_TYPE: 'branch',
    GITHUB_SHA: sha,
    GITHUB_HEAD_REF: run.event === 'pull_request' ? pull.head : '',
    GITHUB_BASE_REF: run.event === 'pull_request' ? pull.base : '',
    GITHUB_WORKFLOW: run.name,
    GITHUB_WORKFLOW_REF: `${fullName}/${run.path}@${ref}`,
    GITHUB_WORKFLOW_SHA: sha,
    GITHUB_RUN_ID: String(run.id),
    GITHUB_RUN_NUMBER: String(run.number),
    GITHUB_RUN_ATTEMPT: String(run.attempt),
    GITHUB_RETENTION_DAYS: '90',
    ACTIONS_RESULTS_URL: `${urls.origin}/`,
  };
}
