import { createAccounts } from './accounts.js';
import { createArtifacts } from './artifacts.js';
import { createAttachments } from './attachments.js';
import { createClock } from './clock.js';
import { createIssues } from './issues.js';
import { createPulls } from './pulls.js';
import { createRateLimits } from './rate-limits.js';
import { createRepository } from './repository.js';
import { createRulesets } from './rulesets.js';
import { createRuns } from './runs.js';

/** Everything that GitHub knows about one repository. The services and the story are two ways in. */
export function createWorld({ settings, people, port, gitDir }) {
  const fullName = `${settings.owner}/${settings.repo}`;
  const origin = `http://127.0.0.1:${port}`;
  // The artifact library accepts only github.com, *.ghe.com and *.localhost.
  const serverUrl = `http://github.localhost:${port}`;
  let lastId = 1000;

  const world = {
    settings,
    fullName,
    repositoryId: 100,
    forkId: 200,
    urls: {
      origin,
      serverUrl,
      repositoryUrl: `${serverUrl}/${fullName}`,
      apiUrl: `${origin}/api/v3`,
      graphqlUrl: `${origin}/api/graphql`,
    },
    clock: createClock(),
    nextId: () => ++lastId,
    violations: [],
    pushes: [],
    statuses: [],
    /** What GitHub would notify people of, from any token. */
    notifications: [],
    /** By name: whether GraphQL reports the missing label as an error. */
    deletedLabels: new Map(),
    lfsObjects: new Map(),
  };
  world.rateLimits = createRateLimits(world);
  world.accounts = createAccounts(world, people);
  world.repository = createRepository(world, gitDir);
  world.rulesets = createRulesets(world);
  world.attachments = createAttachments(world);
  world.issues = createIssues(world);
  world.pulls = createPulls(world);
  world.runs = createRuns(world);
  world.artifacts = createArtifacts(world);
  return world;
}
