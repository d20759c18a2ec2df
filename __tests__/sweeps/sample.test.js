/** A few stories of each sweep. `npm run sweep` runs them all. */
import { beforeAll, test } from '@jest/globals';
import { crashCases } from './crash.js';
import { faultCases } from './fault.js';
import { pick } from './seeded.js';
import { rehearse } from './story.js';

const SEED = 1;

let rehearsal;
beforeAll(async () => void (rehearsal = await rehearse()));

test.each(['the runner is lost', 'main is killed'])('the story ships when %s at a step boundary', (death) => {
  const cases = crashCases(rehearsal).filter(({ name }) => name.startsWith(death));
  return pick(cases, SEED, death).run();
});

test.each(['API', 'git'])('the story ships when one %s request fails', (service) => {
  const cases = faultCases(rehearsal, SEED).filter(({ name }) => name.startsWith(service));
  return pick(cases, SEED, service).run();
});
