import { DELETED_USER, demand } from '../model/accounts.js';
import { scopeOf } from '../model/issues.js';
import { found } from '../refusal.js';
import { nodeId } from '../rest/shapes.js';
import { connection } from './connection.js';

const UNPROTECTED = {
  requiresSignatures: false,
  requiresLinearHistory: false,
  requiredApprovingReviewCount: null,
  requiresCodeOwnerReviews: false,
  requiresConversationResolution: false,
  requiredStatusCheckContexts: null,
};

const screamingCase = (name) => name.replace(/(?<=.)[A-Z]/g, '_$&').toUpperCase();

function ordered(records, { field = 'CREATED_AT', direction = 'ASC' } = {}) {
  const key = field === 'UPDATED_AT' ? 'updatedAt' : 'createdAt';
  const ascending = records.toSorted((a, b) => a[key].localeCompare(b[key]));
  return direction === 'ASC' ? ascending : ascending.reverse();
}

/** Records as GraphQL objects, seen by the holder of `token`. A field that takes arguments is a function. */
export function createNodes(world, token) {
  const { settings, accounts, repository: git, issues, pulls, urls, fullName, deletedLabels } = world;

  function actor(login) {
    if (!login || login === DELETED_USER) return null;
    const account = accounts.get(login);
    return { __typename: account.type, id: nodeId(account), databaseId: account.id, login: login.replace('[bot]', '') };
  }

  const label = (name) => ({ id: `LABEL_${name}`, name });
  const commit = (oid) => (oid ? { __typename: 'Commit', oid } : null);

  const writing = (__typename, record) => ({
    __typename,
    id: nodeId(record),
    databaseId: record.id,
    fullDatabaseId: String(record.id),
    url: record.url,
    body: record.body,
    bodyHTML: () => world.attachments.render(record.body),
    createdAt: record.createdAt,
    updatedAt: record.updatedAt,
    lastEditedAt: record.lastEditedAt,
    author: actor(record.author),
    editor: actor(record.editor),
    authorAssociation: accounts.get(record.author).association,
    viewerDidAuthor: record.author === token.login,
    isMinimized: record.isMinimized,
  });

  const timelineItem = (event) => ({
    ...event,
    __typename: event.type,
    id: nodeId(event),
    actor: actor(event.actor),
    label: () => found(!deletedLabels.get(event.label) && label(event.label), 'Could not resolve to a Label.'),
  });

  function timelineItems(record, { itemTypes, since = 0, ...page }) {
    const events = record.timeline
      .filter(({ type }) => !itemTypes || itemTypes.includes(screamingCase(type)))
      .filter(({ createdAt }) => new Date(createdAt) >= new Date(since ?? 0));
    return connection(events, timelineItem, page);
  }

  const comment = (written) => writing('IssueComment', written);

  function topic(__typename, record) {
    demand(token, 'read', scopeOf(record));
    return {
      ...writing(__typename, record),
      number: record.number,
      title: record.title,
      state: record.state.toUpperCase(),
      closed: record.state !== 'open',
      closedAt: record.closedAt,
      labels: (page) => connection(record.labels, label, page),
      comments: ({ orderBy, ...page }) => connection(ordered(record.comments, orderBy), comment, page),
      timelineItems: (args) => timelineItems(record, args),
      repository: () => ({ ...repository, nameWithOwner: record.repository ?? fullName }),
      ...(settings.hasSubIssues && {
        subIssues: (page) => connection(record.subIssues, issueOrPull, page),
        blockedBy: (page) => connection(record.blockedBy, issueOrPull, page),
      }),
    };
  }

  const review = (record) => ({
    ...writing('PullRequestReview', record),
    state: record.state,
    submittedAt: record.state === 'PENDING' ? null : record.createdAt,
    commit: commit(record.sha),
  });

  const place = ({ path, line, outdated }) => ({ path, line: outdated ? null : line, originalLine: line });

  const reviewComment = (parent, record) => ({
    ...writing('PullRequestReviewComment', record),
    ...place(parent),
    diffHunk: parent.diffHunk,
    outdated: parent.outdated,
    state: record.review.state === 'PENDING' ? 'PENDING' : 'SUBMITTED',
    pullRequestReview: () => review(record.review),
  });

  const thread = (record) => ({
    __typename: 'PullRequestReviewThread',
    id: nodeId(record),
    ...place(record),
    isResolved: record.resolved,
    isOutdated: record.outdated,
    comments: (page) => connection(record.comments, (written) => reviewComment(record, written), page),
  });

  const pull = (record) => ({
    ...topic('PullRequest', record),
    isDraft: record.draft,
    isCrossRepository: record.fork,
    headRefName: record.head,
    headRefOid: record.headSha,
    baseRefName: record.base,
    baseRefOid: () => git.branchHead(record.base),
    merged: record.state === 'merged',
    mergedAt: record.mergedAt,
    mergedBy: actor(record.mergedBy),
    mergeCommit: commit(record.mergeSha),
    reviewThreads: (page) => connection(record.threads, thread, page),
    reviews({ states, ...page }) {
      const matching = record.reviews.filter(({ state }) => !states || states.includes(state));
      return connection(matching, review, page);
    },
  });

  const issueOrPull = (record) => (record.isPull ? pull(record) : topic('Issue', record));

  function numbered(number, description, isWanted) {
    const record = issues.all.filter(isWanted).find((candidate) => candidate.number === number);
    return issueOrPull(found(record, `Could not resolve to ${description} with the number of ${number}.`));
  }

  function ref(qualifiedName) {
    demand(token, 'read', 'contents');
    const name = qualifiedName.replace('refs/heads/', '');
    const target = commit(git.branchHead(name));
    const protection = settings.branchProtection[name];
    return (
      target && {
        name,
        prefix: 'refs/heads/',
        target,
        refUpdateRule: protection ? { ...UNPROTECTED, ...protection } : null,
      }
    );
  }

  const repository = {
    name: settings.repo,
    nameWithOwner: fullName,
    url: urls.repositoryUrl,
    isPrivate: settings.isPrivate,
    defaultBranchRef: () => ref(settings.defaultBranch),
    ref: ({ qualifiedName }) => ref(qualifiedName),
    issue: ({ number }) => numbered(number, 'an Issue', ({ isPull }) => !isPull),
    pullRequest: ({ number }) => numbered(number, 'a PullRequest', ({ isPull }) => isPull),
    issueOrPullRequest: ({ number }) => numbered(number, 'an issue or pull request', () => true),

    pullRequests({ headRefName, baseRefName, states, orderBy, ...page }) {
      demand(token, 'read', 'pull-requests');
      // A fork's branch of the same name matches too.
      const matching = pulls
        .all()
        .filter(({ head, base }) => head === (headRefName ?? head) && base === (baseRefName ?? base))
        .filter(({ state }) => !states || states.includes(state.toUpperCase()));
      return connection(ordered(matching, orderBy), pull, page);
    },
  };

  return { actor, repository, issueOrPull, pull, comment, review, thread, reviewComment };
}
