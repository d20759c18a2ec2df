import { expect, test } from '@jest/globals';
import { onIssue } from '../issue-harness.js';

test("looks that can wait are spread out as GraphQL's hourly limit falls", async () => {
  const { github, ralph } = await onIssue({ issue: { labels: ['ralph'] } });
  const { quota } = ralph.reader.github;
  const minutes = [];

  for (const graphql of [0, 248, 249, 490]) {
    github.rateLimits.spend({ graphql });
    await ralph.read();
    minutes.push(Math.round(quota.intervalMs / 60_000));
  }

  expect(minutes).toEqual([0, 2, 6, 10]);
});
