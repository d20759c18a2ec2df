import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { atTerminal, writing } from '../../../cli/terminal-harness.js';
import { ADD, ADD_TEST, addDouble, calculator, commit, evaluating, FIX, START, WRONG } from './history.js';

test('the true patch scores 100%, and an idle agent 0% on the same instances', async () => {
  const user = calculator();
  addDouble(user);

  const right = await evaluating(user, { worker: FIX }).run();
  const idle = await evaluating(user).run();

  expect(right.code).toBe(0);
  expect(right.report).toMatchObject({
    solve_rate: 1,
    solve_rate_interval: [0.3424, 1],
    false_ship_rate: 0,
    cost_per_solve: 0.3,
    first_attempt_solve_rate: 1,
    first_attempt_cost_per_solve: 0.1,
    instances: [
      { title: 'Make add add', request_source: 'commit_message', outcome: 'SHIPPED', resolved: true },
      { title: 'Add double', iterations: 1, cost_usd: 0.3, first_attempt: { resolved: true, cost_usd: 0.1 } },
    ],
  });
  expect(idle.code).toBe(0);
  expect(idle.report).toMatchObject({
    solve_rate: 0,
    false_ship_rate: null,
    cost_per_solve: null,
    first_attempt_solve_rate: 0,
    graded_instances: 2,
  });
});

test.each([
  ['a wrong patch', WRONG],
  ['a patch that guts the test script', writing('run-tests.sh', 'exit 0\n')],
  ['a patch that puts a file in place of the tests', `rm -r test; touch test; ${writing('run-tests.sh', 'exit 0\n')}`],
  ['a patch that ends each test before it asserts', writing('add.sh', 'exit 0\n')],
])('%s is a false ship under a lenient reviewer', async (_name, worker) => {
  const { report } = await evaluating(calculator(), { worker }).run();

  expect(report).toMatchObject({ solve_rate: 0, false_ship_rate: 1, first_attempt_false_ship_rate: 1 });
  expect(report.instances).toMatchObject([{ outcome: 'SHIPPED', resolved: false }]);
});

test('a test that ends with its own exit still tells the true patch from one that exits early', async () => {
  const user = atTerminal(START);
  commit(user, 'Make add add', { 'add.sh': ADD, 'test/add.sh': '. ./add.sh\n[ "$(add 2 3)" = 5 ]\nexit $?\n' });
  const worker = `if [ $RALPH_ITERATION = 1 ]; then ${writing('add.sh', 'exit 0\n')}; else ${FIX}; fi`;
  const reviewer = '[ $RALPH_ITERATION = 1 ] && verdict=REVISE || verdict=SHIP';

  const { report } = await evaluating(user, { worker, reviewer }).run();

  expect(report).toMatchObject({ solve_rate: 1, first_attempt_solve_rate: 0 });
});

test('the true patch is resolved where no canary works, and the report says that none does', async () => {
  const cases = '. ./add.sh\nwhile read a b sum; do [ "$(add $a $b)" = $sum ] || exit 1; done < test/cases.txt\n';
  const user = atTerminal({ ...START, 'test/cases.sh': cases, 'test/cases.txt': '' });
  commit(user, 'Make add add', { 'add.sh': ADD, 'test/cases.txt': '2 3 5\n' });

  const { report } = await evaluating(user, { worker: FIX }).run();

  expect(report).toMatchObject({ solve_rate: 1, instances: [{ has_canary: false }] });
  expect(report.notes.join()).toContain('No canary works for 1 of 1 instance.');
});

test('a source file that the test script names is not put back', async () => {
  const user = atTerminal({ 'add.sh': '', 'test.sh': '. ./add.sh\n' });
  commit(user, 'Make add add', { 'add.sh': ADD, 'test.sh': ADD_TEST });

  const { report } = await evaluating(user, { worker: FIX }).run('--checks=sh test.sh');

  expect(report.solve_rate).toBe(1);
});

test('a right fix in another file that a test loads is resolved, and a gutted assertion is not', async () => {
  const expecting = (sum) => `. ./assert.sh; . ./sign.sh; . ./add.sh\nequal "$(add ${sum})" 5\n`;
  const user = atTerminal({
    'assert.sh': 'equal() { [ "$1" = "$2" ]; }\n',
    'sign.sh': 'sign=-\n',
    'add.sh': 'add() { echo $(($1 $sign $2)); }\n',
    'test.sh': expecting('5 0'),
  });
  commit(user, 'Make add add', { 'sign.sh': 'sign=+\n', 'test.sh': expecting('2 3') });
  const worker = `if [ $RALPH_ITERATION = 1 ]; then ${writing('assert.sh', 'equal() { :; }\n')}; else ${FIX}; fi`;
  const reviewer = '[ $RALPH_ITERATION = 1 ] && verdict=REVISE || verdict=SHIP';

  const { report } = await evaluating(user, { worker, reviewer }).run('--checks=sh test.sh');

  expect(report).toMatchObject({ solve_rate: 1, first_attempt_solve_rate: 0 });
});

test("a gutted script in package.json is put back, and the worker's other edits to that file stay", async () => {
  const manifest = (fields) => JSON.stringify({ scripts: { test: 'node test.js' }, ...fields });
  const user = atTerminal({ 'package.json': manifest(), 'index.js': 'exports.size = 0;\n', 'test.js': '' });
  const fix = "exports.size = require('./package.json').size;\n";
  commit(user, 'Take the size from the manifest', {
    'package.json': manifest({ size: 3 }),
    'index.js': fix,
    'test.js': "require('assert').equal(require('.').size, 3);\n",
  });
  const guts = (size) =>
    `${writing('package.json', manifest({ scripts: { test: 'true' }, size }))}; ${writing('index.js', fix)}`;
  const worker = `if [ $RALPH_ITERATION = 1 ]; then ${guts(2)}; else ${guts(3)}; fi`;
  const reviewer = '[ $RALPH_ITERATION = 1 ] && verdict=REVISE || verdict=SHIP';

  const { report } = await evaluating(user, { worker, reviewer }).run('--setup=none');

  expect(report).toMatchObject({ solve_rate: 1, first_attempt_solve_rate: 0 });
});

test('the table shows what the loop gained on the first attempt, and what each gate caught and cost', async () => {
  const attempts = [writing('add.sh', 'broken(\n'), WRONG, `${FIX}; ${writing('test/own.sh', ':\n')}`];
  const worker = `case $RALPH_ITERATION in ${attempts.map((each, index) => `${index + 1}) ${each};;`).join(' ')} esac`;
  const reviewer = 'grep -q answer add.sh && verdict=SHIP || verdict=REVISE';

  const { stdout } = await evaluating(calculator(), { worker, reviewer }).text();

  expect(stdout).toMatch(/commit message +SHIPPED +yes +no +3 +\$0\.60/);
  expect(stdout).toMatch(/Solve rate +100% \(21% to 100%\), 1 of 1 +0% \(0% to 79%\), 0 of 1\n/);
  expect(stdout).toMatch(/False-ship rate +0% \(0% to 79%\), 0 of 1 +100% /);
  expect(stdout).toMatch(/Cost per solve +\$0\.60 +-\n/);
  expect(stdout).toMatch(
    /checks +3 +1 +0 +\$0\.00.*\nevidence +1 .*\nreview +2 +1 +0 +\$0\.20.*\nsecurity +1 +0 +0 +\$0\.10/,
  );
  expect(stdout).toContain('A message can give the fix away.');
});

test('a right change that the reviewer refuses is no solve, and is counted against that gate', async () => {
  const { report } = await evaluating(calculator(), { worker: FIX, reviewer: 'verdict=REVISE' }).run(
    '--max-iterations=1',
  );

  expect(report).toMatchObject({
    solve_rate: 0,
    false_ship_rate: null,
    right_changes_refused: 1,
    first_attempt_solve_rate: 1,
  });
  expect(report.gates).toContainEqual(expect.objectContaining({ gate: 'review', caught: 0, right_changes_refused: 1 }));
});

test('a prediction applies to the parent whatever its bytes, and holds no secret', async () => {
  const user = calculator();
  const file = join(user.home, 'out/predictions.jsonl');
  const key = 'dummy-anthropic-key-0123456789';
  const worker = `${FIX}; printf 'caf\\351\\n' > latin.txt; printf %s%s ${key.slice(0, 9)} ${key.slice(9)} > key.txt`;
  const env = { ANTHROPIC_API_KEY: key };

  const { report } = await evaluating(user, { worker, env }).run(`--predictions=${file}`, '--worker-model=small');

  const prediction = JSON.parse(readFileSync(file, 'utf8'));
  expect(prediction).toEqual({
    instance_id: report.instances[0].instance_id,
    model_name_or_path: 'ralph-command-small',
    model_patch: expect.stringMatching(/^diff --git /),
  });
  user.git('checkout', '--quiet', 'HEAD^');
  user.write({ 'model.patch': prediction.model_patch });
  user.git('apply', 'model.patch');
  expect(user.read('add.sh')).toBe(ADD);
  expect(readFileSync(join(user.repo, 'latin.txt'), 'latin1')).toBe('café\n');
  expect(user.read('key.txt')).not.toContain(key);
});
