import { found, invalid, Refusal } from '../refusal.js';

const CLOSING_KEYWORD = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+#(\d+)/gi;

/** Pull requests, their reviews, and what a merge does. */
export function createPulls({ settings, clock, nextId, repository, issues, rulesets, statuses }) {
  const all = () => issues.all.filter(({ isPull }) => isPull);
  const openFrom = (branch) => all().filter((pull) => pull.state === 'open' && !pull.fork && pull.head === branch);

  function moveHead(pull, sha) {
    pull.headSha = sha;
    repository.setRef(`refs/pull/${pull.number}/head`, sha);
  }

  function refuseDuplicate(head, base) {
    if (openFrom(head).some((pull) => pull.base === base)) {
      throw invalid('PullRequest', `A pull request already exists for ${settings.owner}:${head}.`);
    }
  }

  function refuseUnmergeable(pull, sha) {
    if (pull.state !== 'open') throw new Refusal(405, 'Pull Request is not mergeable');
    if (pull.draft) throw new Refusal(405, 'Pull Request is still a draft');
    if (sha && sha !== pull.headSha) {
      throw new Refusal(409, 'Head branch was modified. Review and try the merge again.');
    }
    const verdict = pull.reviews.findLast(({ state }) => state !== 'COMMENTED')?.state;
    const needsApproval = settings.protectedBranches.includes(pull.base) || rulesets.rule(pull.base, 'pull_request');
    if (needsApproval && verdict !== 'APPROVED') {
      throw new Refusal(405, 'At least 1 approving review is required by reviewers with write access.');
    }

    const required = rulesets.rule(pull.base, 'required_status_checks')?.parameters.required_status_checks ?? [];
    const stateOf = (name) => statuses.findLast(({ sha, context }) => sha === pull.headSha && context === name)?.state;
    const missing = required.find(({ context }) => stateOf(context) !== 'success');
    if (missing) throw new Refusal(405, `Required status check "${missing.context}" is expected.`);
    if (isBehind(pull)) throw new Refusal(405, 'Head branch is not up to date with the base branch.');
    const commits = () => repository.list(['rev-list', `refs/heads/${pull.base}..${pull.headSha}`]);
    if (rulesets.rule(pull.base, 'required_signatures') && !commits().every(rulesets.isSigned)) {
      throw new Refusal(405, 'Commits must have verified signatures.');
    }
  }

  function isBehind({ base, headSha }) {
    const isStrict = rulesets.rule(base, 'required_status_checks')?.parameters.strict_required_status_checks_policy;
    return isStrict && !repository.isAncestor(`refs/heads/${base}`, headSha);
  }

  function closeIssuesNamedIn(text, by) {
    for (const [, number] of text.matchAll(CLOSING_KEYWORD)) {
      const issue = issues.all[number - 1];
      if (issue?.state === 'open') issues.close(issue, by);
    }
  }

  function addReview(pull, { state, body, by }) {
    const written = issues.writing(body, by);
    const url = `${pull.url}#pullrequestreview-${written.id}`;
    pull.reviews.push({ ...written, url, state, sha: pull.headSha, isMinimized: false });
    return pull.reviews.at(-1);
  }

  /** As on GitHub, a post that is not part of a review gets an empty review of its own. */
  function reply(pull, thread, body, by, review = addReview(pull, { state: 'COMMENTED', body: '', by })) {
    issues.checkComment(body);
    const written = issues.writing(body, by);
    thread.comments.push({ ...written, url: `${pull.url}#discussion_r${written.id}`, isMinimized: false, review });
    return thread.comments.at(-1);
  }

  function hunkAt(pull, path, line) {
    const lines = (repository.fileAt(pull.headSha, path) ?? '').split('\n').slice(0, line);
    return [`@@ -0,0 +1,${lines.length} @@`, ...lines.map((text) => `+${text}`)].join('\n');
  }

  return {
    all,
    reply,
    get: (number) => found(all().find((pull) => pull.number === Number(number))),

    /** `forkSha` is the head of a branch that lives in a fork. */
    open({ head, base, title, body, draft = false, by, forkSha }) {
      const sha = forkSha ?? repository.branchHead(head);
      if (!sha) throw invalid('PullRequest', undefined, 'head');
      if (!repository.branchHead(base)) throw invalid('PullRequest', undefined, 'base');
      if (!title) throw invalid('PullRequest', undefined, 'title');
      if (!forkSha) refuseDuplicate(head, base);
      if (repository.isAncestor(sha, `refs/heads/${base}`)) {
        throw invalid('PullRequest', `No commits between ${base} and ${head}`);
      }
      const pull = issues.open({ title, body, by, isPull: true });
      Object.assign(pull, { head, base, draft, fork: Boolean(forkSha), reviews: [], threads: [] });
      Object.assign(pull, { mergedAt: null, mergedBy: null, mergeSha: null });
      moveHead(pull, sha);
      return pull;
    },

    /** GitHub works it out in the background, so the first to ask after a change is told nothing. */
    mergeabilityOf(pull) {
      const base = repository.branchHead(pull.base);
      const isKnown = pull.testedMerge === `${base} ${pull.headSha}`;
      pull.testedMerge = `${base} ${pull.headSha}`;
      if (!isKnown || pull.state !== 'open') return {};
      if (repository.conflicts(base, pull.headSha)) return { mergeable: false, mergeable_state: 'dirty' };
      return { mergeable: true, mergeable_state: isBehind(pull) ? 'behind' : 'clean' };
    },

    /** Open pull requests follow their branch, close when it is deleted, and count as merged once their base has them. */
    follow(branch, by) {
      for (const pull of openFrom(branch)) {
        const sha = repository.branchHead(branch);
        if (sha) moveHead(pull, sha);
        else issues.close(pull, by);
      }
      const tip = repository.branchHead(branch);
      for (const pull of all().filter(({ state, base }) => tip && state === 'open' && base === branch)) {
        if (!repository.isAncestor(pull.headSha, tip)) continue;
        issues.close(pull, by);
        Object.assign(pull, { state: 'merged', mergedAt: pull.closedAt, mergedBy: by, mergeSha: tip });
      }
    },

    reopen(pull, by) {
      const sha = pull.fork ? pull.headSha : repository.branchHead(pull.head);
      if (pull.state === 'merged' || !sha) throw invalid('PullRequest', 'state cannot be changed.', 'state');
      if (!repository.isAncestor(pull.headSha, sha)) {
        const message = `state cannot be changed. The ${pull.head} branch was force-pushed or recreated.`;
        throw invalid('PullRequest', message, 'state');
      }
      if (!pull.fork) refuseDuplicate(pull.head, pull.base);
      issues.reopen(pull, by);
      moveHead(pull, sha);
    },

    /** The commit that a workflow started by a pull request checks out; the head itself when there is a conflict. */
    testMerge(pull) {
      const base = repository.branchHead(pull.base);
      const sha = repository.merge({ base, sha: pull.headSha, message: `Merge ${pull.headSha} into ${base}` });
      const ref = `refs/pull/${pull.number}/merge`;
      repository.setRef(ref, sha ?? pull.headSha);
      return { ref, sha: sha ?? pull.headSha };
    },

    merge(pull, { sha, squash, title = `${pull.title} (#${pull.number})`, body = '', by }) {
      refuseUnmergeable(pull, sha);
      const message = `${title}\n\n${body}`;
      const mergeSha = repository.merge({ base: repository.branchHead(pull.base), sha: pull.headSha, message, squash });
      if (!mergeSha) throw new Refusal(405, 'Pull Request is not mergeable');

      repository.setRef(`refs/heads/${pull.base}`, mergeSha);
      issues.close(pull, by);
      Object.assign(pull, { state: 'merged', mergedAt: pull.closedAt, mergedBy: by, mergeSha });
      if (pull.base === settings.defaultBranch) closeIssuesNamedIn(`${pull.body}\n${message}`, by);
    },

    review(pull, { state, body, threads, by }) {
      const review = addReview(pull, { state, body, by });

      for (const { path, line = 1, body, resolved = false, outdated = false, replies = [], ...rest } of threads) {
        const place = { path, line, sha: pull.headSha, diffHunk: rest.diffHunk ?? hunkAt(pull, path, line) };
        const thread = { id: nextId(), reviewId: review.id, ...place, resolved, outdated, comments: [] };
        pull.threads.push(thread);
        reply(pull, thread, body, rest.by ?? by, review);
        for (const answer of replies) {
          clock.tick();
          reply(pull, thread, answer.body, answer.by ?? by);
        }
      }
      return review;
    },
  };
}
