import { demand } from '../model/accounts.js';
import { checkLengths } from '../model/issues.js';
import { found, invalid, Refusal } from '../refusal.js';
import { paged } from './paging.js';

export const pullRoutes = {
  'pulls/list'(request, { pulls }, shapes) {
    demand(request.token, 'read', 'pull-requests');
    const { state = 'open', head, base, direction = 'desc' } = request.query;
    const matching = pulls
      .all()
      .filter((pull) => state === 'all' || (state === 'open') === (pull.state === 'open'))
      // GitHub ignores a head that is not written as owner:branch.
      .filter((pull) => !head?.includes(':') || head === shapes.headLabel(pull))
      .filter((pull) => !base || base === pull.base);
    return paged(request, direction === 'desc' ? matching.reverse() : matching, shapes.listedPull);
  },

  'pulls/get'({ token, params }, { pulls }, shapes) {
    demand(token, 'read', 'pull-requests', 'contents');
    const pull = pulls.get(params.pull_number);
    return { json: { ...shapes.pull(pull), ...pulls.mergeabilityOf(pull) } };
  },

  'pulls/list-commits'(request, { pulls, repository }, shapes) {
    demand(request.token, 'read', 'pull-requests');
    const { base, head } = pulls.get(request.params.pull_number);
    const commits = repository.log(`refs/heads/${base}..refs/heads/${head}`).reverse();
    return paged(request, commits, shapes.listedCommit);
  },

  'pulls/create'({ token, body: { head, base, title, body = '', draft } }, { pulls, settings }, shapes) {
    demand(token, 'write', 'pull-requests');
    if (token.kind === 'job' && !settings.actionsMayOpenPullRequests) {
      throw new Refusal(403, 'GitHub Actions is not permitted to create or approve pull requests.');
    }
    if (draft && !settings.allowsDrafts) {
      throw invalid('PullRequest', 'Draft pull requests are not supported in this repository.');
    }
    const branch = head.replace(`${settings.owner}:`, '');
    return { status: 201, json: shapes.pull(pulls.open({ head: branch, base, title, body, draft, by: token.login })) };
  },

  'pulls/request-reviewers'({ token, params, body: { reviewers } }, { pulls, accounts, notifications }, shapes) {
    demand(token, 'write', 'pull-requests');
    const pull = pulls.get(params.pull_number);
    if (reviewers.includes(pull.author)) throw new Refusal(422, 'Review cannot be requested from pull request author.');
    if (reviewers.some((login) => accounts.find(login)?.type !== 'User')) {
      throw new Refusal(422, 'Reviews may only be requested from collaborators.');
    }
    notifications.push({ kind: 'review request', on: pull.number, to: reviewers });
    return { status: 201, json: shapes.listedPull(pull) };
  },

  'pulls/update'({ token, params, body: { title, body, state, base } }, { pulls, issues }, shapes) {
    demand(token, 'write', 'pull-requests');
    const pull = pulls.get(params.pull_number);
    checkLengths('PullRequest', { title, body });
    if (state === 'open' && pull.state !== 'open') pulls.reopen(pull, token.login);
    if (state === 'closed' && pull.state === 'open') issues.close(pull, token.login);
    issues.retitle(pull, title ?? pull.title, token.login);
    issues.edit(pull, body ?? pull.body, token.login);
    pull.base = base ?? pull.base;
    return { json: shapes.pull(pull) };
  },

  'pulls/merge'({ token, params, body: { sha, merge_method, commit_title, commit_message } }, { pulls, settings }) {
    demand(token, 'write', 'contents');
    if (merge_method === 'rebase') throw new Refusal(405, 'Rebase merges are not allowed on this repository.');
    const pull = pulls.get(params.pull_number);
    if (settings.transientMergeRefusals > 0) {
      settings.transientMergeRefusals -= 1;
      throw new Refusal(405, 'Base branch was modified. Review and try the merge again.');
    }
    const squash = merge_method === 'squash';
    pulls.merge(pull, { sha, squash, title: commit_title, body: commit_message, by: token.login });
    return { json: { sha: pull.mergeSha, merged: true, message: 'Pull Request successfully merged' } };
  },

  'pulls/create-reply-for-review-comment'({ token, params, body }, { pulls }, shapes) {
    demand(token, 'write', 'pull-requests');
    const pull = pulls.get(params.pull_number);
    // Only a thread's first comment takes replies.
    const thread = found(pull.threads.find(({ comments }) => comments[0].id === Number(params.comment_id)));
    return { status: 201, json: shapes.reviewComment(pull, thread, pulls.reply(pull, thread, body.body, token.login)) };
  },
};
