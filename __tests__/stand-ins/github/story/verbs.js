import { createShapes } from '../rest/shapes.js';
import { createEvent } from './events.js';

const STATUS_MARKER = '<!-- ralph-comment-status -->';
const TRIGGER_LABEL = 'ralph';

/** Gives an issue or pull request the things that people do to it. They stay out of comparisons and printing. */
export function withVerbs(world, record) {
  if ('labelled' in record) return record;
  const verbs = { ...conversationVerbs(world, record), ...(record.isPull && pullVerbs(world, record)) };
  for (const [name, verb] of Object.entries(verbs)) {
    Object.defineProperty(record, name, {
      value(...args) {
        world.clock.tick();
        return verb(...args);
      },
    });
  }
  return Object.defineProperty(record, 'statusComment', {
    get: () => record.comments.find(({ body }) => body.includes(STATUS_MARKER)),
  });
}

function changeEvent(world, record, by, facts) {
  const shapes = createShapes(world);
  return record.isPull
    ? createEvent(world, 'pull_request', by, { ...facts, number: record.number, pull_request: shapes.pull(record) })
    : createEvent(world, 'issues', by, { ...facts, issue: shapes.issue(record) });
}

function conversationVerbs(world, record) {
  const { issues, pulls } = world;
  const shapes = createShapes(world);
  const changed = (action, by, facts) => changeEvent(world, record, by, { action, ...facts });

  function commentEvent(action, by, comment, facts) {
    const subject = { issue: shapes.issue(record), comment: shapes.comment(record, comment) };
    return createEvent(world, 'issue_comment', by, { action, ...subject, ...facts });
  }

  return {
    labelled({ by = 'maintainer', label = TRIGGER_LABEL } = {}) {
      issues.label(record, label, by);
      return changed('labeled', by, { label: shapes.label(label) });
    },

    /** The event for a label that a token has put on. GitHub sends it unless that is a job's own token. */
    labelEvent() {
      const { actor, label } = record.timeline.findLast(({ type }) => type === 'LabeledEvent');
      return changed('labeled', actor, { label: shapes.label(label) });
    },

    unlabelled({ by = 'maintainer', label = TRIGGER_LABEL } = {}) {
      issues.unlabel(record, label, by);
      return changed('unlabeled', by, { label: shapes.label(label) });
    },

    edited(body, { by = 'maintainer' } = {}) {
      const changes = { body: { from: record.body } };
      issues.edit(record, body, by);
      return changed('edited', by, { changes });
    },

    retitled(title, { by = 'maintainer' } = {}) {
      const changes = { title: { from: record.title } };
      issues.retitle(record, title, by);
      return changed('edited', by, { changes });
    },

    closed({ by = 'maintainer' } = {}) {
      issues.close(record, by);
      return changed('closed', by);
    },

    reopened({ by = 'maintainer' } = {}) {
      (record.isPull ? pulls : issues).reopen(record, by);
      return changed('reopened', by);
    },

    locked({ by = 'maintainer' } = {}) {
      record.isLocked = true;
      return changed('locked', by);
    },

    unlocked({ by = 'maintainer' } = {}) {
      record.isLocked = false;
      return changed('unlocked', by);
    },

    commented: (body, { by = 'maintainer' } = {}) => commentEvent('created', by, issues.comment(record, body, by)),

    commentEdited(comment, body, { by = comment.author } = {}) {
      const changes = { body: { from: comment.body } };
      issues.edit(comment, body, by);
      return commentEvent('edited', by, comment, { changes });
    },

    commentDeleted(comment, { by = 'maintainer' } = {}) {
      issues.deleteComment(record, comment);
      return commentEvent('deleted', by, comment);
    },
  };
}

function pullVerbs(world, pull) {
  const shapes = createShapes(world);
  return {
    reviewed(
      { state = 'changes_requested', body = '', threads = [], ...rest } = {},
      { by = rest.by ?? 'maintainer' } = {},
    ) {
      const review = world.pulls.review(pull, { state: state.toUpperCase(), body, threads, by });
      const facts = { action: 'submitted', review: shapes.review(review), pull_request: shapes.listedPull(pull) };
      return createEvent(world, 'pull_request_review', by, facts);
    },

    commentedInThread(thread, body, { by = 'maintainer' } = {}) {
      const comment = shapes.reviewComment(pull, thread, world.pulls.reply(pull, thread, body, by));
      const facts = { action: 'created', comment, pull_request: shapes.listedPull(pull) };
      return createEvent(world, 'pull_request_review_comment', by, facts);
    },

    merged({ by = 'maintainer', squash = true } = {}) {
      // A person would press "Ready for review" first.
      pull.draft = false;
      world.pulls.merge(pull, { squash, by });
      return changeEvent(world, pull, by, { action: 'closed' });
    },
  };
}
