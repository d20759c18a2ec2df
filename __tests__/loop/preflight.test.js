import { describe, expect, test } from '@jest/globals';
import { pullParts } from '../../src/report/pull-request/body.js';
import { statusText } from '../../src/report/comments/status-comment.js';
import { asks, breaks, refuses, works, writes } from './scripted-turns.js';
import { World } from './fake-ports.js';

const worldWith = (settings) => new World({ preflight: true, ...settings });
const runsOf = ({ checks }) => checks.map(({ command, on }) => `${command} on ${on}`);
const commentOf = ({ state, config }) => statusText(state, config, { runUrl: 'https://example.com' });
const pullOf = ({ state, config }) => pullParts(state, config, 1, 'https://example.com').testing;
const MISSING = { ending: 'failed', missing: { program: 'go', step: '- uses: actions/setup-go@v6' } };

/** `lint` is optional, and so is `test --all`, which widens `test`. */
const WIDER = {
  checks: ['lint', 'test --all'],
  checksDetected: true,
  detected: [
    { command: 'lint', source: 'ci.yml', optional: true },
    { command: 'test --all', source: 'Cargo.toml', optional: true, fallback: 'test' },
  ],
};

test('each base is tried once, before the first call on it', async () => {
  const world = worldWith({ max_iterations: 1 });
  expect(runsOf(await world.run({ reviewer: [refuses()] }))).toEqual(['test on base', 'test on head']);

  world.comments.push('Try again');
  expect(runsOf(await world.run({ reviewer: [refuses()] }))).toEqual(['test on head']);

  world.comments.push('And again');
  world.repository.pushToBase({ 'base.js': 'new' });
  expect(runsOf(await world.run())).toEqual(['test on base', 'test on head']);
});

test('shipping a new test takes three runs of setup and of each check, or fewer where they are turned off', async () => {
  async function runsWith(settings) {
    const world = worldWith(settings);
    world.setupCommands = [{ name: 'install', command: 'install' }];
    world.check = (command, files) =>
      command === 'test' && files['a.test.js'] && !files['a.js'] ? 'failed' : 'passed';
    const run = await world.run({ worker: [writes({ 'a.js': 'code', 'a.test.js': 'test' })] });
    expect(run.status).toBe('SHIPPED');
    return runsOf(run).filter((each) => each.startsWith('test'));
  }

  expect(await runsWith({})).toEqual(['test on base', 'test on head', 'test on base']);
  expect(await runsWith({ evidence: false })).toEqual(['test on base', 'test on head']);
  expect(await runsWith({ evidence: false, preflight: false })).toEqual(['test on head']);
});

describe('an error that costs nothing, and is gone once its cause is', () => {
  test.each([
    ['setup fails', { preflight: false }, 'install', 'failed', /Setup fails on the base[^]*install is red/],
    ["a check's program is missing", {}, 'test', MISSING, /`go`, which is not installed[^]*actions\/setup-go/],
    ["a final check's is", { final_checks: ['go vet'] }, "command -v 'go' || 'go'", MISSING, /`go vet` needs `go`/],
  ])('when %s', async (_, settings, failing, result, message) => {
    const world = worldWith(settings);
    world.setupCommands = [{ name: 'install', command: 'install' }];
    world.check = (command) => (command === failing && world.runs === 1 ? result : 'passed');

    expect(await world.run()).toMatchObject({ status: 'ERROR', roles: [], message: expect.stringMatching(message) });
    expect((await world.run()).status).toBe('SHIPPED');
  });
});

test("a failure of Ralph's own setup shows its command as it is, and does not ask to correct a setting that is unset", async () => {
  const world = worldWith({ setup: undefined });
  world.setupCommands = [{ name: 'install', command: 'installed || install' }];
  world.check = () => 'failed';

  const { message } = await world.run();

  expect(message).toContain('Give your own commands in `setup`');
  expect(message).toContain('`installed || install` failed');
});

describe('a red base', () => {
  test('is shown to the first worker, named in the comment with what was withheld, and can be mended', async () => {
    const world = worldWith({ files: { 'old.js': 'bug' } });
    world.restrictions = { variables: ['DATABASE_URL'], hidden: ['~/.aws'], readOnly: ['~/models'] };

    const run = await world.run({ worker: [works, writes({ 'old.js': 'mended' })] });

    expect(run.status).toBe('SHIPPED');
    expect(run.prompts('worker').map((prompt) => /base is red[^]*test is red[^]*BLOCKED/.test(prompt))).toEqual([
      true,
      false,
    ]);
    expect(commentOf(world)).toMatch(/base is red.*`pass_env`.*`sandbox_writable`[^]*DATABASE_URL[^]*\.aws[^]*models/);
  });

  test('is tried again once a person has been asked for help', async () => {
    const world = worldWith();
    world.check = () => (world.runs === 1 ? 'failed' : 'passed');
    await world.run({ worker: [asks('Is there a database?')] });
    await world.run();
    expect(commentOf(world)).toContain('base is red');

    world.comments.push('There is now');

    expect((await world.run()).status).toBe('SHIPPED');
    expect(commentOf(world)).not.toContain('base is red');
  });

  test('excuses a detected check only while it fails in the same way', async () => {
    const world = worldWith({ checksDetected: true, files: { 'old.js': 'bug' } });
    world.check = (_command, files) => ({
      ending: 'failed',
      symptoms: Object.keys(files).filter((path) => files[path].startsWith('bug')),
    });

    const run = await world.run({ worker: [breaks, works] });

    expect(run).toMatchObject({ status: 'BLOCKED', roles: ['worker', 'worker', 'reviewer', 'security'] });
    expect(run.prompts('worker')[1]).toContain('now fails in a new way');
  });
});

describe('what Ralph adds of its own accord', () => {
  test.each([true, false])('is dropped where it cannot pass on the base, with preflight %s', async (preflight) => {
    const world = worldWith({ ...WIDER, preflight });
    world.check = (command) => ({ lint: MISSING, 'test --all': 'failed' })[command] ?? 'passed';

    const run = await world.run();

    expect(run).toMatchObject({ status: 'SHIPPED', iteration: 1 });
    expect(runsOf(run)).toContain('test on head');
    expect(pullOf(world)).toMatch(/`lint` \(from `ci.yml`\) was dropped[^]*`test` counts in its place/);
    expect(commentOf(world)).not.toContain('base is red');
    expect(await world.run()).toMatchObject({ status: 'SHIPPED', roles: [], checks: [] });
  });

  test('counts like any check where it passes there, even after one failure by chance', async () => {
    const world = worldWith(WIDER);
    const usual = world.check;
    world.check = (command, files) =>
      world.checkRuns.length === 0 ? 'failed' : command === 'lint' ? usual(command, files) : 'passed';

    expect(await world.run({ worker: [breaks] })).toMatchObject({ status: 'SHIPPED', iteration: 2 });
  });

  test.each([
    ['is dropped where it fails on the base', () => true, 1],
    ['refuses a commit that breaks it', (files) => files['code.js']?.startsWith('bug'), 2],
  ])('in setup %s', async (_, fails, iteration) => {
    const world = worldWith();
    world.setupCommands = [{ name: 'Make a venv', command: 'venv', optional: true }];
    world.check = (command, files) => (command === 'venv' && fails(files) ? 'failed' : 'passed');

    expect(await world.run({ worker: [breaks] })).toMatchObject({ status: 'SHIPPED', iteration });
    expect(pullOf(world).includes('`Make a venv` was dropped')).toBe(iteration === 1);
  });
});

test('a pass from a tree that agents shared is not built on, unless the work has shipped', async () => {
  async function checksAfterUpgrade(script) {
    const world = new World({ max_iterations: 1 });
    await world.run(script);
    world.saved = world.saved.replaceAll(',"isolated":true', '');
    return runsOf(await world.run());
  }

  expect(await checksAfterUpgrade({})).toEqual([]);
  expect(
    await checksAfterUpgrade({
      reviewer: [(world) => (world.stop(), { kind: 'cut-off', by: 'stop', usage: { costUsd: 0, tokens: 0 } })],
    }),
  ).toEqual(['test on head']);
});
