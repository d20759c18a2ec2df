/** The fault sweep: each request of the story fails in turn, in a way that the seed chooses. */
import assert from 'node:assert/strict';
import { pick } from './seeded.js';
import { assertShipped, inStory } from './story.js';

const FAULTS = {
  'gets a 502': (faults, match) => faults.fail(match, { status: 502 }),
  'is dropped': (faults, match) => faults.drop(match),
  'loses its response': (faults, match) => faults.loseResponse(match),
  'meets the rate limit': (faults, match) => faults.rateLimit(match),
  'meets the secondary rate limit': (faults, match) => faults.rateLimit(match, { secondary: true }),
};
const EXPIRY = 'finds the token expired';
const CUT = ['is dropped', 'loses its response'];

/** Each is counted by itself, since checkpoints run beside the rest in no fixed order. */
const SERVICES = [
  { service: 'API', kinds: ['rest', 'graphql'], faults: [...Object.keys(FAULTS), EXPIRY] },
  { service: 'git', kinds: ['git'], faults: [...CUT, 'gets a 502', EXPIRY] },
  { service: 'artifact', kinds: ['artifact'], faults: CUT },
];

/**
 * A case's `run` says whether its fault struck. Checkpoints and the watch for a stop go by the clock, so a slow
 * rehearsal makes a few requests that a quicker story never reaches.
 */
export function faultCases({ requests }, seed) {
  return SERVICES.flatMap(({ service, kinds, faults }) =>
    requests
      .filter(({ kind }) => kinds.includes(kind))
      .map(({ operation }, index) => {
        const fault = pick(faults, seed, service, index);
        return {
          name: `${service} request ${index + 1} (${operation}) ${fault}`,
          run: () => (fault === EXPIRY ? expireAt(nth(kinds, index + 1)) : failOnce(fault, nth(kinds, index + 1))),
        };
      }),
  );
}

function nth(kinds, number) {
  let seen = 0;
  return ({ kind }) => kinds.includes(kind) && ++seen === number;
}

/** One passing fault costs no run and no model call. */
function failOnce(fault, match) {
  return inStory(async (story) => {
    const rule = FAULTS[fault](story.github.faults, match);
    const result = await story.run();

    assertShipped(story, result);
    assert.deepEqual(story.calls(), ['worker', 'worker', 'reviewer', 'worker', 'reviewer', 'security']);
    return rule.hits > 0;
  });
}

/** Every later request fails too, so it takes a second run. That repeats none of the worker's work. */
function expireAt(match) {
  return inStory(async (story) => {
    const token = story.github.token({ kind: 'app' });
    const rule = story.github.onRequest(match, token.expire);
    await story.run({ token });

    assertShipped(story, await story.run({ token: 'app' }));
    assert.equal(story.calls().filter((role) => role === 'worker').length, 3, 'The worker was paid twice');
    return rule.hits > 0;
  });
}
