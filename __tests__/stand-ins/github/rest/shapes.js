const LONG_AGO = '2020-01-01T00:00:00Z';
const FORK_OWNER = 'stranger';

const words = (text) => text.trim().split(/\s+/);
const each = (names, value) => Object.fromEntries(names.map((name) => [name, value]));
const linksUnder = (url, names) => Object.fromEntries(names.map((name) => [`${name}_url`, `${url}/${name}`]));

const USER_LINKS = words(
  'avatar events followers following gists organizations received_events repos starred subscriptions',
);
const REPOSITORY_LINKS = words(`
  archive assignees blobs branches collaborators comments commits compare contents contributors deployments downloads
  events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels languages merges
  milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees`);
const REPOSITORY_COUNTS = words(`
  forks forks_count network_count open_issues open_issues_count size stargazers_count subscribers_count watchers
  watchers_count`);
const REPOSITORY_FLAGS = words('archived disabled has_discussions has_downloads has_pages has_projects has_wiki');
const PULL_LINKS = words('comments commits html issue review_comment review_comments self statuses');

/** The id by which GraphQL knows a record. */
export const nodeId = ({ id }) => `NODE_${id}`;

/** Records as REST responses and webhook payloads show them. */
export function createShapes({
  settings,
  accounts,
  repository: git,
  pulls,
  runs,
  urls,
  fullName,
  repositoryId,
  forkId,
}) {
  const api = `${urls.apiUrl}/repos/${fullName}`;
  const ids = (record) => ({ id: record.id, node_id: nodeId(record) });

  function user(login) {
    const account = login === settings.owner ? { id: 99, type: 'Organization' } : accounts.get(login);
    const url = `${urls.apiUrl}/users/${encodeURIComponent(login)}`;
    const html_url = `${urls.serverUrl}/${encodeURIComponent(login)}`;
    const links = { url, html_url, ...linksUnder(url, USER_LINKS) };
    return { ...ids(account), login, type: account.type, site_admin: false, gravatar_id: '', ...links };
  }

  const profile = (login) => ({
    ...user(login),
    ...each(['bio', 'blog', 'company', 'email', 'hireable', 'location', 'name'], null),
    ...each(['followers', 'following', 'public_gists', 'public_repos'], 0),
    ...each(['created_at', 'updated_at'], LONG_AGO),
  });

  function repository({ fork = false } = {}) {
    const owner = fork ? FORK_OWNER : settings.owner;
    const full_name = `${owner}/${settings.repo}`;
    const url = `${urls.apiUrl}/repos/${full_name}`;
    const html_url = `${urls.serverUrl}/${full_name}`;
    return {
      ...ids({ id: fork ? forkId : repositoryId }),
      name: settings.repo,
      full_name,
      owner: user(owner),
      fork,
      default_branch: settings.defaultBranch,
      has_issues: true,
      url,
      html_url,
      ...each(['clone_url', 'git_url', 'ssh_url', 'svn_url'], `${html_url}.git`),
      ...each(['description', 'homepage', 'language', 'license', 'mirror_url'], null),
      ...each(['created_at', 'pushed_at', 'updated_at'], LONG_AGO),
      ...each(REPOSITORY_COUNTS, 0),
      ...each(REPOSITORY_FLAGS, false),
      private: settings.isPrivate,
      ...linksUnder(url, REPOSITORY_LINKS),
    };
  }

  const label = (name) => ({
    ...ids({ id: 1 }),
    name,
    url: `${api}/labels/${encodeURIComponent(name)}`,
    color: 'ededed',
    description: '',
    default: false,
    archived_at: null,
    archived_by: null,
  });

  const writing = (written) => ({
    ...ids(written),
    html_url: written.url,
    body: written.body,
    user: user(written.author),
    author_association: accounts.get(written.author).association,
    created_at: written.createdAt,
    updated_at: written.updatedAt,
  });

  const topic = (record) => ({
    ...writing(record),
    number: record.number,
    title: record.title,
    body: record.body || null,
    state: record.state === 'open' ? 'open' : 'closed',
    closed_at: record.closedAt,
    labels: record.labels.map(label),
    locked: record.isLocked ?? false,
    assignee: null,
    assignees: [],
    milestone: null,
  });

  function issue(record) {
    const url = `${api}/issues/${record.number}`;
    const pullLinks = { url: `${api}/pulls/${record.number}`, html_url: record.url, diff_url: null, patch_url: null };
    return {
      ...topic(record),
      url,
      repository_url: api,
      ...linksUnder(url, ['comments', 'events', 'labels']),
      comments: record.comments.length,
      pull_request: record.isPull ? { ...pullLinks, merged_at: record.mergedAt } : undefined,
    };
  }

  const headLabel = ({ fork, head }) => `${fork ? FORK_OWNER : settings.owner}:${head}`;

  function side(label, ref, sha, fork) {
    const repo = repository({ fork });
    return { label, ref, sha, repo, user: repo.owner };
  }

  function listedCommit({ sha, message }) {
    const url = `${api}/commits/${sha}`;
    const nobody = { author: null, committer: null };
    const commit = { url, message, ...nobody, comment_count: 0, tree: { sha, url } };
    return { url, sha, node_id: sha, html_url: url, comments_url: `${url}/comments`, commit, ...nobody, parents: [] };
  }

  function listedPull(record) {
    const url = `${api}/pulls/${record.number}`;
    return {
      ...topic(record),
      url,
      ...linksUnder(url, [
        'comments',
        'commits',
        'diff',
        'issue',
        'patch',
        'review_comment',
        'review_comments',
        'statuses',
      ]),
      _links: each(PULL_LINKS, { href: url }),
      draft: record.draft,
      head: side(headLabel(record), record.head, record.headSha, record.fork),
      base: side(`${settings.owner}:${record.base}`, record.base, git.branchHead(record.base), false),
      merged_at: record.mergedAt,
      merge_commit_sha: record.mergeSha,
      auto_merge: null,
    };
  }

  const pull = (record) => ({
    ...listedPull(record),
    merged: record.state === 'merged',
    merged_by: record.mergedBy && user(record.mergedBy),
    // GitHub works these out in the background, so a client must expect not to be told.
    mergeable: null,
    mergeable_state: 'unknown',
    maintainer_can_modify: false,
    comments: record.comments.length,
    review_comments: record.threads.flatMap((thread) => thread.comments).length,
    ...each(['additions', 'changed_files', 'commits', 'deletions'], 1),
  });

  function pullOfRun(record) {
    const repo = { id: repositoryId, name: settings.repo, url: api };
    const { id, number, url, head, base } = listedPull(record);
    return {
      id,
      number,
      url,
      head: { ref: head.ref, sha: head.sha, repo },
      base: { ref: base.ref, sha: base.sha, repo },
    };
  }

  function run(record) {
    const url = `${api}/actions/runs/${record.id}`;
    const isOnBranch = ({ state, fork, head }) => state === 'open' && !fork && !record.fork && head === record.branch;
    return {
      ...ids(record),
      name: record.name,
      display_title: record.name,
      path: record.path,
      workflow_id: record.workflowId,
      run_number: record.number,
      run_attempt: record.attempt,
      event: record.event,
      status: record.status,
      conclusion: record.conclusion,
      actor: user(record.actor),
      triggering_actor: user(record.triggeringActor),
      head_branch: record.branch,
      head_sha: record.sha,
      head_commit: null,
      repository: repository(),
      head_repository: repository(record),
      pull_requests: pulls.all().filter(isOnBranch).map(pullOfRun),
      created_at: record.createdAt,
      run_started_at: record.startedAt,
      updated_at: record.jobs.at(-1)?.completedAt ?? record.startedAt,
      url,
      html_url: `${urls.repositoryUrl}/actions/runs/${record.id}`,
      ...linksUnder(url, ['artifacts', 'cancel', 'check_suite', 'jobs', 'logs', 'rerun', 'workflow']),
    };
  }

  const outcome = ({ name, conclusion, startedAt, completedAt }) => ({
    name,
    status: 'completed',
    conclusion,
    started_at: startedAt,
    completed_at: completedAt,
  });

  const job = (parent, record) => ({
    ...ids(record),
    ...outcome(record),
    created_at: record.startedAt,
    steps: record.steps.map((step) => ({ number: step.number, ...outcome(step) })),
    run_id: parent.id,
    workflow_name: parent.name,
    head_branch: parent.branch,
    head_sha: parent.sha,
    labels: ['ubuntu-latest'],
    ...each(['runner_id', 'runner_name', 'runner_group_id', 'runner_group_name'], null),
    url: `${api}/actions/jobs/${record.id}`,
    html_url: `${urls.repositoryUrl}/actions/runs/${parent.id}/job/${record.id}`,
    run_url: `${api}/actions/runs/${parent.id}`,
    check_run_url: `${api}/check-runs/${record.id}`,
  });

  function artifact(record) {
    const { id, fork, branch, sha } = runs.get(record.runId);
    const url = `${api}/actions/artifacts/${record.id}`;
    return {
      ...ids(record),
      name: record.name,
      size_in_bytes: record.size,
      digest: record.digest,
      expired: false,
      created_at: record.createdAt,
      updated_at: record.createdAt,
      expires_at: record.expiresAt,
      url,
      archive_download_url: `${url}/zip`,
      workflow_run: {
        id,
        repository_id: repositoryId,
        head_repository_id: fork ? forkId : repositoryId,
        head_branch: branch,
        head_sha: sha,
      },
    };
  }

  const comment = (parent, record) => ({
    ...writing(record),
    url: `${api}/issues/comments/${record.id}`,
    issue_url: `${api}/issues/${parent.number}`,
  });

  const reaction = (record) => ({
    ...ids(record),
    content: record.content,
    user: user(record.author),
    created_at: record.createdAt,
  });

  const review = (record) => ({
    ...writing(record),
    body: record.body || null,
    state: record.state.toLowerCase(),
    commit_id: record.sha,
    submitted_at: record.createdAt,
  });

  const reviewComment = (parent, thread, record) => ({
    ...writing(record),
    pull_request_review_id: thread.reviewId,
    in_reply_to_id: thread.comments[0].id,
    path: thread.path,
    diff_hunk: thread.diffHunk,
    commit_id: parent.headSha,
    original_commit_id: thread.sha,
    url: `${api}/pulls/comments/${record.id}`,
    pull_request_url: `${api}/pulls/${parent.number}`,
    _links: each(['html', 'pull_request', 'self'], { href: record.url }),
  });

  return {
    ...{ user, profile, repository },
    ...{ issue, label, comment, reaction },
    ...{ pull, listedPull, listedCommit, headLabel, review, reviewComment },
    ...{ run, job, artifact },
  };
}
