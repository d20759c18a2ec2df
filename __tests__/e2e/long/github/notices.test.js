import { describe, expect, test } from '@jest/globals';
import { answerer, reviewer, setUp, step, worker } from '../../../support/action.js';

const branch = 'ralph/issue-1';
const shipping = (path = 'slug.js') => [worker.writes(path), reviewer.ships()];

/** `news()` gives what is new since it was last called, as `number recipient: text`, without the status comment. */
async function withNews(options) {
  const scene = await setUp({ ...options, inputs: { security_gate_enabled: false, ...options?.inputs } });
  const news = () =>
    scene.github.notifications
      .splice(0)
      .filter(({ text = '' }) => !/^(### Ralph|Ralph keeps its count)/.test(text))
      .map(({ on, to, kind, text = kind }) => `${on} ${to.join()}: ${text}`);
  return { ...scene, news, issue: scene.github.openIssue() };
}

async function shipped(options) {
  const scene = await withNews(options);
  await scene.runAction(scene.issue.labelled(), shipping());
  scene.news();
  return { ...scene, pull: scene.github.pullRequests[0] };
}

const lines = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

describe('an outcome', () => {
  test.each([
    [
      'MAX_ITERATIONS',
      { max_iterations: 1 },
      [worker.writes('a.js'), reviewer.revises('No')],
      /higher `max_iterations`/,
    ],
    ['BUDGET', { max_cost_usd: 0.1 }, [worker.writes('a.js')], /raise `max_cost_usd`/],
    ['NO_CHANGE', {}, [worker.changesNothing({ summary: 'It is there.' }), reviewer.ships()], /It is there\./],
    ['ERROR', { setup: 'date +%N; false' }, [], /Setup fails on the base/],
    ['ERROR', { max_iterations: '3x' }, [], /must be a whole number/],
  ])('%s is announced once, to the person who asked', async (status, inputs, steps, nextStep) => {
    const { issue, runAction, news } = await withNews({ inputs });
    const event = issue.labelled({ by: 'developer' });

    expect((await runAction(event, steps)).status).toBe(status);
    const [notice, ...others] = news();
    issue.commentDeleted(issue.comments.at(-1));
    await runAction(event);

    expect(notice).toMatch(new RegExp(`^1 developer: .*${status}[^]*${nextStep.source}`));
    expect([...others, ...news()]).toEqual([]);
  });

  test('is not announced again after the artifact has expired, and is after an answer', async () => {
    const { github, issue, runAction, news } = await withNews();
    const asks = [worker.asks('Which one?')];
    await runAction(issue.labelled(), asks);
    github.deleteArtifacts();
    await runAction(issue.labelled(), asks);
    expect(news()).toHaveLength(1);

    await runAction(issue.commented('The first.', { by: 'developer' }), asks);
    expect(news()).toEqual(lines(/^1 developer: [^]*Which one\?/));
  });

  test('with notify off is told only to a command that asked for it', async () => {
    const { issue, runAction, news } = await withNews({ inputs: { notify: false } });
    await runAction(issue.labelled(), [worker.asks('Which one?')]);
    await runAction(issue.commented('The first.'), shipping());
    expect(news()).toEqual([]);

    await runAction(issue.commented('/ralph And the other.'), [worker.asks('Which other?')]);
    expect(news()).toEqual(lines(/^1 : [^]*Which other\?/));
  });

  test('of a pause is announced only if Ralph cannot continue, and to whoever dispatched the first run', async () => {
    const inputs = { max_runtime_minutes: 0.001, max_continuations: 1 };
    const { github, runAction, news } = await withNews({ inputs, permissions: { actions: 'write' } });

    await runAction(github.dispatched({ issue_number: 1 }, { by: 'developer' }));
    expect(news()).toEqual([]);

    expect((await runAction(github.dispatches[0].event)).status).toBe('PAUSED');
    expect(news()).toEqual(lines(/^1 developer: .*PAUSED[^]*max_continuations/));
  });

  test("ships without a review request when the pull request is the asker's own", async () => {
    const { issue, runAction, news } = await withNews();
    const result = await runAction(issue.labelled(), shipping(), { token: 'personal' });
    expect([result.status, news(), /Could not/.test(result.log)]).toEqual(['SHIPPED', [], false]);
  });
});

describe('a follow-up', () => {
  const drafts = (github) => github.requests.filter(({ operation }) => operation === 'convertPullRequestToDraft');

  test("that needs no change gets the worker's words, and the pull request stays ready", async () => {
    const { github, issue, runAction, news } = await shipped();
    const event = issue.commented('Does it keep digits?');

    await runAction(event, [worker.changesNothing({ summary: 'Yes, on line 3.' }), reviewer.ships()]);
    await runAction(event);

    expect(news()).toEqual(lines(/^1 : That needed no change[^]*Yes, on line 3\./));
    expect(drafts(github)).toEqual([]);
  });

  test('that ends in a question is answered on the pull request, which stays ready', async () => {
    const { github, pull, runAction, news } = await shipped();
    await runAction(pull.commented('/ralph Rename it'), [worker.asks('To what?')]);

    expect(news()).toEqual(lines(/^2 maintainer: [^]*To what\?[^]*start your comment with `\/ralph`/));
    expect([drafts(github), pull.body]).toEqual([[], expect.stringContaining('Closes #1')]);
  });

  test('that is refused makes the pull request a draft, and takes back the commit status', async () => {
    const { github, pull, runAction } = await shipped({
      permissions: { statuses: 'write' },
      inputs: { max_iterations: 1 },
    });
    await runAction(pull.commented('/ralph Keep digits'), [worker.changesNothing(), reviewer.revises('It drops them')]);

    expect([pull.draft, drafts(github).length]).toEqual([true, 1]);
    expect(github.statuses).toMatchObject(
      ['success', 'failure'].map((state) => ({ sha: github.head(branch), context: 'ralph', state })),
    );
  });
});

describe('a question', () => {
  const meddles = step('answerer', 'echo no > slug.js; echo no > new.js', { answer: 'Because.' });

  test('on a stopped issue is answered, and neither starts the work nor merges the base', async () => {
    const { github, issue, runAction, news } = await shipped();
    await runAction(issue.commented('/ralph stop'));
    github.commit({ files: { 'slug.js': 'theirs\n' } });
    const head = github.head(branch);

    const asked = await runAction(issue.commented('/ralph ask Why?'), [meddles]);
    const again = await runAction(issue.commented('/ralph ask And then?'), [answerer.says('Nothing.')]);

    expect([asked.roles, github.head(branch)]).toEqual([['answerer'], head]);
    expect(again.prompts.answerer[0]).toMatch(/Q: Why\?\nA: Because\./);
    expect(news()).toEqual(lines(/Ralph stops/, /^1 : Because\.$/, /^1 : Nothing\.$/));
  });

  test('before any work is answered without setup, and its cost holds for the work', async () => {
    const { issue, runAction, news } = await withNews({ inputs: { max_cost_usd: 0.2 } });
    issue.labelled();
    for (const answer of ['One.', 'Two.']) {
      await runAction(issue.commented('/ralph ask Why?'), [answerer.says(answer)], { inputs: { setup: 'false' } });
    }

    const third = await runAction(issue.commented('/ralph ask Why?'));
    const work = await runAction(issue.labelled());

    expect([third.calls, work.calls, work.status]).toEqual([[], [], 'BUDGET']);
    expect(news()).toEqual(lines(/One\./, /Two\./, /could not answer[^]*raise `max_cost_usd`/, /BUDGET/));
  });

  test('that comes during the work is answered by that run, whose gates see nothing of it', async () => {
    const { github, issue, runAction, news } = await withNews({ inputs: { checks: 'test ! -e new.js' } });
    const event = issue.labelled();
    github.onRequest(
      ({ operation }) => operation === 'push',
      () => issue.commented('/ralph ask Why?'),
    );

    const result = await runAction(event, [
      worker.writes('slug.js'),
      reviewer.revises('More'),
      meddles,
      ...shipping('b.js'),
    ]);

    expect(result).toMatchObject({
      status: 'SHIPPED',
      roles: ['worker', 'reviewer', 'answerer', 'worker', 'reviewer'],
    });
    expect(github.filesAt(branch)).toEqual(['README.md', 'b.js', 'slug.js']);
    expect(news()).toEqual(lines(/Because\./, /review request/));
  });

  test('whose agent cannot start gets the reason, and the status comment stays as it was', async () => {
    const { issue, runAction, news } = await shipped();
    const event = issue.commented('/ralph ask Why?');

    expect((await runAction(event)).status).toBe('ERROR');
    expect((await runAction(event)).calls).toEqual([]);

    expect(news()).toEqual(lines(/^1 : Ralph could not answer that[^]*exited with code 127/));
    expect(issue.statusComment.body).toContain('### Ralph: SHIPPED');
  });

  test("whose job took the place of a request's also does that work", async () => {
    const { issue, runAction } = await shipped();
    issue.commented('Keep digits.');
    const result = await runAction(issue.commented('/ralph ask Why?'), [
      answerer.says('Because.'),
      ...shipping('b.js'),
    ]);
    expect(result.roles).toEqual(['answerer', 'worker', 'reviewer']);
  });
});

test('help calls no model, and a command on a closed issue is told so', async () => {
  const { issue, runAction, news } = await withNews();
  issue.labelled();
  expect(await runAction(issue.commented('/ralph help'))).toMatchObject({ status: 'SKIPPED', calls: [] });
  issue.closed();
  const late = issue.commented('/ralph Go on');
  await runAction(late);
  await runAction(late);

  expect(news()).toEqual(lines(/^1 : Start a comment with/, /^1 : The issue is closed/));
  expect(issue.statusComment).toBeUndefined();
});

test('a ship whose review cannot be requested is announced by a mention, once', async () => {
  const { github, issue, runAction, news } = await withNews();
  github.faults.fail(/requested_reviewers/, { status: 422, message: 'Only collaborators.', times: 9 });

  await runAction(issue.labelled(), shipping());
  await runAction(issue.labelled());

  expect(news()).toEqual(lines(/^1 maintainer: .*Done in/));
});

test('a request in a resolved thread is worked on with the whole thread, and answered there', async () => {
  const { pull, runAction } = await shipped();
  pull.reviewed({ state: 'commented', threads: [{ path: 'slug.js', line: 1, body: 'Rename it', resolved: true }] });
  const [thread] = pull.threads;

  const { prompts } = await runAction(pull.commentedInThread(thread, '/ralph call it two'), shipping('two.js'));

  expect(prompts.worker[0]).toContain('Rename it');
  expect(thread.comments.map(({ author }) => author).slice(2)).toEqual(['github-actions[bot]']);
});

test('a call for help that has displaced the job of a first request does that work', async () => {
  const { issue, runAction } = await withNews();
  issue.commented('/ralph go ahead');

  expect((await runAction(issue.commented('/ralph help'), shipping())).status).toBe('SHIPPED');
});
