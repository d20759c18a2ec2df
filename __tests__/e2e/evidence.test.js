import { expect, test } from '@jest/globals';
import { reviewer, setUp, worker, writing } from '../support/action.js';

const files = {
  'greet.sh': 'echo hello\n',
  'run-tests.sh': 'for each in tests/*.sh; do sh "$each" || exit 1; done\n',
  'tests/greets.test.sh': 'sh greet.sh | grep -q hello\n',
  'tests/old.test.sh': 'true\n',
};
const inputs = { checks: 'sh run-tests.sh', persist_context: false };

test('the reviewer and the pull request are told what the tests prove', async () => {
  const { github, runAction } = await setUp({ files, inputs });
  const change = `${writing('greet.sh', 'echo hello, world\n')}; ${writing('tests/world.test.sh', 'sh greet.sh | grep -q .\n')}`;
  const proof = `${writing('tests/world.test.sh', 'sh greet.sh | grep -q world\n')}; rm tests/old.test.sh; echo >> run-tests.sh`;

  const result = await runAction(github.openIssue().labelled(), [
    worker.runs(change),
    reviewer.revises('The test proves nothing.'),
    worker.runs(proof),
    reviewer.ships(),
  ]);

  expect(result.prompts.reviewer[0]).toMatch(/also pass on the base.*tests\/world\.test\.sh/);
  for (const text of [result.prompts.reviewer[1], github.pullRequests[0].body]) {
    expect(text).toMatch(
      /fail on the base with only the changed tests applied, and pass with the change \(`?sh run-tests.sh`?\): `?tests\/world/,
    );
    expect(text).toMatch(/Tests deleted: `?tests\/old\.test\.sh/);
    expect(text).toMatch(/configuration changed: `?run-tests\.sh/);
  }
});

test('a renamed test and a script behind `npm test` are found from the working directory', async () => {
  const project = {
    'app/package.json': '{"scripts":{"test":"sh scripts/ci.sh"}}',
    'app/scripts/ci.sh': 'true\n',
    'app/add.test.js': '// Adds.\n',
  };
  const { github, runAction } = await setUp({
    files: project,
    inputs: { working_directory: 'app', persist_context: false },
  });

  const result = await runAction(github.openIssue().labelled(), [
    worker.runs('mv add.test.js add.bak; echo exit 0 > scripts/ci.sh'),
    reviewer.ships(),
  ]);

  expect(result.prompts.reviewer[0]).toContain('Tests deleted: app/add.test.js (renamed to app/add.bak)');
  expect(result.prompts.reviewer[0]).toContain('configuration changed: app/scripts/ci.sh');
});

test('slow checks wait for the other gates, and a flaky one is reported and not handed to the worker', async () => {
  const { github, runAction } = await setUp();
  const notes = github.scratch.folder('notes');
  const flaky = `test -e ${notes}/ran || { touch ${notes}/ran; false; }`;

  const result = await runAction(
    github.openIssue().labelled(),
    [worker.writes('a.js'), reviewer.revises('Add b.js.'), worker.writes('b.js'), reviewer.ships()],
    {
      inputs: {
        persist_context: false,
        checks: 'mkdir built && touch built/app',
        final_checks: `test -d built\n${flaky}`,
      },
    },
  );

  expect(result.status).toBe('SHIPPED');
  expect(result.log.match(/(?<=^\[(PASS|FAIL)\] )(review|security|test -\w)/gm)).toEqual([
    'review',
    'review',
    'security',
    'test -d',
    'test -e',
  ]);
  expect(github.pullRequests[0].body).toContain('flaky: failed, then passed');
});

const twoModels = { persist_context: false, worker_model: 'small', escalation_model: 'large' };
const workerModels = ({ calls }) =>
  calls.filter(({ role }) => role === 'worker').map(({ env }) => /RALPH_MODEL=\W?(\w+)/.exec(env)[1]);

test('a stall moves the worker to the stronger model', async () => {
  const { github, runAction } = await setUp({ inputs: twoModels });
  const idle = worker.changesNothing({ status: 'CONTINUE' });

  const result = await runAction(github.openIssue().labelled(), [idle, idle, worker.writes('a.js'), reviewer.ships()]);

  expect(result.status).toBe('SHIPPED');
  expect(workerModels(result)).toEqual(['small', 'small', 'large']);
});

test('the same refusal twice moves the worker to the stronger model', async () => {
  const { github, runAction } = await setUp({ inputs: twoModels });
  const refused = (path) => [worker.writes(path), reviewer.revises('Still wrong.')];

  const result = await runAction(github.openIssue().labelled(), [
    ...refused('a.js'),
    ...refused('b.js'),
    worker.writes('c.js'),
    reviewer.ships(),
  ]);

  expect(workerModels(result)).toEqual(['small', 'small', 'large']);
  expect(result.log).toMatch(/stuck, and moves to large\n[^]*Iteration 3/);
  expect(result.summary).toContain('The worker was stuck, and moved to `large`.');
  expect(github.log('ralph/issue-1')[0].trailers['Ralph-Worker-Model']).toBe('large');
});

test('a detected check that fails on the base too lets the review go ahead, and then asks for a person', async () => {
  const { github, runAction } = await setUp({
    files: { Makefile: 'test:\n\tfalse\n' },
    inputs: { persist_context: false },
  });
  const issue = github.openIssue();

  const result = await runAction(issue.labelled(), [worker.writes('a.js'), reviewer.ships()]);

  expect(result.status).toBe('BLOCKED');
  expect(result.prompts.reviewer[0]).toContain('"make test" fails on the base branch too');
  expect(issue.statusComment.body).toContain('set `checks`');
});
