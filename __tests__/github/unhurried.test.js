import { expect, test } from '@jest/globals';
import { UnhurriedPublisher } from '../../src/github/unhurried.js';
import { onIssue } from './issue-bench.js';

/** A run whose first iteration is pushed. `begins` publishes as the driver does when an activity starts. */
async function atWork() {
  const scene = await onIssue({ issue: { labels: ['ralph'] } });
  const { ralph } = scene;
  await ralph.read();
  ralph.works();
  ralph.publisher = new UnhurriedPublisher(ralph.publisher, { warn: (text) => ralph.warnings.push(text) });
  function begins(activity) {
    ralph.record({ type: 'began', activity });
    return ralph.publishes();
  }
  return { ...scene, begins };
}

const nextWrite = (github) => github.waitForRequest('issues/update-comment');

test('the first checks open the pull request at once', async () => {
  const { github, issue, begins } = await atWork();

  await begins('checking');

  expect(github.pullRequests).toHaveLength(1);
  expect(issue.statusComment.body).toContain('Running the checks');
});

test('quick checks cost no request, and the next paid call is in the ledger before it starts', async () => {
  const { github, issue, begins } = await atWork();
  await begins('working');
  const before = github.requests.length;

  await begins('checking');
  await begins('reviewing');

  expect(github.requests).toHaveLength(before + 1);
  expect(issue.statusComment.body).toMatch(/"calls":1[^]*The reviewer is reading/);
});

test('slow checks are announced, and that never lands on top of what follows', async () => {
  const { github, issue, begins } = await atWork();
  await begins('working');
  const announcing = nextWrite(github);

  await begins('checking');
  const { body: announcement } = await announcing;
  await begins('reviewing');

  expect(announcement.body).toContain('Running the checks');
  expect(issue.statusComment.body).toContain('The reviewer is reading');
});

test('an announcement that fails is a warning', async () => {
  const { github, ralph, begins } = await atWork();
  await begins('working');
  const announcing = nextWrite(github);
  github.faults.fail('issues/update-comment', { status: 403 });

  await begins('checking');
  await announcing;
  await begins('reviewing');

  expect(ralph.warnings).toEqual([expect.stringContaining('Could not report')]);
});
