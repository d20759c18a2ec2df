import { expect, test } from '@jest/globals';
import { createLog } from '../../src/report/log/log.js';
import { createSanitiser } from '../../src/text/sanitiser.js';
import { World } from '../loop/fake-ports.js';
import { breaks, writes } from '../loop/scripted-turns.js';

const SECRET = 'dummy-value-for-tests';

class LoggedWorld extends World {
  lines = [];

  ports(...args) {
    const line = (text) => this.lines.push(text);
    const sink = { line, warning: line, section: line };
    const log = createLog({ sink, sanitiser: createSanitiser([SECRET]), level: 'normal', colour: false });
    return { ...super.ports(...args), log };
  }

  get log() {
    return this.lines.join('\n');
  }
}

test('a failed check is short and inert in the log, and whole in the prompt', async () => {
  const excerpt = ['✓ joins words', '✕ drops commas', `::error::${SECRET}\x1b[2J`, '    at run (a.js:1:1)'].join('\n');
  const world = new LoggedWorld();
  world.check = (_command, files) => (files['code.js']?.startsWith('bug') ? { ending: 'failed', excerpt } : 'passed');

  const run = await world.run({ worker: [breaks] });

  expect(world.log).toContain('[FAIL] `test` failed:\n  ✕ drops commas\n  : :error::***\n  Full log: /logs/check.log');
  expect(run.prompts('worker')[1]).toMatch(/joins words[^]*at run/);
});

test('setup has a line even when it has nothing to do', async () => {
  const [bare, installing] = [new LoggedWorld(), new LoggedWorld()];
  installing.setupCommands = [{ name: 'npm ci', command: 'npm ci', cwd: '.', optional: false }];

  await bare.run();
  await installing.run();

  expect(bare.lines.filter((line) => line.includes('Setup'))).toEqual(['[ralph] Setup: nothing to install or run']);
  expect(installing.log).toContain('Setup: npm ci');
  expect(installing.log).not.toContain('nothing to install');
});

test.each([
  ['action', 'COMPLETE', ['[git] Pushed', '[ralph] Worker: Did it.']],
  ['action', 'BLOCKED', ['[ralph] Worker: BLOCKED.', '[git] Pushed', '[ralph] Worker: Did it.']],
  ['terminal', 'COMPLETE', ['[ralph] Worker: COMPLETE. Did it.']],
])('on the %s host, a worker that says %s has its summary shown once', async (host, status, expected) => {
  const world = new LoggedWorld({ host });

  await world.run({ worker: [writes({ 'slug.js': 'code' }, status)] });

  expect(world.log.match(/^\[ralph\] Worker.*|^\[git\] Pushed/gm)).toEqual(expected);
});

test.each([
  ['a green base', (files) => files['slug.test.js'] && !files['slug.js'], 'failed, as it should ('],
  ['a red base', (files) => !files['slug.js'], 'failed ('],
])('changed tests that fail on %s', async (_, isRed, result) => {
  const world = new LoggedWorld({ preflight: true });
  world.check = (_command, files) => (isRed(files) ? 'failed' : 'passed');

  await world.run({ worker: [writes({ 'slug.js': 'code', 'slug.test.js': 'test' })] });

  expect(world.log).toContain(`On the base with the changed tests, test: ${result}`);
});
