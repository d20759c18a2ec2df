import { demand } from '../model/accounts.js';
import { notificationOf, scopeOf } from '../model/issues.js';
import { found, Refusal } from '../refusal.js';
import { nodeId } from '../rest/shapes.js';
import { createNodes } from './nodes.js';

/** The fields of Query and Mutation. */
export function createRoot(world, token) {
  const { issues, pulls, fullName } = world;
  const nodes = createNodes(world, token);

  const withId = (records, id) => records.find((record) => nodeId(record) === id);
  const resolve = (records, id) =>
    found(withId(records, id), `Could not resolve to a node with the global id of '${id}'`);
  const threads = () => pulls.all().flatMap((pull) => pull.threads);

  function node(id) {
    for (const issue of issues.all) {
      const inThreads = (issue.threads ?? []).flatMap((thread) => [
        [thread, nodes.thread],
        ...thread.comments.map((post) => [post, () => nodes.reviewComment(thread, post)]),
      ]);
      const parts = [
        ...issue.comments.map((comment) => [comment, nodes.comment]),
        ...(issue.reviews ?? []).map((review) => [review, nodes.review]),
        ...inThreads,
      ];
      const [record, toNode] = parts.find(([part]) => nodeId(part) === id) ?? [];
      if (!record) continue;
      demand(token, 'read', scopeOf(issue));
      return toNode(record);
    }
    return nodes.issueOrPull(resolve(issues.all, id));
  }

  /** Users report that these mutations fail with `pull-requests: write` alone. */
  function demandBothWrites() {
    demand(token, 'write', 'pull-requests');
    demand(token, 'write', 'contents');
  }

  function setDraft({ pullRequestId, clientMutationId }, draft) {
    demandBothWrites();
    if (draft && !world.settings.allowsDrafts) {
      throw new Refusal(403, `${token.login} does not have permission to convert the pull request to draft.`);
    }
    const pull = Object.assign(resolve(pulls.all(), pullRequestId), { draft });
    return { clientMutationId, pullRequest: nodes.pull(pull) };
  }

  return {
    viewer: () => ({ ...nodes.actor(token.login), login: token.login }),

    repository({ owner, name }) {
      found(`${owner}/${name}` === fullName, `Could not resolve to a Repository with the name '${owner}/${name}'.`);
      return nodes.repository;
    },

    node: ({ id }) => node(id),

    /** An id that is not found becomes a null and an error, beside the others' answers. */
    nodes({ ids }) {
      if (ids.length > 100) throw new Error('You may not provide more than 100 node ids.');
      return ids.map((id) => {
        try {
          return node(id);
        } catch (error) {
          return error;
        }
      });
    },

    markPullRequestReadyForReview: ({ input }) => setDraft(input, false),
    convertPullRequestToDraft: ({ input }) => setDraft(input, true),

    resolveReviewThread({ input: { threadId, clientMutationId } }) {
      demandBothWrites();
      const thread = Object.assign(resolve(threads(), threadId), { resolved: true });
      return { clientMutationId, thread: nodes.thread(thread) };
    },

    addPullRequestReviewThreadReply({ input: { pullRequestReviewThreadId, body, clientMutationId } }) {
      demand(token, 'write', 'pull-requests');
      const thread = resolve(threads(), pullRequestReviewThreadId);
      const pull = pulls.all().find((candidate) => candidate.threads.includes(thread));
      world.notifications.push(notificationOf(pull, body, 'reply in a thread'));
      return { clientMutationId, comment: nodes.reviewComment(thread, pulls.reply(pull, thread, body, token.login)) };
    },
  };
}
