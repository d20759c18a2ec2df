import { demand } from '../model/accounts.js';
import { notificationOf, scopeOf } from '../model/issues.js';
import { found, Refusal } from '../refusal.js';
import { paged } from './paging.js';

function issueFor({ token, params }, { issues }, level) {
  const issue = issues.get(params.issue_number);
  demand(token, level, scopeOf(issue));
  return issue;
}

function commentFor({ token, params }, { issues }, level) {
  const { issue, comment } = issues.findComment(params.comment_id);
  demand(token, level, scopeOf(issue));
  return { issue, comment };
}

/** Only people with write access may speak on a locked issue, and a job's or an App's token is not one. */
function refuseIfLocked({ token }, issue, verb) {
  if (issue.isLocked && token.kind !== 'personal') {
    throw new Refusal(403, `Unable to ${verb} comment because issue is locked.`);
  }
}

function react(subject, { token, body }, { issues }, shapes) {
  const { reaction, isNew } = issues.react(subject, body.content, token.login);
  return { status: isNew ? 201 : 200, json: shapes.reaction(reaction) };
}

/** An older server has none of these paths. */
function familyIssueFor(request, world, level) {
  found(world.settings.hasSubIssues);
  return issueFor(request, world, level);
}

export const issueRoutes = {
  'issues/create'({ token, body: { title, body = '', labels = [], parent_issue_id } }, { issues, settings }, shapes) {
    demand(token, 'write', 'issues');
    const parent = parent_issue_id && settings.hasSubIssues ? issues.withId(parent_issue_id) : undefined;
    const issue = issues.open({ title, body, by: token.login });
    for (const label of labels) issues.label(issue, label, token.login);
    if (parent) issues.addSubIssue(parent, issue);
    return { status: 201, json: shapes.issue(issue) };
  },

  'issues/add-labels'(request, world, shapes) {
    const issue = issueFor(request, world, 'write');
    const added = request.body.labels.filter((label) => !issue.labels.includes(label));
    for (const label of added) world.issues.label(issue, label, request.token.login);
    return { json: issue.labels.map(shapes.label) };
  },

  'issues/get-parent': (request, world, shapes) => ({
    json: shapes.issue(found(world.issues.parentOf(familyIssueFor(request, world, 'read')))),
  }),

  'issues/list-sub-issues': (request, world, shapes) =>
    paged(request, familyIssueFor(request, world, 'read').subIssues, shapes.issue),

  'issues/add-sub-issue'(request, world, shapes) {
    const parent = familyIssueFor(request, world, 'write');
    world.issues.addSubIssue(parent, world.issues.withId(request.body.sub_issue_id));
    return { status: 201, json: shapes.issue(parent) };
  },

  'issues/list-dependencies-blocked-by': (request, world, shapes) =>
    paged(request, familyIssueFor(request, world, 'read').blockedBy, shapes.issue),

  'issues/add-blocked-by-dependency'(request, world, shapes) {
    const issue = familyIssueFor(request, world, 'write');
    world.issues.addBlocker(issue, world.issues.withId(request.body.issue_id));
    return { status: 201, json: shapes.issue(issue) };
  },

  'issues/get': (request, world, shapes) => ({ json: shapes.issue(issueFor(request, world, 'read')) }),

  /** Pull requests are listed too. */
  'issues/list-for-repo'(request, { issues }, shapes) {
    demand(request.token, 'read', 'issues');
    const { state = 'open', labels } = request.query;
    const hasLabel = (issue) => issue.labels.some((name) => name.toLowerCase() === labels.toLowerCase());
    const matching = issues.all.filter((issue) => issue.state === state && (!labels || hasLabel(issue)));
    return paged(request, matching.reverse(), shapes.issue);
  },

  'issues/list-comments'(request, world, shapes) {
    const issue = issueFor(request, world, 'read');
    const since = new Date(request.query.since ?? 0);
    const comments = issue.comments.filter(({ updatedAt }) => new Date(updatedAt) >= since);
    return paged(request, comments, (comment) => shapes.comment(issue, comment));
  },

  'issues/get-comment'(request, world, shapes) {
    const { issue, comment } = commentFor(request, world, 'read');
    return { json: shapes.comment(issue, comment) };
  },

  'issues/create-comment'(request, world, shapes) {
    const issue = issueFor(request, world, 'write');
    refuseIfLocked(request, issue, 'create');
    const comment = world.issues.comment(issue, request.body.body, request.token.login);
    world.notifications.push(notificationOf(issue, comment.body));
    return { status: 201, json: shapes.comment(issue, comment) };
  },

  'issues/update-comment'(request, world, shapes) {
    const { issue, comment } = commentFor(request, world, 'write');
    refuseIfLocked(request, issue, 'update');
    world.issues.checkComment(request.body.body);
    world.issues.edit(comment, request.body.body, request.token.login);
    return { json: shapes.comment(issue, comment) };
  },

  'issues/delete-comment'(request, world) {
    const { issue, comment } = commentFor(request, world, 'write');
    world.issues.deleteComment(issue, comment);
    return { status: 204 };
  },

  'reactions/create-for-issue': (request, world, shapes) =>
    react(issueFor(request, world, 'write'), request, world, shapes),

  'reactions/create-for-issue-comment': (request, world, shapes) =>
    react(commentFor(request, world, 'write').comment, request, world, shapes),
};
