import { expect, test } from '@jest/globals';
import { jobSummary } from '../../src/report/job-summary/summary.js';
import { chats, writes } from './scripted-turns.js';
import { World } from './fake-ports.js';

const summaryOf = ({ state, config }) => jobSummary(state, config, { runUrl: 'https://example.com/run' });

test("a failure on a person's commit is not put down to the worker's", async () => {
  const world = new World({ max_iterations: 1 });
  await world.run();
  world.repository.pushToBranch({ 'code.js': 'bug' });
  await world.run();

  expect(summaryOf(world)).toContain(`✓ \`security\` ✗ \`test\` on ${world.state.head.commit.slice(0, 7)} |`);
});

test('a call that gave no verdict is accounted for below the table', async () => {
  const world = new World();
  await world.run({ reviewer: [chats('Looks fine.')] });

  expect(summaryOf(world)).toMatch(/cost \$2\.00[^]*\| \$1\.50 \|\n\nAnother \$0\.50 went on/);
});

test('the timeline starts at zero in any time zone, and shows flaky checks and the time on the base', async () => {
  const world = new World();
  const endings = ['failed'];
  world.check = () => endings.shift() ?? 'passed';
  await world.run({ worker: [writes({ 'slug.test.js': 'test' })] });

  const bars = [...summaryOf(world).matchAll(/^ {2}(.+?) · .* :\w+, bar\d+, (.+?),/gm)];

  expect(bars.map(([, name]) => name)).toEqual(['worker', '✓ test (flaky)', 'on the base', '✓ review', '✓ security']);
  expect(bars[0][2]).toBe('2000-01-01 00:00:00.000');
});
