import { cachedExtract, once } from '../cache.js';
import { createShapes } from '../rest/shapes.js';

const EVENTS = [
  'issues',
  'issue_comment',
  'pull_request',
  'pull_request_review',
  'pull_request_review_comment',
  'push',
  'workflow_dispatch',
  'workflow_run',
];

/** GitHub's first published example of each action of each event. */
const examples = once(() =>
  cachedExtract(
    '@octokit/webhooks-examples/api.github.com/index.json',
    (text) =>
      JSON.parse(text)
        .filter(({ name }) => EVENTS.includes(name))
        .map(({ name, examples: all }) => ({
          name,
          payloads: all.filter((payload, index) => index === all.findIndex(({ action }) => action === payload.action)),
        })),
    EVENTS,
  ),
);

/** The published example, with what this story knows laid over it. */
export function createEvent(world, name, by, facts) {
  const shapes = createShapes(world);
  const { payloads } = examples().find((event) => event.name === name);
  const example = payloads.find(({ action }) => action === facts.action) ?? payloads[0];
  const payload = { ...example, organization: undefined, installation: undefined };

  for (const [key, fact] of Object.entries({ ...facts, repository: shapes.repository(), sender: shapes.user(by) })) {
    const isEntity = typeof fact === 'object' && 'id' in fact;
    payload[key] = isEntity ? { ...example[key], ...fact } : fact;
  }
  return { name, actor: by, payload: JSON.parse(JSON.stringify(payload)) };
}

/** A dispatch creates its run at once, so the run's time is the time of the dispatch however late its job starts. */
export function dispatchEvent(world, { inputs, branch, by }) {
  const run = world.runs.create({ event: 'workflow_dispatch', actor: by, branch });
  const given = Object.entries(inputs).filter(([, value]) => value !== undefined);
  const event = createEvent(world, 'workflow_dispatch', by, {
    inputs: Object.fromEntries(given.map(([name, value]) => [name, String(value)])),
    ref: `refs/heads/${branch}`,
    workflow: run.path,
  });
  return { ...event, runId: run.id };
}
