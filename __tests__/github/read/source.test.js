import { describe, expect, test } from '@jest/globals';
import { onIssue, onShippedIssue, times } from '../issue-harness.js';

const LABELLED = { issue: { labels: ['ralph'] } };
const stopped = (message) => ({ status: 'STOPPED', message: expect.stringMatching(message) });
const thread = (body, more) => ({ path: 'slug.js', body, ...more });

function relabel(issue) {
  issue.unlabelled();
  issue.labelled();
}

describe('commands', () => {
  test('context adds a note once, and clear removes them all', async () => {
    const { issue, pull, ralph } = await onShippedIssue();
    issue.commented('/ralph context\r\nUse dashes.');
    pull.commented('/ralph context Keep digits.');

    await ralph.read();
    expect((await ralph.newRun().read()).text).toMatch(/Lower-case it\.\n\n## Notes\n\nUse dashes\.\n\nKeep digits\.$/);

    issue.commented('/ralph context clear');
    expect((await ralph.read()).text).not.toContain('Notes');
  });

  test('a note is not added twice when the reading that found it fails', async () => {
    const { github, issue, pull, ralph } = await onShippedIssue();
    pull.reviewed();
    issue.commented('/ralph context Use dashes.');
    github.faults.fail(({ body }) => body?.query?.includes('reviewThreads'), { status: 403 });

    await expect(ralph.read()).rejects.toThrow();
    await ralph.read();

    expect(ralph.notes.read()).toBe('Use dashes.\n');
  });

  test('reset is reported once, and clears only the notes before it', async () => {
    const { issue, ralph } = await onIssue(LABELLED);
    for (const command of ['context Old.', 'reset', 'context New.']) issue.commented(`/ralph ${command}`);

    expect((await ralph.read()).reset).toBe(true);
    expect((await ralph.read()).reset).toBe(false);
    expect(ralph.notes.read()).toBe('New.\n');
  });

  test.each([
    ['a comment', ({ issue }) => issue.commented('Go on.')],
    ['an edit', ({ issue }) => issue.edited('Use dashes.')],
    ['the label', ({ issue }) => relabel(issue)],
    ['a review', ({ pull }) => pull.reviewed()],
  ])("stop holds until %s of a maintainer's", async (_, goOn) => {
    const { issue, pull, ralph } = await onShippedIssue();
    pull.commented('/ralph stop');
    issue.commented('Go on.', { by: 'stranger' });
    expect((await ralph.read()).halt).toEqual(stopped(/Told to stop/));

    goOn({ issue, pull });
    expect((await ralph.newRun().read()).halt).toBeUndefined();
  });
});

describe('reviews', () => {
  test('threads are not read until someone asks', async () => {
    const { pull, ralph } = await onShippedIssue();
    pull.reviewed({ state: 'commented', threads: [thread('Use dashes.')] });
    pull.commented('A remark.');
    expect((await ralph.read()).changed).toBe(false);

    pull.commented('/ralph-review\r\n\r\nKeep it short.\r\nThanks.');
    expect((await ralph.read()).text).toMatch(/Keep it short\.\nThanks\.[^]*maintainer: Use dashes\./);
  });

  test('an open thread comes with its place and hunk, even when outdated, and a resolved one not at all', async () => {
    const { pull, ralph } = await onShippedIssue();
    const outdated = thread('Use dashes.', { line: 3, outdated: true, diffHunk: '@@ -1 +1 @@\n+old line' });
    pull.reviewed({ threads: [outdated, thread('Settled.', { resolved: true })] });

    const { text } = await ralph.read();

    expect(text).toMatch(/at slug\.js:3\n[^]*\+old line[^]*Use dashes\./);
    expect(text).not.toContain('Settled.');
  });

  test('neither resolving a thread nor replying in it changes the request', async () => {
    const { github, pull, ralph } = await onShippedIssue();
    pull.reviewed({ threads: [thread('Use dashes.'), thread('Keep digits.')] });
    await ralph.read();

    github.world.clock.tick();
    github.world.pulls.reply(pull, pull.threads[0], 'Thinking aloud.', 'maintainer');
    pull.threads[1].resolved = true;
    const reading = await ralph.read();

    expect(reading.changed).toBe(false);
    expect(reading.text).not.toMatch(/Thinking aloud|Keep digits/);
  });

  test("the draft review of a personal token's owner is not read", async () => {
    const { pull, ralph } = await onShippedIssue({ token: { kind: 'personal' } });
    pull.reviewed({ state: 'pending', body: '/ralph-review Unfinished.', threads: [thread('Unfinished.')] });
    pull.reviewed({ body: 'Use dashes.' }, { by: 'developer' });

    const { text } = await ralph.read();

    expect(text).toContain('Use dashes.');
    expect(text).not.toContain('Unfinished.');
  });

  test('the command is a setting', async () => {
    const { pull, ralph } = await onShippedIssue({ settings: { ralph_review_command: '/fix' } });
    pull.reviewed({ state: 'commented', body: '/fix But this.' });
    pull.commented('/ralph-review Not this.');

    expect((await ralph.read()).text.match(/\w+ this/g)).toEqual(['But this']);
  });
});

describe('ends', () => {
  test.each([
    [/label/, ({ issue }) => issue.unlabelled({ by: 'triager' })],
    [/issue is closed/, ({ issue }) => issue.closed()],
    [/request 2 was closed/, ({ pull }) => pull.closed()],
  ])('the work stops: %s', async (reason, end) => {
    const scene = await onShippedIssue();
    end(scene);
    expect((await scene.ralph.read()).halt).toEqual(stopped(reason));
  });

  test('a closed pull request is taken up by the label or a dispatch, and not by a comment', async () => {
    const { github, issue, pull, ralph } = await onShippedIssue();
    pull.closed();
    issue.commented('Go on.');
    expect((await ralph.newRun().read()).halt).toEqual(stopped(/was closed/));

    const dispatchedAt = Date.parse(github.world.clock.tick());
    expect((await ralph.newRun({ dispatchedAt }).read()).halt).toBeUndefined();
  });

  test('each reopening after a merge moves on to the next branch', async () => {
    const { issue, pull, ralph } = await onShippedIssue();
    pull.merged();
    issue.reopened();
    const second = await ralph.ships();
    second.merged();
    issue.reopened();

    expect(second.head).toBe('ralph/issue-1-2');
    expect(await ralph.newRun().read()).toMatchObject({ branch: 'ralph/issue-1-3', halt: undefined });
  });

  test('the worker on the next branch is told that later commits did not come along', async () => {
    const { issue, pull, ralph } = await onShippedIssue();
    pull.merged();
    issue.reopened();

    await ralph.read();

    expect(ralph.state.notices).toEqual([expect.stringContaining('came after the merge is not here')]);
  });

  test('a merge that leaves the issue open asks for nothing more', async () => {
    const { pull, ralph } = await onShippedIssue();
    pull.edited('No keyword.');
    pull.merged();

    expect(await ralph.read()).toMatchObject({ branch: 'ralph/issue-1', halt: stopped(/is merged/) });
  });
});

describe('long lists', () => {
  const queries = (github) => github.requests.filter(({ kind }) => kind === 'graphql').length;

  test('every comment is read in order, and the next look takes one request', async () => {
    const { github, issue, ralph } = await onIssue(LABELLED);
    times(250, (index) => issue.commented(`${index}`));
    await ralph.read();
    issue.commented('250');
    const before = queries(github);

    const { pieces } = await ralph.read();

    expect(pieces.slice(2).map(({ text }) => Number(text))).toEqual([...Array(251).keys()]);
    expect(queries(github) - before).toBe(1);
  });

  test('every thread is read', async () => {
    const { pull, ralph } = await onShippedIssue();
    pull.reviewed({ threads: Array.from({ length: 120 }, (_, index) => thread(`${index}`, { diffHunk: '@@' })) });

    const { pieces } = await ralph.read();

    const said = pieces.filter(({ kind }) => kind === 'thread').map(({ text }) => text);
    expect(said).toEqual(Array.from({ length: 120 }, (_, index) => `maintainer: ${index}`));
  });

  test('a hundred later comments and replies on the pull request push nothing out of the request', async () => {
    const { github, pull, ralph } = await onShippedIssue();
    pull.commented('/ralph-review Keep it short.');
    pull.reviewed({ body: 'Not yet.', threads: [thread('Use dashes.')] });
    const { text } = await ralph.read();

    times(110, () => pull.commented('Me too', { by: 'stranger' }));
    times(110, () => github.world.pulls.reply(pull, pull.threads[0], 'Me too', 'stranger'));

    expect(text).toMatch(/Keep it short[^]*Not yet[^]*Use dashes/);
    expect(await ralph.newRun().read()).toMatchObject({ text, changed: false });
  });

  test("Ralph's pull request is found behind a hundred from forks", async () => {
    const { github, branch, pull, ralph } = await onShippedIssue();
    const fork = { head: branch, base: 'main', title: 'Mine', body: '', by: 'stranger', forkSha: pull.headSha };
    times(105, () => github.world.pulls.open(fork));

    expect((await ralph.newRun().reader.look(branch)).pull.number).toBe(pull.number);
  });
});
