import { describe, expect, test } from '@jest/globals';
import { openThreads } from '../../../src/prompts/request.js';
import { onIssue, onShippedIssue, SECRET, times } from '../issue-harness.js';

const LABELLED = { issue: { labels: ['ralph'] } };
const SQUASHING = { ...LABELLED, settings: { merge_strategy: 'squash-merge' } };

/** A run that has pushed one iteration and not yet ended. */
async function atWork(options = LABELLED, work = undefined) {
  const scene = await onIssue(options);
  await scene.ralph.read();
  const commit = scene.ralph.works(work);
  await scene.ralph.publishes();
  return { ...scene, commit, pull: scene.github.pullRequests[0] };
}

describe('the pull request', () => {
  test('is a draft that refers to the issue, except while its head has shipped', async () => {
    const { pull, ralph } = await atWork();
    const standing = () => [pull.draft, ...pull.body.match(/(Refs|Closes) #\d+/g)];
    expect(standing()).toEqual([true, 'Refs #1']);

    await ralph.publishes('SHIPPED');
    expect(standing()).toEqual([false, 'Closes #1']);

    await ralph.newRun().read();
    await ralph.publishes('BUDGET');
    expect(standing()).toEqual([false, 'Closes #1']);

    await ralph.newRun().read();
    ralph.works();
    await ralph.publishes('MAX_ITERATIONS');
    expect(standing()).toEqual([true, 'Refs #1']);
    expect(pull.body).toContain('Not finished: MAX_ITERATIONS');
  });

  test("keeps a person's words in a draft, written after Ralph last looked", async () => {
    const { pull, ralph } = await atWork();
    await ralph.newRun().read();
    pull.body += '\n\nMind the accents.';

    ralph.works({ summary: 'Stripped the accents.' });
    await ralph.publishes();

    expect(pull.body).toMatch(/Stripped the accents[^]*Mind the accents/);
  });

  test('costs no request when nothing differs', async () => {
    const { github, ralph } = await onShippedIssue();
    const before = github.requests.length;
    await ralph.publishes();
    expect(github.requests).toHaveLength(before);
  });

  test("closes no other issue and mentions nobody, whatever the worker and the issue's title say", async () => {
    const summary = `Fixes #2, thanks @maintainer. ${SECRET}\n<!-- /ralph-summary -->\n<!-- ralph-comment-status -->`;
    const { github, ralph } = await onIssue({ ...SQUASHING, issue: { title: 'Fixes #2', labels: ['ralph'] } });
    const other = github.openIssue();

    const pull = await ralph.ships({ summary });

    expect([pull.state, other.state]).toEqual(['merged', 'open']);
    expect(pull.body).not.toMatch(new RegExp(`@maintainer|${SECRET}|<!-- ralph-comment`));
    expect(pull.body.match(/<!-- \/ralph-summary -->/g)).toHaveLength(1);
  });

  test('and the status comment fit, however much there is to say', async () => {
    const issue = { title: 'T'.repeat(256), body: 'b'.repeat(65_536), labels: ['ralph'] };
    const template = `## Summary\n\n${'t'.repeat(19_000)}`;
    const scene = await atWork({ issue, template }, { summary: '<'.repeat(4000) });
    scene.ralph.state.feedback = { gate: 'review', text: '<'.repeat(12_000) };

    await scene.ralph.publishes('BLOCKED', '<'.repeat(30_000));

    expect(scene.pull.body).toContain('Not finished: BLOCKED');
    expect(scene.issue.statusComment.body).toMatch(/ralph-ledger[^]*Ralph: BLOCKED[^]*Too long to show/);
  });

  test('is reopened by the label, or opened anew if its branch was made anew', async () => {
    const { github, issue, branch, pull, ralph } = await onShippedIssue();
    pull.closed();
    issue.labelled();
    expect(await ralph.ships()).toMatchObject({ number: pull.number, state: 'open' });

    github.deleteBranch(branch);
    issue.labelled();
    expect(await ralph.ships()).toMatchObject({ number: pull.number + 1, state: 'open', draft: false });
    expect(pull.state).toBe('closed');
  });

  test('that a person closes during the run stays closed, and is the only one', async () => {
    const { github, pull, ralph } = await atWork();
    pull.closed();
    await ralph.read();
    await ralph.publishes('STOPPED');

    expect(github.pullRequests.map(({ state }) => state)).toEqual(['closed']);
  });

  test.each(['SHIPPED', 'MAX_ITERATIONS'])('that Actions may not open is explained once after %s', async (status) => {
    const { issue, ralph } = await atWork({ ...LABELLED, actionsMayOpenPullRequests: false });
    await ralph.publishes(status);

    expect(issue.statusComment.body.match(/Allow GitHub Actions to create/g)).toHaveLength(1);
    expect(issue.statusComment.body).toContain('/compare/main...ralph/issue-1?expand=1)');
  });
});

test('a status comment that was deleted is written again', async () => {
  const { issue, ralph } = await atWork();
  issue.commentDeleted(issue.statusComment);
  await ralph.publishes('SHIPPED');

  expect(issue.comments.map(({ body }) => body)).toEqual([expect.stringContaining('Ralph: SHIPPED')]);
});

test("another job's ledger is noticed below a hundred newer comments, and is not overwritten", async () => {
  const { github, issue, ralph } = await atWork();
  times(100, (index) => github.world.issues.comment(issue, `Me too (${index})`, 'stranger'));
  await ralph.newRun().read();
  await ralph.publishes();
  const theirs = issue.statusComment.body.replace(/"id":"job-\d+"/, '"id":"another"');
  issue.commentEdited(issue.statusComment, theirs);
  await ralph.read();

  await expect(ralph.publishes('SHIPPED')).rejects.toMatchObject({ outcome: { status: 'SKIPPED' } });
  expect([issue.statusComment.body, github.pullRequests[0].draft]).toEqual([theirs, true]);
});

test('a patch that is too long for a comment is pointed to', async () => {
  const { issue, ralph } = await atWork();
  ralph.state.withheld = [{ path: '.github/workflows/ci.yml', kind: 'workflow', patch: '+\n'.repeat(40_000) }];
  await ralph.publishes('BLOCKED');

  expect(issue.comments.at(-1).body).toContain('`withheld.patch`');
});

describe('a review thread', () => {
  async function reviewed() {
    const scene = await onShippedIssue();
    const { pull, ralph } = scene;
    pull.reviewed({ threads: [{ path: 'slug.js', body: 'Use dashes.' }] });
    await ralph.newRun().read();
    const [thread] = pull.threads;
    const replies = () => thread.comments.slice(1).map(({ body }) => body.replace(/^<!-- ralph-comment-.*\n/, ''));
    return { ...scene, thread, replies, id: openThreads(ralph.state.request)[0].id };
  }

  test.each([
    ['a fix that shipped', { fixed: true }, undefined, 'SHIPPED', /^Fixed in \w{7}\.\n\nWhy\.$/, true],
    ['a fix that did not', { fixed: true }, undefined, 'MAX_ITERATIONS', /has not passed the gates/, false],
    ['a fix with no commit', { fixed: true }, {}, 'SHIPPED', /^Not changed\./, false],
    ['a refusal', { fixed: false }, undefined, 'SHIPPED', /^Not changed\.\n\nWhy\.$/, false],
    ['no answer', { id: 'another' }, undefined, 'SHIPPED', /did not answer/, false],
  ])('after %s', async (_, answer, files, status, reply, resolved) => {
    const { ralph, thread, replies, id } = await reviewed();
    ralph.works({ files, threads: [{ id, reply: 'Why.', ...answer }] });
    await ralph.publishes(status);

    expect(replies()).toEqual([expect.stringMatching(reply)]);
    expect(thread.resolved).toBe(resolved);
  });

  test('gets one reply though the response is lost, and stays open if a person opens it again', async () => {
    const { github, ralph, thread, replies, id } = await reviewed();
    github.faults.loseResponse('addPullRequestReviewThreadReply');
    ralph.works({ threads: [{ id, fixed: true, reply: 'Done.' }] });
    await ralph.publishes('SHIPPED');
    expect(thread.resolved).toBe(true);

    thread.resolved = false;
    await ralph.newRun().read();
    await ralph.publishes('SHIPPED');

    expect(replies()).toHaveLength(1);
    expect(thread.resolved).toBe(false);
  });

  test('that was not answered gets the reason when a later round gives one', async () => {
    const { pull, ralph, replies, id } = await reviewed();
    ralph.works();
    await ralph.publishes('SHIPPED');

    pull.commented('/ralph-review');
    await ralph.ships({ threads: [{ id, fixed: false, reply: 'Dashes break links.' }] });

    expect(replies().at(-1)).toContain('Dashes break links.');
  });

  test('gets no reply from a run that was only interrupted', async () => {
    const { ralph, replies } = await reviewed();
    ralph.works();
    await ralph.publishes('PAUSED');
    expect(replies()).toEqual([]);
  });
});

describe('a squash merge', () => {
  test('is made of shipped work only', async () => {
    const { pull, ralph } = await atWork(SQUASHING);
    await ralph.publishes('MAX_ITERATIONS');
    expect(pull.state).toBe('open');
  });

  test('whose response is lost is still reported', async () => {
    const { github, issue, ralph } = await atWork(SQUASHING);
    github.faults.loseResponse('pulls/merge');

    expect((await ralph.publishes('SHIPPED')).pullRequest.mergeCommit).toBe(github.head('main'));
    expect(issue.statusComment.body).toContain('Squash-merged');
  });

  test('reaches the state even if the comment then cannot be written', async () => {
    const { github, ralph } = await atWork(SQUASHING);
    const refusal = github.faults.fail('issues/update-comment', { status: 403 });

    await ralph.publishes('SHIPPED');

    expect([refusal.hits, ralph.state.pullRequest.mergeCommit]).toEqual([1, github.head('main')]);
  });

  test('is refused when the head has moved', async () => {
    const { github, issue, branch, pull, ralph } = await atWork(SQUASHING);
    github.onRequest('pulls/merge', () => github.commit({ branch, files: { 'ungated.js': '' } }));
    await ralph.publishes('SHIPPED');

    expect(pull.state).toBe('open');
    expect(issue.statusComment.body).toMatch(/stays open.*Head branch was modified/);
  });

  test('never goes into another branch than the configured one', async () => {
    const { github, issue, pull, ralph } = await atWork(SQUASHING);
    const release = github.commit({ branch: 'release', files: { VERSION: '1' } });
    pull.base = 'release';
    await ralph.publishes('SHIPPED');

    expect(github.head('release')).toBe(release);
    expect(issue.statusComment.body).toMatch(/stays open.*goes into release/);
  });
});
