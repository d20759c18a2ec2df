import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { FamilyWorld } from './fake-family.js';
import { editing, says } from '../loop/scripted-turns.js';

const DEPTH = Number(process.env.RALPH_TEST_DEPTH ?? 1);
const MAX_JOBS = 400;

const child = (name, more) => ({ blockers: [], costs: [0.25], files: { [name]: name }, ...more });
const clashes = (files) => Object.values(files).filter((text) => text === 'clash').length > 1;

/** Resolves a conflict, and renames all but one of the things that clash. */
function mends(world, call) {
  const { checkout } = world;
  checkout.resolve();
  const [, ...others] = Object.keys(checkout.files).filter((path) => checkout.files[path] === 'clash');
  return editing(Object.fromEntries(others.map((path) => [path, 'renamed'])), says('COMPLETE'))(world, call);
}

function worldOf(children, settings, chance) {
  const world = new FamilyWorld(children, settings, chance);
  world.check = (_command, files) => (clashes(files) ? 'failed' : 'passed');
  return world;
}

const runParent = (world, options) => world.run({ worker: Array(10).fill(mends), ...options });

function finishJobs(world) {
  while (world.jobs.length > 0) world.step(0);
}

const merges = ({ repository }, { commit }) =>
  [...repository.commits.get(repository.remote).history].filter(
    (id) => repository.commits.get(id).parents[1] === commit,
  );

const stories = fc.record({
  children: fc
    .array(
      fc.record({
        after: fc.uniqueArray(fc.nat(), { maxLength: 3 }),
        costs: fc.array(fc.constantFrom(0.125, 0.5, 2), { minLength: 1, maxLength: 4 }),
        asks: fc.constantFrom(false, false, true),
        also: fc.constantFrom('nothing', 'clash', 'conflict'),
      }),
      { minLength: 1, maxLength: 7 },
    )
    .map((all) =>
      all.map(({ after, also, ...rest }, index) => ({
        ...rest,
        blockers: index === 0 ? [] : [...new Set(after.map((each) => (each % index) + 2))],
        // A child that came after another would see its file, and not clash with it.
        files: {
          [`part-${index}`]: also === 'clash' ? 'clash' : 'fine',
          ...(also === 'conflict' && { shared: `${index}` }),
        },
      })),
    ),
  max_cost_usd: fc.constantFrom(1, 4, 10, 100),
  max_parallel: fc.integer({ min: 1, max: 4 }),
  picks: fc.array(fc.nat(9), { maxLength: 300, size: 'max' }),
  mishaps: fc.uniqueArray(fc.nat(150), { maxLength: 12 }),
  crashes: fc.array(fc.option(fc.record({ at: fc.integer({ min: 1, max: 25 }), unsaved: fc.boolean() })), {
    maxLength: 8,
  }),
  artifactExpiresAt: fc.nat(12),
});

test('in any order of events, with lost dispatches and crashes, a family keeps its rules and comes to an end', async () => {
  const endings = new Set();
  await fc.assert(
    fc.asyncProperty(stories, async ({ children, picks, mishaps, crashes, artifactExpiresAt, ...settings }) => {
      let [picked, chances, parentJobs] = [0, 0, 0];
      const pick = () => picks[picked++] ?? 0;
      const world = worldOf(children, settings, {
        luck: () => (mishaps.includes(chances++) ? 'badly' : 'well'),
        interleaving: () => Array.from({ length: pick() % 4 }, pick),
      });

      let result = { status: 'PAUSED' };
      while (world.jobs.length > 0 || !['SHIPPED', 'BUDGET'].includes(result.status)) {
        if (world.jobs.length > 0 && (!world.isParentDispatched || pick() % 3 > 0)) {
          world.step(pick());
          continue;
        }
        // With nothing under way, this is upkeep. Only what waits for a person gets one.
        if (result.status === 'BLOCKED' && !world.isParentDispatched) {
          const asking = world.children.find(({ ending }) => ending?.status === 'BLOCKED');
          if (asking) Object.assign(asking, { asks: false, ending: { status: 'PAUSED', needsShare: true } });
          else world.askedAt += 1;
        }
        world.isParentDispatched = false;
        if (parentJobs === artifactExpiresAt) world.saved = undefined;
        result = await runParent(world, { crash: crashes[parentJobs] ?? undefined });
        expect(result.status).not.toBe('ERROR');
        expect(parentJobs++).toBeLessThan(MAX_JOBS);
      }

      endings.add(result.status);
      expect(world.violations).toEqual([]);
      expect(world.paid).toBeLessThanOrEqual(settings.max_cost_usd + 1e-5);
      if (result.status === 'BUDGET') {
        // A call that a crash cut off is charged an estimate.
        expect(world.paid + crashes.length * 0.5).toBeGreaterThanOrEqual(settings.max_cost_usd - 1e-5);
        return;
      }
      expect(world.children.map((each) => merges(world, each).length)).toEqual(children.map(() => 1));
      expect(clashes(world.repository.files())).toBe(false);
    }),
    { seed: 18, numRuns: 150 * DEPTH },
  );
  expect([...endings].sort()).toEqual(['BUDGET', 'SHIPPED']);
});

test('a child whose jobs keep being lost is started three times, and again when a maintainer asks', async () => {
  let luck = 'badly';
  const world = worldOf([child('a')], {}, { luck: () => luck });

  for (const start of [1, 2, 3]) expect([(await runParent(world)).status, world.dispatches]).toEqual(['PAUSED', start]);
  expect(await runParent(world)).toMatchObject({
    status: 'BLOCKED',
    isQuiet: false,
    message: expect.stringContaining('#2 was started 3 times'),
  });
  expect(world.dispatches).toBe(3);

  luck = 'well';
  world.askedAt += 1;
  await runParent(world);
  finishJobs(world);
  expect((await runParent(world)).status).toBe('SHIPPED');
});

test('a child that asked for a share, and whose jobs are lost from then on, is not started for ever', async () => {
  let luck = 'well';
  const world = worldOf([child('a', { costs: [20, 1] })], {}, { luck: () => luck });
  await runParent(world);
  finishJobs(world);
  luck = 'badly';

  const statuses = [];
  while (statuses.length < 5) statuses.push((await runParent(world)).status);
  expect(statuses).toEqual(['PAUSED', 'PAUSED', 'PAUSED', 'BLOCKED', 'BLOCKED']);
});

test('a worker that abandons the merge does not get a child counted as merged', async () => {
  const world = worldOf([child('a', { files: { shared: 'a' } }), child('b', { files: { shared: 'b', b: 'b' } })]);
  await runParent(world);
  finishJobs(world);
  const { commit } = world.checkout.constructor.prototype;
  const abandons = (...args) => {
    world.checkout.moveTo(world.checkout.at);
    world.checkout.commit = function (position) {
      this.commit = commit;
      return this.commit({ ...position, conflict: undefined });
    };
    return says('COMPLETE')(...args);
  };

  expect((await runParent(world, { worker: [abandons, mends] })).roles).toEqual([
    'worker',
    'worker',
    'reviewer',
    'security',
  ]);
  expect(merges(world, world.children[1])).toHaveLength(1);
});

test("the children's work is merged again after the parent's branch is deleted", async () => {
  const world = worldOf([child('a'), child('b', { blockers: [2] })]);
  await runParent(world);
  finishJobs(world);
  await runParent(world);
  finishJobs(world);
  world.repository.remote = null;

  expect((await runParent(world)).status).toBe('SHIPPED');
  expect(world.repository.files()).toMatchObject({ a: 'a', b: 'b' });
});

test('tokens are shared out as dollars are', async () => {
  const world = worldOf([child('a', { costs: Array(20).fill(0) }), child('b', { costs: Array(20).fill(0) })], {
    max_total_tokens: 9000,
  });
  let result = await runParent(world);
  expect(world.ledger.family.members.map(({ grant }) => grant.cap.tokens)).toEqual([3000, 3000]);

  while (result.status === 'PAUSED') {
    finishJobs(world);
    result = await runParent(world);
  }
  expect(result.message).toMatch(/^Spent 9000 of 9000 tokens/);
});
