import { describe, expect, test } from '@jest/globals';
import { STARTER_HATS } from '../../src/config/hats/starter.js';
import { iterationsAllowed } from '../../src/loop/spend/limits.js';
import { newState } from '../../src/loop/state.js';
import { configure } from '../../src/wiring/configure.js';

const read = async (path) => (path === 'ralph.yml' ? STARTER_HATS : undefined);
const files = { names: async () => [], read, readExact: read };
const remote = { recentSubjects: async () => [] };

test.each([
  ['at a terminal', true, { host: 'terminal' }, {}],
  ['at a terminal, beside a plan', false, { host: 'terminal' }, { plan: 'todo.org' }],
  ['at a terminal, for an issue', false, { host: 'terminal', isIssue: true }, {}],
  ['on GitHub', false, { host: 'action' }, {}],
  ['on GitHub, when they are asked for', true, { host: 'action' }, { agenda: 'hats' }],
])("%s, that the file's hats are worn is %s", async (_where, worn, place, values) => {
  const config = await configure({ ...place, given: [{ values }], files, remote, prefix: '', log: { warn() {} } });

  expect(config.hats !== undefined).toBe(worn);
});

async function configured(text, { values = {}, host = 'terminal', isIssue } = {}) {
  const warnings = [];
  const log = { warn: (warning) => warnings.push(warning) };
  const readSettings = async () => text;
  const config = await configure({ host, isIssue, given: [{ values }], files, readSettings, remote, prefix: '', log });
  return { config, warnings, iterations: iterationsAllowed(newState({ changeId: 'a', branch: 'b' }), config) };
}

const ONE_HAT = 'hats: { maker: { triggers: [go] } }';

describe('a file without hats', () => {
  const HATLESS = `
cli: { backend: codex, args: [--oss] }
event_loop: { prompt_file: docs/job.md, max_iterations: 40, max_cost_usd: 3, max_runtime_seconds: 18000 }
core: { guardrails: [Keep the schema] }`;

  test('applies in full at a terminal', async () => {
    expect(await configured(HATLESS)).toMatchObject({
      iterations: 40,
      warnings: [],
      config: {
        agent: 'codex',
        workerBackend: { args: ['--oss'] },
        defaultRequest: { promptFile: 'docs/job.md' },
        max_cost_usd: 3,
        max_runtime_minutes: 300,
        guardrails: ['Keep the schema'],
      },
    });
  });

  test("gives way to Ralph's own settings, and its arguments go with its back end", async () => {
    const values = { agent: 'claude', max_iterations: 2 };

    expect(await configured(`${HATLESS}\nmax_cost_usd: 9`, { values })).toMatchObject({
      iterations: 2,
      config: { agent: 'claude', workerBackend: undefined, max_cost_usd: 9 },
    });
  });

  test.each([{ host: 'action' }, { isIssue: true }])('only adds guardrails and lowers limits for %j', async (place) => {
    const { config, iterations, warnings } = await configured(HATLESS, place);

    expect(config).toMatchObject({ agent: 'claude', max_cost_usd: 3, guardrails: ['Keep the schema'] });
    expect([config.workerBackend, config.defaultRequest, iterations]).toEqual([undefined, undefined, 5]);
    expect(config.max_runtime_minutes).toBeLessThan(300);
    expect(warnings).toEqual([expect.stringMatching(/issue: event_loop.prompt_file, cli.backend, cli.args$/)]);
  });

  test('names its back end in any case', async () => {
    expect((await configured('cli: { backend: OpenCode }')).config.agent).toBe('opencode');
  });

  test('runs a custom program as the worker only', async () => {
    const { config } = await configured('cli: { backend: custom, command: my-agent }');

    expect(config).toMatchObject({ agent: 'claude', workerBackend: { custom: { command: 'my-agent' } } });
  });

  test('loses only the value that has a mistake, with a warning', async () => {
    const { config, warnings } = await configured(
      'event_loop: { max_iterations: many, max_cost_usd: 2 }\ncore:\n  guardrails:\n    - Rule: one\n    - Two',
    );

    expect(config).toMatchObject({ max_cost_usd: 2, guardrails: ['Two'] });
    expect(warnings).toEqual([
      expect.stringMatching(/^ralph.yml:1: event_loop.max_iterations is left out.*"many"/),
      expect.stringMatching(/^ralph.yml:4: this guardrail is left out.*quote/),
    ]);
  });
});

test('on GitHub, a file whose hats are not worn lowers limits and raises none', async () => {
  const limits = 'event_loop: { max_iterations: 2, max_cost_usd: 900, max_runtime_seconds: 600 }';

  expect(await configured(`${limits}\n${ONE_HAT}`, { host: 'action' })).toMatchObject({
    iterations: 2,
    warnings: [],
    config: { max_cost_usd: 25, max_runtime_minutes: 10 },
  });
});

describe('a back end that Ralph lacks', () => {
  const KIRO = 'cli: { backend: kiro, args: [--trust] }';
  const values = { agent: 'codex' };

  test('gives way to agent, without its arguments', async () => {
    const hats = 'hats: { a: { triggers: a, backend_args: [-x] }, b: { triggers: b, backend: amp } }';
    const { config, warnings } = await configured(`${KIRO}\n${hats}`, { values });

    expect(config.agent).toBe('codex');
    expect([config.hats, ...config.hats.hats].flatMap(({ backend }) => backend?.args ?? [])).toEqual([]);
    expect(warnings).toEqual([
      'ralph.yml:1: the back end "kiro" is not supported, so codex runs in its place.',
      'ralph.yml:2: the back end "amp" is not supported, so codex runs in its place.',
    ]);
  });

  test('is an error only for hats when agent is unset', async () => {
    await expect(configured(`${KIRO}\n${ONE_HAT}`)).rejects.toThrow('"kiro" is not supported. Set agent to');
    expect(await configured(KIRO)).toMatchObject({
      config: { agent: 'claude', workerBackend: { args: [] } },
      warnings: [expect.stringContaining('so claude runs in its place')],
    });
  });
});

test.each([ONE_HAT, ''])('limits that are too large are lowered, with a warning: %j', async (hats) => {
  expect(
    await configured(`event_loop: { max_iterations: 2000, max_runtime_seconds: 999999999 }\n${hats}`),
  ).toMatchObject({
    config: { max_iterations: 1000, max_runtime_minutes: 7200 },
    warnings: [expect.stringContaining('from 2000 to 1000'), expect.stringContaining('from 999999999 to 432000')],
  });
});
