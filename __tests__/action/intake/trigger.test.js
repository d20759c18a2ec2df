import { createRequire } from 'node:module';
import { describe, expect, test } from '@jest/globals';
import { triggerOf } from '../../../src/action/intake/trigger.js';

const PUBLISHED = createRequire(import.meta.url)('@octokit/webhooks-examples');
const WORDS = { label: 'ralph', reviewCommand: '/ralph-review', branchPrefix: 'ralph/' };
const SKIPPED = expect.any(String);
const A_POST = expect.any(String);

const examplesOf = (name) => PUBLISHED.find((event) => event.name === name).examples;

/** The trigger for GitHub's example of an action, with some fields of its objects replaced. */
function trigger(name, action, changes = {}, words = WORDS) {
  const payload = structuredClone(examplesOf(name).find((example) => example.action === action));
  for (const [key, fields] of Object.entries(changes)) payload[key] = { ...payload[key], ...fields };
  return triggerOf(name, payload, words);
}

const LABELLED = { number: 7, state: 'open', labels: [{ name: 'bug' }, { name: 'Ralph' }], pull_request: undefined };
const UNLABELLED = { ...LABELLED, labels: [{ name: 'ralph-later' }] };
const PULL = { ...UNLABELLED, pull_request: {} };
const comment = (issue, body, action = 'created') =>
  trigger('issue_comment', action, { issue, comment: { id: 5, body } });

test('of all the payloads that GitHub publishes, only dispatches are for Ralph', () => {
  const accepted = PUBLISHED.filter(({ name, examples }) =>
    examples.some((payload) => typeof triggerOf(name, payload, WORDS) !== 'string'),
  );
  expect(accepted.map(({ name }) => name)).toEqual(['repository_dispatch', 'workflow_dispatch']);
});

test.each(['issues', 'issue_comment', 'pull_request', 'pull_request_review', 'workflow_run'])(
  'an empty %s payload is skipped',
  (name) => expect(triggerOf(name, {}, WORDS)).toEqual(SKIPPED),
);

describe('issues', () => {
  test('with the label in place, only labelling, editing and reopening count', () => {
    const actions = [...new Set(examplesOf('issues').map(({ action }) => action))];
    const counts = (action) => trigger('issues', action, { issue: LABELLED, label: { name: 'RALPH' } }).issue === 7;
    expect(actions.filter(counts)).toEqual(['edited', 'labeled', 'reopened']);
  });

  test('another label on a labelled issue starts nothing', () => {
    expect(trigger('issues', 'labeled', { issue: LABELLED, label: { name: 'bug' } })).toEqual(SKIPPED);
  });

  test('the label is a setting', () => {
    expect(trigger('issues', 'edited', { issue: LABELLED }, { ...WORDS, label: 'bug' })).toMatchObject({ issue: 7 });
  });

  test('an unlabelled or closed issue is skipped', () => {
    expect(trigger('issues', 'edited', { issue: UNLABELLED })).toMatch(/label/);
    expect(trigger('issues', 'edited', { issue: { ...LABELLED, state: 'closed' } })).toMatch(/closed/);
  });
});

describe('comments', () => {
  test('on a labelled issue any comment counts, until it is deleted', () => {
    expect(comment(LABELLED, 'Use dashes')).toEqual({ kind: 'issue', issue: 7, comment: 5 });
    expect(comment(LABELLED, 'Use dashes', 'edited')).toMatchObject({ issue: 7 });
    expect(comment(LABELLED, 'Use dashes', 'deleted')).toEqual(SKIPPED);
  });

  test('on an unlabelled issue only a command does', () => {
    expect(comment(UNLABELLED, 'Use dashes')).toEqual(SKIPPED);
    expect(comment(UNLABELLED, ' /Ralph STOP\r\n')).toMatchObject({ issue: 7 });
    expect(comment(UNLABELLED, '/ralphs stop')).toEqual(SKIPPED);
  });

  test.each(['<!-- ralph-comment-status -->\nWorking', 'Done\n<!-- ralph-comment-end -->'])(
    'a marker is never a trigger: %j',
    (body) => expect(comment(LABELLED, body)).toMatch(/Ralph's own/),
  );

  test("a reply that quotes Ralph's marker is a person's", () => {
    expect(comment(LABELLED, '> <!-- ralph-comment-status -->\n\nUse dashes')).toMatchObject({ issue: 7 });
  });

  test.each(['/ralph-review', '/ralph-review\r\nUse dashes', '/RALPH-REVIEW dashes', '/ralph reset'])(
    '%j on a pull request is a command',
    (body) =>
      expect(comment(PULL, body)).toMatchObject({
        kind: 'pull',
        pull: 7,
        comment: 5,
        command: A_POST,
        asksFor: 'work',
      }),
  );

  test.each(['Looks good', '/ralph-reviews', 'Try /ralph-review'])('%j on a labelled pull request is not', (body) => {
    expect(comment({ ...LABELLED, pull_request: {} }, body)).toEqual(SKIPPED);
  });
});

describe('pull requests', () => {
  const review = (fields, action = 'submitted') =>
    trigger('pull_request_review', action, { review: fields, pull_request: { number: 7 } });

  test('of all that happens to one, only the label gets an answer', () => {
    const actions = [...new Set(examplesOf('pull_request').map(({ action }) => action))];
    const triggers = actions.map((action) =>
      trigger('pull_request', action, { pull_request: { number: 7 }, label: { name: 'ralph' } }),
    );
    expect(triggers.filter((each) => typeof each !== 'string')).toEqual([{ kind: 'labelled-pull', pull: 7 }]);
  });

  test('a review counts if it requests changes or gives the command', () => {
    expect(review({ state: 'changes_requested', body: null })).toEqual({ kind: 'pull', pull: 7 });
    expect(review({ state: 'commented', body: '/ralph-review' })).toMatchObject({
      kind: 'pull',
      pull: 7,
      command: A_POST,
    });
    expect(review({ state: 'approved', body: '/ralph ask Why?' })).toMatchObject({ asksFor: 'answer' });
    expect(review({ state: 'approved', body: 'Thanks' })).toEqual(SKIPPED);
    expect(review({ state: 'changes_requested' }, 'dismissed')).toEqual(SKIPPED);
  });

  test("the empty review that GitHub makes of Ralph's reply in a thread starts nothing", () => {
    expect(review({ state: 'commented', body: null })).toEqual(SKIPPED);
  });
});

describe('workflow runs', () => {
  const failure = { conclusion: 'failure', head_branch: 'ralph/issue-7', head_sha: 'abc', head_repository: { id: 1 } };
  const run = (fields) =>
    trigger('workflow_run', 'completed', { workflow_run: { ...failure, ...fields }, repository: { id: 1 } });

  test.each([{}, { conclusion: 'timed_out' }, { head_branch: 'ralph/issue-7-2' }])('%j asks for a repair', (fields) => {
    expect(run(fields)).toEqual({ kind: 'ci', issue: 7, commit: 'abc' });
  });

  test.each([
    { conclusion: 'success' },
    { conclusion: 'cancelled' },
    { conclusion: 'action_required' },
    { head_branch: 'ralph/issue-7-mine' },
    { head_branch: null },
    { head_repository: { id: 2 } },
    { head_repository: null },
  ])('%j does not', (fields) => expect(run(fields)).toEqual(SKIPPED));
});

test('a dispatch is a continuation only if that input is set', () => {
  const dispatch = (continuation) => trigger('workflow_dispatch', undefined, { inputs: { continuation } }).kind;
  expect([undefined, '', '1'].map(dispatch)).toEqual(['dispatch', 'dispatch', 'continuation']);
});
