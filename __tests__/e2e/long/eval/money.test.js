import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { fileAppears } from '../../../support/waiting.js';
import { addDouble, calculator, evaluating, FIX } from './history.js';

/** Waits once, for a signal, where `condition` holds. */
const hangsIf = (condition) =>
  `if ${condition} && [ ! -e "$notes/waiting" ]; then touch "$notes/waiting"; exec sleep 600; fi`;
const statusesIn = (report) => report.instances.map(({ status }) => status);
const workerCalls = (agent) => agent.calls().filter((call) => call.startsWith('worker'));

async function interrupted(agent, ...flags) {
  const { child, done } = agent.start('--json', ...flags);
  await fileAppears(join(agent.notes, 'waiting'), done);
  child.kill('SIGINT');
  const { code, stdout } = await done;
  return { code, report: JSON.parse(stdout) };
}

test('each instance gets at most what is left of the total, which also holds for the next run', async () => {
  const user = calculator();
  addDouble(user);
  const agent = evaluating(user, { worker: FIX });

  const capped = await agent.run('--max-total-cost-usd=0.4');
  const again = await agent.run('--max-total-cost-usd=0.4');

  expect(agent.calls()).toEqual(['worker 0.4', 'reviewer 0.3', 'security 0.2', 'worker 0.1']);
  expect(capped).toMatchObject({ code: 0, report: { solve_rate: 1, total_cost_usd: 0.4 } });
  expect(statusesIn(capped.report)).toEqual(['graded', 'unfinished']);
  expect(capped.report.notes.join()).toContain('raise --max-total-cost-usd');
  expect(again.report).toEqual(capped.report);

  const raised = await agent.run('--max-total-cost-usd=1');

  expect(workerCalls(agent).slice(2)).toEqual(['worker 0.6']);
  expect(raised.report).toMatchObject({ graded_instances: 2, total_cost_usd: 0.7, cost_per_solve: 0.3 });
});

test('Ctrl-C keeps finished instances and the spend, and the same command goes on from there', async () => {
  const user = calculator();
  addDouble(user);
  const agent = evaluating(user, { worker: `${hangsIf('[ -e test/add.sh ]')}; ${FIX}` });

  const first = await interrupted(agent);
  const second = await agent.run();

  expect(first.code).toBe(130);
  expect(statusesIn(first.report)).toEqual(['graded', 'unfinished']);
  expect(workerCalls(agent)).toHaveLength(3);
  // The call that was cut off gave no price, and is charged the estimate of $0.50.
  expect(second).toMatchObject({ code: 0, report: { solve_rate: 1, graded_instances: 2, total_cost_usd: 1.1 } });
});

test('Ctrl-C rejects no candidate during validation, and wastes no attempt during grading', async () => {
  const user = calculator();
  const agent = evaluating(user, { worker: `${FIX}; touch worked` });
  const hangs = hangsIf('[ ! -e "$notes/validate" ] || [ -e worked ] && [ -e test/add.sh ]');
  const checks = [`--checks=notes='${agent.notes}'; ${hangs}`, '--checks=sh run-tests.sh'];

  const validating = await interrupted(agent, ...checks);
  rmSync(join(agent.notes, 'waiting'));
  writeFileSync(join(agent.notes, 'validate'), '');
  const grading = await interrupted(agent, ...checks);
  const { report } = await agent.run(...checks);

  expect(validating).toMatchObject({ code: 130, report: { instances: [], skipped: [] } });
  expect(grading).toMatchObject({ code: 130, report: { solve_rate: null, instances: [{ outcome: 'SHIPPED' }] } });
  expect(report.solve_rate).toBe(1);
  expect(workerCalls(agent)).toHaveLength(1);
});

test('each model is run, and --fresh runs one again', async () => {
  const agent = evaluating(calculator(), { worker: `[ $RALPH_MODEL = small ] || ${FIX}` });
  const rates = [];

  for (const flags of [['large'], ['small'], ['large'], ['small', '--fresh']]) {
    rates.push((await agent.run('--worker-model', ...flags)).report.solve_rate);
  }

  expect(rates).toEqual([1, 0, 1, 0]);
  expect(workerCalls(agent)).toHaveLength(3);
});

test('an infrastructure error is left out of the rates, and is tried again', async () => {
  const user = calculator();
  addDouble(user);
  const worker = `[ ! -e test/add.sh ] || [ -e "$notes/installed" ] || exit 127; ${FIX}`;
  const agent = evaluating(user, { worker });

  const first = await agent.run();
  writeFileSync(join(agent.notes, 'installed'), '');
  const second = await agent.run();

  expect(first).toMatchObject({ code: 0, report: { solve_rate: 1, graded_instances: 1, infrastructure_errors: 1 } });
  expect(first.report.instances[1]).toMatchObject({ resolved: null, message: expect.stringContaining('code 127') });
  expect(second.report).toMatchObject({ graded_instances: 2, infrastructure_errors: 0 });
});

test('a service that goes away is an infrastructure error, before the attempt and after it', async () => {
  const agent = evaluating(calculator(), { worker: FIX, reviewer: 'verdict=SHIP; touch "$notes/down"' });
  const down = join(agent.notes, 'down');
  const checks = [`--checks=test ! -e '${down}'`, '--checks=sh run-tests.sh'];
  await agent.run('--dry-run', ...checks);

  writeFileSync(down, '');
  const before = await agent.run(...checks);
  rmSync(down);
  const after = await agent.run(...checks);

  expect(before.report).toMatchObject({ solve_rate: null, infrastructure_errors: 1, total_cost_usd: 0 });
  expect(after.report).toMatchObject({ false_ship_rate: null, infrastructure_errors: 1, total_cost_usd: 0.3 });
  expect(after.report.instances[0].message).toContain('The true change, which passed in validation, now fails');
});
