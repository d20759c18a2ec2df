import { found, invalid } from '../refusal.js';

const LIMITS = { title: 256, body: 65_536 };

/** The permission that governs an issue or pull request, and its conversation. */
export const scopeOf = (issue) => (issue.isPull ? 'pull-requests' : 'issues');

/** A new comment notifies whoever follows the conversation, and those whom it mentions outside code. */
export function notificationOf({ number }, body, kind = 'comment') {
  const text = body.replace(/<!--[^]*?-->\n?/g, '');
  const mentions = text.replace(/(`+)[^]*?\1/g, '').match(/(?<=(?:^|\W)@)[a-z\d][\w-]*/gi) ?? [];
  return { kind, on: number, to: [...mentions], text };
}

export function checkLengths(resource, texts) {
  for (const [field, text] of Object.entries(texts)) {
    if ([...(text ?? '')].length > LIMITS[field]) {
      throw invalid(resource, `${field} is too long (maximum is ${LIMITS[field]} characters)`, field);
    }
  }
}

/** Issues and their conversations. As on GitHub, a pull request is an issue with more to it. */
export function createIssues({ clock, nextId, urls }) {
  const all = [];

  /** What every piece of writing has: an issue, a comment, a review. */
  function writing(body, by) {
    const now = clock.now();
    return { id: nextId(), body, author: by, createdAt: now, updatedAt: now, lastEditedAt: null, editor: null };
  }

  function record(issue, type, by, details) {
    issue.updatedAt = clock.now();
    issue.timeline.push({ id: nextId(), type, actor: by, createdAt: issue.updatedAt, ...details });
  }

  function checkComment(body) {
    if (body.trim() === '') throw invalid('IssueComment', 'Body cannot be blank', 'body');
    checkLengths('IssueComment', { body });
  }

  function edit(written, body, by) {
    checkLengths('Issue', { body });
    if (body === written.body) return;
    const now = clock.now();
    Object.assign(written, { body, editor: by, lastEditedAt: now, updatedAt: now });
  }

  return {
    all,
    writing,
    checkComment,
    edit,
    get: (number) => found(all[Number(number) - 1]),

    open({ title, body, by, isPull = false }) {
      checkLengths('Issue', { title, body });
      const number = all.length + 1;
      const url = `${urls.repositoryUrl}/${isPull ? 'pull' : 'issues'}/${number}`;
      const conversation = { labels: [], comments: [], reactions: [], timeline: [], subIssues: [], blockedBy: [] };
      all.push({ ...writing(body, by), number, url, title, isPull, state: 'open', closedAt: null, ...conversation });
      return all.at(-1);
    },

    withId: (id) => found(all.find((issue) => issue.id === id)),
    parentOf: (child) => all.find(({ subIssues }) => subIssues.includes(child)),

    addSubIssue(parent, child) {
      if (this.parentOf(child)) throw invalid('Issue', 'Sub issue may only have one parent', 'sub_issue_id');
      if (parent.subIssues.length >= 100) throw invalid('Issue', 'Parent cannot have more than 100 sub-issues');
      parent.subIssues.push(child);
    },

    addBlocker(issue, blocker) {
      if (issue.blockedBy.includes(blocker)) throw invalid('Issue', 'Target issue has already been taken', 'issue_id');
      issue.blockedBy.push(blocker);
    },

    retitle(issue, title, by) {
      checkLengths('Issue', { title });
      if (title === issue.title) return;
      record(issue, 'RenamedTitleEvent', by, { previousTitle: issue.title, currentTitle: title });
      issue.title = title;
    },

    label(issue, label, by) {
      issue.labels = [...new Set([...issue.labels, label])];
      record(issue, 'LabeledEvent', by, { label });
    },

    unlabel(issue, label, by) {
      issue.labels = issue.labels.filter((name) => name !== label);
      record(issue, 'UnlabeledEvent', by, { label });
    },

    close(issue, by) {
      Object.assign(issue, { state: 'closed', closedAt: clock.now() });
      record(issue, 'ClosedEvent', by);
    },

    reopen(issue, by) {
      Object.assign(issue, { state: 'open', closedAt: null });
      record(issue, 'ReopenedEvent', by);
    },

    comment(issue, body, by) {
      checkComment(body);
      const written = writing(body, by);
      const url = `${issue.url}#issuecomment-${written.id}`;
      issue.comments.push({ ...written, url, isMinimized: false, reactions: [] });
      issue.updatedAt = written.createdAt;
      return issue.comments.at(-1);
    },

    findComment(id) {
      const hasId = (comment) => comment.id === Number(id);
      const issue = found(all.find(({ comments }) => comments.some(hasId)));
      return { issue, comment: issue.comments.find(hasId) };
    },

    deleteComment(issue, comment) {
      issue.comments = issue.comments.filter((other) => other !== comment);
    },

    react(subject, content, by) {
      const existing = subject.reactions.find((reaction) => reaction.content === content && reaction.author === by);
      const reaction = existing ?? { id: nextId(), content, author: by, createdAt: clock.now() };
      if (!existing) subject.reactions.push(reaction);
      return { reaction, isNew: !existing };
    },
  };
}
