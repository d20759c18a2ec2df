import { zipFiles } from '../model/zip.js';
import { createShapes } from '../rest/shapes.js';
import { createEvent, dispatchEvent } from './events.js';
import { withVerbs } from './verbs.js';

/** What people do on GitHub, and what a test may look at. The vocabulary is listed in ../index.js. */
export function createStory(world) {
  const { settings, clock, accounts, repository, issues, pulls, runs, artifacts } = world;

  function commit({ branch = settings.defaultBranch, message = 'Change some files', by = 'maintainer', ...change }) {
    clock.tick();
    const sha = repository.commit({ branch, message, by, ...change });
    pulls.follow(branch, by);
    return sha;
  }

  function commitToBranchOrFork({ branch, fork, ...change }) {
    if (fork) return repository.commit({ ...change, message: 'Contribute', ref: `refs/forks/${branch}` });
    if (!repository.branchHead(branch)) commit({ ...change, branch });
    return undefined;
  }

  return {
    commit,
    token: accounts.issueToken,
    attach: world.attachments.add,
    setRole: accounts.setRole,
    fileAt: repository.fileAt,
    filesAt: repository.filesAt,
    head: (ref = settings.defaultBranch) => repository.head(ref),
    log: (ref = settings.defaultBranch) => repository.log(ref),
    pushes: world.pushes,
    statuses: world.statuses,
    notifications: world.notifications,
    isSigned: world.rulesets.isSigned,
    lfsObjects: world.lfsObjects,
    runs: runs.all,
    dispatches: runs.dispatches,

    get branches() {
      return repository.branches();
    },
    get pullRequests() {
      return pulls.all().map((pull) => withVerbs(world, pull));
    },
    get artifacts() {
      return [...artifacts.all()];
    },

    /** With `repository`, it is one of another repository as far as its links show. */
    openIssue({
      title = 'Make a change',
      body = '',
      labels = [],
      by = 'maintainer',
      parent,
      blockedBy = [],
      repository,
    } = {}) {
      clock.tick();
      const issue = withVerbs(world, issues.open({ title, body, by }));
      for (const label of labels) issue.labelled({ label });
      if (parent) issues.addSubIssue(parent, issue);
      for (const blocker of blockedBy) issues.addBlocker(issue, blocker);
      return Object.assign(issue, repository && { repository });
    },

    issue: (number) => withVerbs(world, issues.get(number)),

    /** A branch that does not exist yet is made from `files`. */
    openPullRequest({
      branch = 'contribution',
      base = settings.defaultBranch,
      files = { 'contribution.txt': 'A contribution\n' },
      title = 'Contribute a change',
      body = '',
      draft = false,
      fork = false,
      by = fork ? 'stranger' : 'maintainer',
    } = {}) {
      clock.tick();
      const forkSha = commitToBranchOrFork({ branch, fork, from: base, files, by });
      return withVerbs(world, pulls.open({ head: branch, base, title, body, draft, by, forkSha }));
    },

    deleteBranch(branch, { by = 'maintainer' } = {}) {
      clock.tick();
      repository.git(['update-ref', '-d', `refs/heads/${branch}`]);
      pulls.follow(branch, by);
    },

    deleteLabel(name, { asError = false } = {}) {
      world.deletedLabels.set(name, asError);
      for (const issue of issues.all) issue.labels = issue.labels.filter((label) => label !== name);
    },

    /** Marking a pull request ready with a job's token starts no workflow, so this stays its last run. */
    ciSkipsDraft({ head }) {
      return this.ciFinished({ branch: head, conclusion: 'skipped' });
    },

    ciNeverApproved({ head }) {
      return this.ciFinished({ branch: head, conclusion: 'failure', jobs: [] });
    },

    /** The payload has nothing but the schedule. */
    scheduled: () => ({ name: 'schedule', actor: 'maintainer', payload: { schedule: '17 * * * *' } }),

    pushed({ branch = settings.defaultBranch, by = 'maintainer', ...change }) {
      return createEvent(world, 'push', by, { ref: `refs/heads/${branch}`, after: commit({ branch, by, ...change }) });
    },

    dispatched: (inputs = {}, { by = 'maintainer', branch = settings.defaultBranch } = {}) =>
      dispatchEvent(world, { inputs, branch, by }),

    /** `jobs` are `{ name, steps: [{ name, conclusion, log }] }`; `log` alone stands for one job that prints it. */
    ciFinished({
      sha,
      branch = repository.branches().find((name) => repository.branchHead(name) === sha) ?? settings.defaultBranch,
      status = 'completed',
      conclusion = status === 'completed' ? 'failure' : null,
      log = '',
      jobs = [{ name: 'test', conclusion, log }],
      name = 'CI',
      path = `.github/workflows/${name.toLowerCase()}.yml`,
      event = branch === settings.defaultBranch ? 'push' : 'pull_request',
      fork = false,
      by = 'maintainer',
    } = {}) {
      // The API shows a run that waits for approval as completed, with no jobs.
      const awaitsApproval = [status, conclusion].includes('action_required');
      const outcome = awaitsApproval ? { status: 'completed', conclusion: 'action_required' } : { status, conclusion };
      const head = { branch, sha: sha ?? repository.branchHead(branch), fork };
      const run = runs.create({ name, path, event, actor: by, ...head, ...outcome });
      if (!awaitsApproval && status === 'completed') {
        jobs.forEach((job) => runs.addJob(run, withSteps(job, conclusion)));
      }

      return createEvent(world, 'workflow_run', by, {
        action: run.status === 'completed' ? 'completed' : 'requested',
        workflow: { id: run.workflowId, name, path },
        workflow_run: createShapes(world).run(run),
      });
    },

    /** An artifact of a finished run of its own. `path`, `branch` and `fork` describe that run. */
    addArtifact({ name, files, zip = zipFiles(files), event = 'issues', by = 'maintainer', ...origin }) {
      const sha = repository.branchHead(settings.defaultBranch);
      const run = runs.create({ event, actor: by, sha, status: 'completed', conclusion: 'success', ...origin });
      return artifacts.add({ name, zip, run });
    },

    deleteArtifacts: (isDoomed = () => true) => artifacts.remove(isDoomed),
  };
}

function withSteps({ log, ...job }, runConclusion) {
  const steps = [
    { name: 'Set up job', log: 'Current runner version: 2.336.0' },
    { name: 'npm test', conclusion: job.conclusion ?? runConclusion, log },
  ];
  return { steps, ...job };
}
