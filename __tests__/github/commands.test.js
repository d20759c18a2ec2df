import { describe, expect, test } from '@jest/globals';
import { commandIn, commandOnPullIn, REQUEST } from '../../src/github/commands.js';
import { onIssue, onShippedIssue, SECRET } from './issue-harness.js';

const LABELLED = { issue: { labels: ['ralph'] } };

test.each([
  ['/ralph use dashes', 'work', 'use dashes'],
  ['  /RALPH\r\n\r\nUse dashes.\r\n', 'work', 'Use dashes.'],
  ['/ralph: use dashes', 'work', 'use dashes'],
  ['/ralph\u00a0retry', 'work', 'retry'],
  ['/ralph help me with the tests', 'work', 'help me with the tests'],
  ['/ralph stopwatch is off by one', 'work', 'stopwatch is off by one'],
  ['/ralph stop.js is broken', 'work', 'stop.js is broken'],
  ['/ralph 日本語にして', 'work', '日本語にして'],
  ['/ralph reset \r\nUse dashes.', 'work', 'Use dashes.'],
  ['/ralph reset the counter on logout', 'nothing', 'the counter on logout'],
  ['/ralph stop using lodash', 'stop', 'using lodash'],
  ['/ralph Stop!', 'stop', ''],
  ['/ralph ask: why?', 'answer', 'why?'],
  ...['', ' help', ' Help?', ' ?', ' stpo', ' rest', ' reset.', ' ask', ' context', ' contxet', ' review'].map(
    (word) => [`/ralph${word}`, 'nothing', word.trim()],
  ),
])('%j asks for %s', (body, asksFor, argument) => {
  expect(commandIn(body)).toMatchObject({ command: { asksFor }, argument });
});

test.each(['/ralphy go', 'Try /ralph stop', '> /ralph stop', '`/ralph stop`', '/ralph-review'])(
  '%j is no command',
  (body) => {
    expect(commandIn(body)).toBeUndefined();
  },
);

test('a review command that starts like the others is a request, and hides none of them', () => {
  expect(commandOnPullIn('/ralph review', '/ralph review')).toEqual({ command: REQUEST, argument: '' });
  expect(commandOnPullIn('/ralph review Be brief', '/ralph review')).toEqual({
    command: REQUEST,
    argument: 'Be brief',
  });
  expect(commandOnPullIn('/ralph stop', '/ralph').command.asksFor).toBe('stop');
});

describe('a reply', () => {
  async function repliesAfter({ github, ralph }) {
    github.notifications.length = 0;
    await ralph.newRun().replies.replyToCommands(ralph.state);
    return github.notifications.map(({ on, to, text }) => [on, ...to, text]);
  }

  test('goes where each command was given, once', async () => {
    const scene = await onShippedIssue();
    const { issue, pull } = scene;
    issue.commented('/ralph context Keep digits, @developer');
    pull.commented('/ralph stpo');
    pull.reviewed({ state: 'commented', body: '/ralph reset the counter' });
    issue.commented('/ralph help', { by: 'stranger' });

    expect(await repliesAfter(scene)).toEqual([
      [1, 'Noted for every later prompt: `Keep digits, @developer`'],
      [2, expect.stringMatching(/Did you mean `\/ralph stop`\?[^]*`\/ralph ask QUESTION`[^]*`\/ralph-review`/)],
      [2, expect.stringMatching(/^Nothing was reset[^]*`reset the counter`[^]*To ask for work/)],
    ]);
    expect(await repliesAfter(scene)).toEqual([]);
    expect((await scene.ralph.read()).reset).toBe(false);
  });

  test('to a command in a review thread is in that thread', async () => {
    const scene = await onShippedIssue();
    scene.pull.reviewed({ state: 'commented', threads: [{ path: 'slug.js', body: '/ralph help' }] });

    expect([(await repliesAfter(scene)).length, (await repliesAfter(scene)).length]).toEqual([1, 0]);
    expect(scene.pull.threads[0].comments[1].body).toContain('/ralph stop');
  });

  test('to a stop with more words says what was understood, and shows no secret', async () => {
    const scene = await onIssue(LABELLED);
    scene.issue.commented(`/ralph stop using ${SECRET}`);

    expect(await repliesAfter(scene)).toEqual([
      [1, expect.stringMatching(/Ralph stops[^]*`using \*\*\*`[^]*To ask for work/)],
    ]);
    expect((await scene.ralph.read()).halt.status).toBe('STOPPED');
  });

  test('to a request that cannot be taken up says why', async () => {
    const scene = await onShippedIssue();
    scene.pull.closed();
    scene.issue.commented('/ralph Use dashes');

    expect(await repliesAfter(scene)).toEqual([[1, expect.stringMatching(/has to wait[^]*request 2 was closed/)]]);
  });

  test("is not held back by a stranger's copy of its marker, nor repeated once a person has deleted it", async () => {
    const scene = await onShippedIssue();
    const { issue, ralph } = scene;
    issue.commented('/ralph help');
    await repliesAfter(scene);
    const reply = issue.comments.at(-1);
    issue.commentDeleted(reply);
    issue.commented(reply.body, { by: 'stranger' });
    expect(await repliesAfter(scene)).toHaveLength(1);

    await ralph.publisher.tellPeople(ralph.state);
    await ralph.publishes();
    issue.commentDeleted(issue.comments.at(-1));
    expect(await repliesAfter(scene)).toEqual([]);
  });
});

describe('the request', () => {
  test('gains nothing from a question or a call for help, which lift no stop either', async () => {
    const { issue, ralph } = await onShippedIssue();
    for (const body of ['/ralph ask Why?', '/ralph help', '/ralph reset the counter']) issue.commented(body);
    expect(await ralph.read()).toMatchObject({ changed: false, questions: [{ text: 'Why?' }] });

    for (const body of ['/ralph stop', '/ralph ask Why?', '/ralph hlep']) issue.commented(body);
    expect((await ralph.read()).halt.status).toBe('STOPPED');
  });

  test('keeps the lines that follow a reset', async () => {
    const { issue, ralph } = await onIssue(LABELLED);
    issue.commented('/ralph reset\r\nUse dashes.');
    expect(await ralph.read()).toMatchObject({
      reset: true,
      text: expect.stringMatching(/maintainer\n\nUse dashes\.$/),
    });
  });

  test('takes in what maintainers wrote on the pull request up to a round, and nothing later', async () => {
    const { pull, ralph } = await onShippedIssue();
    pull.commented('One.');
    pull.reviewed({ state: 'approved', body: 'Two.' }, { by: 'developer' });
    pull.reviewed({ state: 'dismissed', body: 'Withdrawn.' });
    pull.commented('Unwelcome.', { by: 'triager' });
    expect((await ralph.read()).changed).toBe(false);

    pull.reviewed({ body: 'Three.' });
    pull.commented('Later.');
    expect((await ralph.read()).text.match(/^\w+\.$/gm)).toEqual(['One.', 'Two.', 'Three.']);
  });

  test('takes in a thread in which work is asked for', async () => {
    const { pull, ralph } = await onShippedIssue();
    pull.reviewed({ state: 'commented', threads: [{ path: 'slug.js', body: 'Is this right?' }] });
    pull.commentedInThread(pull.threads[0], '/ralph No, so fix it.');

    expect((await ralph.read()).text).toMatch(/at slug\.js:1[^]*Is this right\?\n\nmaintainer: No, so fix it\./);
  });

  test("on an issue without the label is taken up, and approves no stranger's text", async () => {
    const [own, theirs] = [await onIssue(), await onIssue({ issue: { by: 'stranger' } })];
    for (const { issue } of [own, theirs]) issue.commented('/ralph Go ahead');

    expect((await own.ralph.read()).halt).toBeUndefined();
    expect((await theirs.ralph.read()).halt).toMatchObject({
      status: 'BLOCKED',
      message: expect.stringContaining('not approved'),
    });
  });
});
