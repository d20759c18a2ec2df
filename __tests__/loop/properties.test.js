/** Whatever agents, people and machines do, these hold. They are judged by the world's records. */
import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { treeOf } from './fake-git.js';
import * as turns from './scripted-turns.js';
import { hatsIn, MINUTE, World } from './fake-ports.js';

const { advancing, approves, chats, cutOff, emits, fails, meanwhile, promises, says } = turns;
/** Multiplies the number of stories, for a deeper search than `npm test` has time for. */
const DEPTH = Number(process.env.RALPH_TEST_DEPTH ?? 1);
const MAX_REPAIRS = 3;
const PLAN = '## Plan\n\n- [ ] One\n- [ ] Two\n';
const HATS = `
event_loop: { starting_event: build, required_events: [built] }
hats:
  builder: { triggers: [build], publishes: [built], default_publishes: built }
  critic: { triggers: [built], publishes: [build], max_activations: 2 }`;

const AGENDAS = {
  'a request': { body: 'want-0' },
  'a checklist': { body: `want-0\n\n${PLAN}` },
  'a plan file': { body: 'want-0', files: { 'PLAN.md': PLAN }, plan: 'PLAN.md' },
  hats: { body: 'want-0', agenda: 'hats', hats: hatsIn(HATS) },
};

const fresh = (world) => (world.serial = (world.serial ?? 0) + 1);
const PEOPLE = {
  nothing() {},
  edit: (world) => (world.body = world.body.replace(/want-\d+/, `want-${fresh(world)}`)),
  comment: (world) => world.comments.push(`want-${fresh(world)}`),
  push: (world) => world.repository.pushToBranch({ 'theirs.js': `${fresh(world)}` }),
  pushBug: (world) => world.repository.pushToBranch({ 'code.js': `bug of theirs ${fresh(world)}` }),
  moveBase: (world) => world.repository.pushToBase({ 'base.js': `${fresh(world)}` }),
  clashOnBase: (world) => {
    world.hasClashed = true;
    world.repository.pushToBase({ 'code.js': `theirs ${fresh(world)}` });
  },
  deleteBranch: (world) => (world.repository.remote = null),
  winRace: (world) => (world.repository.rejections = 1),
  winEveryRace: (world) => (world.repository.rejections = 5),
  breakCi: (world) => (world.ci = () => [{ name: 'build', excerpt: 'red' }]),
  mendCi: (world) => (world.ci = () => []),
  stop: (world) => world.stop?.(),
};

const MISHAPS = {
  outage: fails('transient'),
  badKey: fails('fatal'),
  usageLimit: (world) => fails('usage-limit', world.now + 20 * MINUTE)(),
  outOfTurns: cutOff('turns'),
  outOfTime: cutOff('time'),
  stopped: cutOff('stop'),
  prose: chats('DO NOT SHIP'),
};
const finishes = (world, call) => (call.hat ? promises : says('COMPLETE'))(world, call);
const handsOver = (world, call) => (call.hat ? emits('built', 'build') : says('IN_PROGRESS'))(world, call);
const WORKER = {
  finishes: advancing(finishes),
  handsOver: advancing(handsOver),
  breaks: advancing(finishes, 'bug'),
  addsTest: turns.editing({ 'code.test.js': 'needs code' }, advancing(finishes)),
  goesBack: turns.editing({ 'code.js': 'first try' }, finishes),
  ticks: turns.editing({ 'PLAN.md': PLAN.replaceAll('[ ]', '[x]') }, finishes),
  idles: finishes,
  dawdles: handsOver,
  asks: turns.asks('Which?'),
  halfDone: advancing(cutOff('time')),
};
const GATE = { approves, refuses: turns.refuses() };

const nameIn = (table) => fc.constantFrom(...Object.keys(table));
const mostly = (usual, rare) => fc.oneof({ weight: 4, arbitrary: usual }, { weight: 1, arbitrary: rare });
const turnsOf = (table, maxLength) =>
  fc.array(fc.tuple(mostly(nameIn(table), nameIn(MISHAPS)), mostly(fc.constant('nothing'), nameIn(PEOPLE))), {
    maxLength,
  });
const jobs = fc.record({
  before: fc.oneof(fc.constantFrom('nothing', 'edit'), nameIn(PEOPLE)),
  // Only a worker that keeps the tree as it is meets remembered verdicts and the stall rule.
  worker: fc.oneof(
    turnsOf(WORKER, 6),
    turnsOf(WORKER, 6),
    turnsOf({ idles: WORKER.idles, dawdles: WORKER.dawdles }, 9),
  ),
  reviewer: turnsOf(GATE, 4),
  security: turnsOf(GATE, 2),
  crash: fc.option(fc.record({ at: fc.integer({ min: 2, max: 40 }), unsaved: fc.boolean() }), { freq: 2 }),
  sameCheckout: fc.boolean(),
});
const stories = fc.record({
  settings: fc.record({
    max_iterations: fc.integer({ min: 1, max: 8 }),
    max_cost_usd: fc.constantFrom(25, 25, 3),
    escalation_model: fc.constantFrom(undefined, 'opus'),
    final_checks: fc.constantFrom([], ['slow']),
    checks: fc.constantFrom(['test'], ['lint', 'test'], []),
    checksDetected: fc.boolean(),
    preflight: fc.boolean(),
    autofix: fc.constantFrom([], ['format']),
  }),
  jobs: fc.array(jobs, { minLength: 1, maxLength: 4 }),
});

function scripted(world, job) {
  const act = (name) => {
    if (name !== 'nothing') world.lastDisturbed = world.calls.length;
    PEOPLE[name](world);
  };
  const all = { ...WORKER, ...GATE, ...MISHAPS };
  const list = (role) => job[role].map(([turn, person]) => meanwhile(() => act(person), all[turn]));
  act(job.before);
  const sameCheckout = job.sameCheckout && world.runs > 0;
  return {
    worker: list('worker'),
    reviewer: list('reviewer'),
    security: list('security'),
    crash: job.crash,
    sameCheckout,
  };
}

const tagged = (tag, prompt) => new RegExp(`<${tag}>(.*?)</${tag}>`, 's').exec(prompt)?.[1];
const wantsIn = (text = '') => text.match(/want-\d+/g)?.join();
const requestOf = (call) => wantsIn(tagged('request', call.prompt));
const verdictOf = (call) => call.result.answer?.verdict;

function expectShippedHonestly({ checkout, repository, config, calls, checkRuns, body, comments, ciReports }) {
  const tree = treeOf(repository.files());
  const mergeBase = repository.mergeBase(repository.remote, repository.base);
  expect(tree).not.toBe(treeOf(repository.files(mergeBase)));
  expect(ciReports.at(-1)).not.toEqual({ commit: repository.remote, isRed: true });

  expect(checkout.conflictsWithBase()).toBe(false);

  const passed = checkRuns.filter((run) => run.tree === tree && run.ending === 'passed').map((run) => run.command);
  expect(passed).toEqual(expect.arrayContaining([...config.checks, ...config.final_checks]));

  const onHead = calls.filter((call) => call.tree === tree && call.mergeBase === mergeBase);
  const reviews = onHead.filter((call) => verdictOf(call) === 'SHIP' && !tagged('item', call.prompt));
  expect(reviews.map(requestOf)).toContain(wantsIn([body, ...comments].join()));
  expect(onHead.map(verdictOf)).toContain('PASS');
}

function expectWithinLimits({ config, calls, ciReports, hasClashed }) {
  let spent = 0;
  for (const call of calls) {
    expect(spent).toBeLessThan(config.max_cost_usd);
    expect(call.at + call.timeoutMs).toBeLessThanOrEqual(call.runStartedAt + 48 * MINUTE);
    if (call.result.kind !== 'failed') spent += turns.PRICE;
  }
  const work = calls.filter((call) => call.role === 'worker');
  for (const request of new Set(work.map(requestOf))) {
    const own = work.filter((call) => requestOf(call) === request);
    const repairs = MAX_REPAIRS * [ciReports.some((report) => report.isRed), hasClashed].filter(Boolean).length;
    expect(new Set(own.map((call) => call.iteration)).size).toBeLessThanOrEqual(config.max_iterations + repairs);
  }
}

/** Left alone, a worker that changes nothing gets two turns at a request with each model. */
function expectNoIdling(world, run) {
  if (world.config.hats || world.calls.some((call) => tagged('item', call.prompt))) return;
  const undisturbed = world.calls.slice(world.lastDisturbed ?? 0).filter((call) => run.calls.includes(call));
  const ended = undisturbed.filter((call) => call.role === 'worker' && call.result.kind === 'ended');
  const changes = undisturbed.filter((call) => call.changedFiles).length;
  if (changes === 0) expect(ended.length).toBeLessThanOrEqual(world.config.escalation_model ? 4 : 2);
}

function expectNothingFalls({ saves }) {
  const fell = (save, index) => save.iteration < saves[index].iteration || save.costUsd < saves[index].costUsd;
  expect(saves.slice(1).filter(fell)).toEqual([]);
}

/** `forgotten` are the results that a crash kept from being saved. */
function expectNothingPaidTwice({ config, calls, checkRuns }, forgotten) {
  const verdicts = calls.filter((call) => verdictOf(call) && !forgotten.has(call));
  const inputs = ({ role, tree, mergeBase, prompt }) =>
    [
      role,
      tree,
      mergeBase,
      wantsIn(tagged('request', prompt)),
      tagged('item', prompt),
      /left for a person.*?\n\n/s.exec(prompt),
    ].join();
  const checks = checkRuns.filter(({ command }) => [...config.checks, ...config.final_checks].includes(command));
  const passes = checks.filter((run) => run.ending === 'passed' && !forgotten.has(run));
  const paid = [...verdicts.map(inputs), ...passes.map(({ command, tree }) => `${command} ${tree}`)];
  expect(paid).toEqual([...new Set(paid)]);
}

const SETTLED = ['SHIPPED', 'NO_CHANGE', 'MAX_ITERATIONS', 'BUDGET', 'STALLED', 'BLOCKED'];
const OUTSIDE_CAUSES = /A (fatal|passing) failure|was rejected 5 times|gave no valid verdict/;

async function play(agenda, story, seen) {
  const world = new World({ ...agenda, ...story.settings });
  const plain = world.check;
  world.check = (command, files) => (files['code.test.js'] && !files['code.js'] ? 'failed' : plain(command, files));
  const forgotten = new Set();

  for (const job of story.jobs) {
    const run = await world.run(scripted(world, job));
    seen.add(run.status);
    if (run.status === 'CRASHED' && job.crash.unsaved) forgotten.add(run.calls.at(-1)).add(run.checks.at(-1));
    if (run.status === 'ERROR') expect(run.message).toMatch(OUTSIDE_CAUSES);
    if (run.status === 'SHIPPED') expectShippedHonestly(world);
    expectNoIdling(world, run);

    // Only a checkout shows whether a plan file has changed, and it brings in a base that has moved.
    const { remote, base } = world.repository;
    const takesUpBase = (agenda.plan || world.state.conflict) && !world.repository.holds(remote, base);
    const ciIsNews = world.ci().length > 0 && world.ciReports.at(-1)?.commit !== remote;
    if (SETTLED.includes(run.status) && !takesUpBase && !ciIsNews && world.repository.rejections === 0) {
      const again = await world.run({ sameCheckout: world.state.conflict !== undefined });
      expect({ status: again.status, roles: again.roles }).toEqual({ status: run.status, roles: [] });
    }
  }
  expectWithinLimits(world);
  expectNothingFalls(world);
  expectNothingPaidTwice(world, forgotten);
}

// Plans get fewer stories, because parsing Markdown makes theirs slow.
describe.each([
  ['a request', 200],
  ['a checklist', 35],
  ['a plan file', 35],
  ['hats', 80],
])('with %s', (name, count) => {
  test('every story ends within its limits, pays once for each gate, and ships only what passed', async () => {
    const seen = new Set();
    const property = fc.asyncProperty(stories, (story) => play(AGENDAS[name], story, seen));
    await fc.assert(property, { seed: 1, numRuns: count * DEPTH, includeErrorInReport: true });

    expect([...seen]).toEqual(expect.arrayContaining(['SHIPPED', 'MAX_ITERATIONS', 'BUDGET', 'STOPPED', 'CRASHED']));
  });
});
