/** However calls end, what the provider bills passes the cap by no more than docs/reference/guarantees.md states. */
import { setImmediate as aMoment } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { hasReached, Meter, usageToCharge } from '../../src/agents/metering/meter.js';
import { ANTHROPIC, OPENAI } from '../../src/agents/proxy/model-api.js';
import { advancing, refuses, says } from './scripted-turns.js';
import { World } from './fake-ports.js';

const CAP_USD = 10;
const CAP_TOKENS = 2_000_000;
const FIRST_ESTIMATE_USD = 0.5;
const ENDINGS = ['answers', 'meets its time limit', 'crashes', 'is stopped', 'Ralph is killed', 'the runner is lost'];

/** The provider's prices, for a million tokens. Ralph does not know the second model. */
const MODELS = { 'claude-sonnet-4-6': { input: 3, output: 15 }, 'claude-next': { input: 12, output: 60 } };
const dollarsFor = ({ input, output }, model) => (input * MODELS[model].input + output * MODELS[model].output) / 1e6;

const AGENTS = {
  claude: {
    api: ANTHROPIC,
    settings: {},
    cap: CAP_USD,
    bill: dollarsFor,
    event: ({ input, output }, model) => ({
      type: 'message',
      model,
      usage: { input_tokens: input, output_tokens: output },
    }),
    // The program keeps the budget that it is given, too.
    stopsItself: (billed, call) => billed >= call.budgetUsd,
    reports: (billed, isWhole) => (isWhole ? billed : 'unreported'),
  },
  codex: {
    api: OPENAI,
    settings: { max_total_tokens: CAP_TOKENS, max_cost_usd: 1000 },
    cap: CAP_TOKENS,
    bill: ({ input, output }) => input + output,
    event: ({ input, output }) => ({ response: { usage: { input_tokens: input, output_tokens: output } } }),
    stopsItself: () => false,
    reports: () => 'unpriced',
  },
  command: {
    // Nothing that it asks of a model passes through Ralph.
    api: ANTHROPIC,
    settings: {},
    cap: CAP_USD,
    bill: dollarsFor,
    event: () => ({}),
    stopsItself: () => false,
    reports: (billed, isWhole) => (isWhole ? billed : 'unreported'),
  },
};

class MortalWorld extends World {
  ports(job, stop) {
    this.kill = () => new Promise(() => job.die((job.dead = true)));
    return super.ports(job, stop);
  }
}

/** A turn that streams its responses through Ralph's real meter, and adds them to the provider's `bills`. */
function turnOf(agent, { responses, ending }, model, bills) {
  return async (world, call) => {
    const meter = new Meter(agent.api, () =>
      call.onUse({ tokens: meter.reading.tokens, costUsd: meter.reading.highestUsd }),
    );
    const bill = { total: 0, largest: 0, ending: 'answers' };
    bills.push(bill);
    const usage = (isWhole) =>
      usageToCharge({ costUsd: agent.reports(bill.total, isWhole), tokens: 0 }, meter.reading, !isWhole);

    for (const response of responses) {
      await aMoment();
      const isSpent = hasReached(meter.reading, { usd: call.budgetUsd, tokens: call.budgetTokens ?? Infinity });
      if (isSpent || agent.stopsItself(bill.total, call)) return { kind: 'cut-off', by: 'budget', usage: usage(true) };
      bill.total += agent.bill(response, model);
      bill.largest = Math.max(bill.largest, agent.bill(response, model));
      meter.follow()(agent.event(response, model));
    }

    bill.ending = ending;
    if (ending === 'the runner is lost') world.saved = undefined;
    if (ending === 'the runner is lost' || ending === 'Ralph is killed') return world.kill();
    if (ending === 'crashes') {
      return { kind: 'failed', failure: { kind: 'transient', message: 'Killed' }, usage: usage(false) };
    }
    if (ending === 'is stopped') world.stop();
    if (ending !== 'answers') {
      return { kind: 'cut-off', by: ending === 'is stopped' ? 'stop' : 'time', usage: usage(false) };
    }
    const answers = call.role === 'worker' ? advancing(says('COMPLETE')) : refuses();
    return { ...answers(world, call), usage: usage(true) };
  };
}

const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);

function overshootOf(name, bills) {
  const endedBy = (...endings) => bills.filter(({ ending }) => endings.includes(ending));
  if (name !== 'command') {
    return (
      Math.max(...bills.map(({ largest }) => largest)) +
      sum(endedBy('the runner is lost').map(({ largest }) => largest))
    );
  }
  const unreported = endedBy(...ENDINGS.slice(1)).map(({ total }) => total);
  return Math.max(...bills.map(({ total }) => total)) + sum(unreported);
}

const response = fc.record({
  input: fc.integer({ min: 1, max: 200_000 }),
  output: fc.integer({ min: 1, max: 32_000 }),
});
const calls = fc.record({
  responses: fc.array(response, { minLength: 1, maxLength: 12, size: 'max' }),
  ending: fc.constantFrom(...ENDINGS),
});
const stories = fc.record({
  model: fc.constantFrom(...Object.keys(MODELS)),
  calls: fc.array(calls, { minLength: 10, maxLength: 20 }),
});

async function play(name, story) {
  const agent = AGENTS[name];
  const world = new MortalWorld({ max_cost_usd: CAP_USD, max_iterations: 100, ...agent.settings });
  const bills = [];
  const waiting = story.calls.map((call) => turnOf(agent, call, story.model, bills));
  const nextTurn = (...args) => (waiting.length > 0 ? waiting.shift()(...args) : world.kill());

  let status;
  while (waiting.length > 0 && status !== 'BUDGET') {
    const before = waiting.length;
    world.comments.push('Go on.');
    ({ status } = await world.run({ worker: Array(30).fill(nextTurn), reviewer: Array(30).fill(nextTurn) }));
    if (waiting.length === before) expect(status).toBe('BUDGET');
  }
  return { status, bills, world };
}

test.each(Object.keys(AGENTS))('with %s, spend passes the cap by no more than the stated overshoot', async (name) => {
  const seen = new Set();
  const property = fc.asyncProperty(stories, async (story) => {
    const { status, bills } = await play(name, story);

    for (const each of [status, ...bills.map(({ ending }) => ending)]) seen.add(each);
    expect(sum(bills.map(({ total }) => total))).toBeLessThanOrEqual(
      AGENTS[name].cap + overshootOf(name, bills) + 1e-6,
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 100, endOnFailure: true, includeErrorInReport: true });

  expect([...seen]).toEqual(expect.arrayContaining(['BUDGET', ...ENDINGS]));
});

test('a lost runner is charged what its call had used, and at most a twentieth of the cap more', async () => {
  const responses = Array(7).fill({ input: 200_000, output: 32_000 });
  const lost = { responses: [...responses, { input: 1, output: 1 }], ending: 'the runner is lost' };

  const { world } = await play('claude', { model: 'claude-sonnet-4-6', calls: [lost] });

  expect(world.ledger.spend.costUsd).toBeCloseTo(7 * 1.08 + CAP_USD / 20);
});

test('a call that stays under the estimate costs no further report', async () => {
  const small = { responses: Array(5).fill({ input: 1000, output: 100 }), ending: 'the runner is lost' };

  const { world } = await play('claude', { model: 'claude-sonnet-4-6', calls: [small] });

  expect(world.saves.map(({ type }) => type)).not.toContain('metered');
  expect(world.ledger.spend.costUsd).toBe(FIRST_ESTIMATE_USD);
});
