import { describe, expect, test } from '@jest/globals';
import { connect, defaultBranchOf } from '../../src/github/client.js';
import { createOnce, NO_RETRY } from '../../src/github/requests/retries.js';
import { startGitHub } from '../stand-ins/github/index.js';
import { startProxy } from '../stand-ins/github/proxy.js';
import { closing } from '../support/action.js';

async function start({ permissions, envFor = () => ({}), onWarning } = {}) {
  const github = closing(await startGitHub());
  const issue = github.openIssue();
  const token = github.token({ kind: 'app', permissions });
  const warnings = [];
  const client = await connect({
    ...github,
    repository: `${github.owner}/${github.repo}`,
    token: token.value,
    env: await envFor(github),
    log: {
      warn(text) {
        warnings.push(text);
        onWarning?.();
      },
    },
  });
  const { api, repo } = client;
  const target = { ...repo, issue_number: issue.number };
  const query =
    'query($owner: String!, $repo: String!) { repository(owner: $owner, name: $repo) { issue(number: 1) { title } } }';
  return {
    ...{ github, issue, token, client, warnings },
    REST: () => api.issues.get(target),
    GraphQL: () => api.graphql(query, repo),
    comment: () =>
      createOnce(
        client.waits,
        async () => (await api.issues.createComment({ ...target, body: 'Hello', ...NO_RETRY })).data,
        async () => (await api.issues.listComments(target)).data[0],
      ),
  };
}

describe.each(['REST', 'GraphQL'])('a %s request', (kind) => {
  test('is sent again after a dropped connection', async () => {
    const { github, [kind]: ask } = await start();
    github.faults.drop(1);

    await ask();

    expect(github.requests).toHaveLength(2);
  });

  test('waits out a short rate limit, and says so', async () => {
    const { github, warnings, [kind]: ask } = await start();
    github.faults.rateLimit(1, { seconds: 0 });

    await ask();

    expect(github.requests).toHaveLength(2);
    expect(warnings).toEqual([expect.stringContaining('rate limit')]);
  });

  test.each([false, true])('pauses the run at a rate limit that outlasts it (secondary: %s)', async (secondary) => {
    const { github, client, [kind]: ask } = await start();
    client.waits.deadline = Date.now() + 20 * 60_000;
    github.faults.rateLimit(1, { seconds: 25 * 60, secondary });

    await expect(ask()).rejects.toMatchObject({
      outcome: {
        status: 'PAUSED',
        message: expect.stringMatching(/^GitHub's rate limit is reached\. Run Ralph again/),
      },
    });
    expect(github.requests).toHaveLength(1);
  });

  test('waits 25 minutes if the run has them, until it is told to stop', async () => {
    const stopping = new AbortController();
    const {
      github,
      client,
      warnings,
      [kind]: ask,
    } = await start({ onWarning: () => stopping.abort(new Error('Enough.')) });
    Object.assign(client.waits, { stop: stopping.signal, deadline: Date.now() + 30 * 60_000 });
    github.faults.rateLimit(1, { seconds: 25 * 60 });

    await expect(ask()).rejects.toMatchObject({ outcome: { status: 'STOPPED' } });
    expect(warnings).toEqual([expect.stringMatching(/Waiting 150\d seconds/)]);
  });

  test('follows the retry-after of a bare 429', async () => {
    const { github, warnings, [kind]: ask } = await start();
    github.faults.fail(1, { status: 429, message: 'Too Many Requests', headers: { 'retry-after': 1 } });

    await ask();

    expect(warnings).toEqual([expect.stringContaining('Waiting 1 seconds')]);
  });

  test('is sent four times in an outage, also after a stop', async () => {
    const { github, client, [kind]: ask } = await start();
    client.waits.stop = AbortSignal.abort();
    github.faults.fail(1, { status: 502, times: Infinity });

    await expect(ask()).rejects.toThrow('GitHub did not answer');
    expect(github.requests).toHaveLength(4);
  });

  test('fails at once with an expired token, and names the cause', async () => {
    const { github, token, [kind]: ask } = await start();
    token.expire();

    await expect(ask()).rejects.toThrow(/^GitHub refused the token.*expires after an hour\. \(\w+ \//);
    expect(github.requests).toHaveLength(1);
  });
});

test('the last answer before the GraphQL limit is still an answer', async () => {
  const { github, GraphQL } = await start();
  github.faults.fail(1, { status: 200, headers: { 'x-ratelimit-remaining': 0 } });

  await GraphQL();

  expect(github.requests).toHaveLength(1);
});

test.each([
  ['its response is lost', (faults) => faults.loseResponse(1)],
  ['it gets a 502', (faults) => faults.fail(1, { status: 502 })],
  ['it meets the secondary rate limit', (faults) => faults.rateLimit(1, { secondary: true })],
])('a comment is made exactly once when %s', async (_, disturb) => {
  const { github, issue, comment } = await start();
  const rule = disturb(github.faults);

  const { id } = await comment();

  expect(rule.hits).toBe(1);
  expect(issue.comments).toEqual([expect.objectContaining({ id })]);
});

test('a secondary limit on creating content pauses a run that has no minute left', async () => {
  const { github, issue, client, comment } = await start();
  github.settings.rateLimits.creationsAMinute = 1;
  client.waits.deadline = Date.now();
  await comment();

  await expect(comment()).rejects.toMatchObject({ outcome: { status: 'PAUSED' } });
  expect(issue.comments).toHaveLength(1);
});

test('a missing permission is named, and not tried again', async () => {
  const { github, comment } = await start({ permissions: { issues: 'read', 'pull-requests': 'read' } });

  await expect(comment()).rejects.toThrow("Check the job's `permissions`");
  expect(github.requests).toHaveLength(1);
});

test.each([
  ['http_proxy', {}, true],
  ['HTTP_PROXY', {}, true],
  ['http_proxy', { NO_PROXY: '127.0.0.1' }, false],
])('%s with %j decides whether requests take the proxy', async (name, more, isProxied) => {
  let proxy;
  const { client } = await start({
    async envFor(github) {
      proxy = closing(await startProxy(github));
      return { [name]: proxy.url, ...more };
    },
  });

  expect(await defaultBranchOf(client)).toBe('main');
  expect(proxy.tunnels.length > 0).toBe(isProxied);
});
