import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { atTerminal } from '../../../cli/terminal-harness.js';
import { setUp } from '../../../support/action.js';
import { quote } from '../../../support/script.js';
import { ADD, ADD_TEST, addDouble, calculator, commit, evaluating, FIX, fixAdd, START } from './history.js';

test('a dry run keeps only the commits whose tests tell the change from no change, and calls no model', async () => {
  const user = calculator();
  const toggle = quote(join(user.scratch.folder(), 'toggle'));
  commit(user, 'Document', { 'README.md': 'add', 'test/zero.sh': ':\n' });
  commit(user, 'Refactor', { 'add.sh': `${ADD}\n`, 'test/more.sh': ':\n' });
  commit(user, 'Break', { 'other.sh': '', 'test/more.sh': 'exit 1\n' });
  commit(user, 'Mend', { 'other.sh': '\n', 'test/more.sh': ':\n' });
  commit(user, 'Flake', {
    'flake.sh': `! test -e ${toggle} && touch ${toggle} || exit 1\n`,
    'test/more.sh': '. ./flake.sh\n',
  });
  const agent = evaluating(user);

  const { code, report } = await agent.run('--dry-run');

  expect(code).toBe(0);
  expect(report).toMatchObject({ solve_rate: null, instances: [{ title: 'Make add add', outcome: null }] });
  expect(report.skipped.map(({ reason }) => reason)).toEqual([
    'flaky',
    'parent_fails',
    'change_fails',
    'tests_pass',
    'not_source_and_tests',
    'no_parent',
  ]);
  expect(agent.calls()).toEqual([]);
});

test('a merge in a monorepo is one instance, and a newer commit to another package is none', async () => {
  const under = (files) =>
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`packages/spec/${path}`, text]));
  const user = atTerminal(under(START));
  user.git('update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},vendor/library`);
  user.git('commit', '--quiet', '--message=Add a submodule');
  user.git('checkout', '--quiet', '-b', 'topic');
  commit(user, 'Make add add', under({ 'add.sh': ADD }));
  commit(user, 'Test it', under({ 'test/add.sh': ADD_TEST }));
  user.git('checkout', '--quiet', 'main');
  user.git('merge', '--quiet', '--no-ff', '--no-edit', 'topic');
  addDouble(user);

  const { report } = await evaluating(user, { worker: FIX }).run(
    '--working-directory=packages/spec',
    '--max-instances=1',
  );

  expect(report).toMatchObject({ solve_rate: 1, instances: [{ title: "Merge branch 'topic'" }] });
  expect(report.skipped).toMatchObject([{ reason: 'not_source_and_tests' }]);
});

test('no usable commit is an error that says what was found', async () => {
  const origin = calculator();
  commit(origin, 'Document', { 'README.md': '' });
  const user = atTerminal({}, { cloneOf: `file://${origin.repo}`, cloneFlags: ['--depth=2'] });

  const shallow = await evaluating(user).text();
  const red = await evaluating(origin).text('--checks=echo No database; exit 1', '--last=2');

  expect(shallow).toMatchObject({ code: 1, stdout: '' });
  expect(shallow.stderr).toMatch(/last 2 commits of main:\n {2}1: no parent[^]*1: no change to both[^]*--unshallow/);
  expect(red.code).toBe(1);
  expect(red.stderr).toMatch(/1: the checks fail on the parent[^]*\n +No database[^]*raise --last/);
});

test('the request is the issue that a commit or its pull request closed, unless it was edited afterwards', async () => {
  const { github } = await setUp();
  const user = atTerminal(START);
  user.git('remote', 'add', 'origin', `${github.repositoryUrl}.git`);
  const { value: token } = github.token({ kind: 'personal' });
  const issue = github.openIssue({ title: 'Sums are wrong', body: 'It gives -1.<!-- unseen -->' });
  issue.commented('Use a plus sign');
  const pull = github.openPullRequest({ files: { 'a.txt': '' }, body: `Closes #${issue.number}` });
  const edited = github.openIssue({ body: 'Want triple' });
  fixAdd(user, `Make add add (#${pull.number})`);
  commit(user, `Add triple\n\nFixes #${edited.number}`, { 'triple.sh': '', 'test/triple.sh': '. ./triple.sh\n' });
  user.env.GIT_COMMITTER_DATE = '2020-01-01T00:00:00Z';
  user.git('commit', '--quiet', '--amend', '--no-edit');
  edited.edited('Done with an empty file');
  const agent = evaluating(user, { env: { GITHUB_API_URL: github.apiUrl, GH_TOKEN: token } });

  const { report } = await agent.run();

  expect(report.instances).toMatchObject([
    { request_source: 'issue', issue: issue.number },
    { request_source: 'commit_message', issue: null },
  ]);
  expect(agent.note('prompts')).toMatch(/Sums are wrong\s+It gives -1\.[^]*Add triple/);
  expect(agent.note('prompts')).not.toMatch(/Make add add|unseen|plus sign|empty file/);
});

test('SWE-bench instances take the place of the search, and those of another repository are skipped', async () => {
  const user = calculator();
  const instance = {
    instance_id: 'acme__calculator-7',
    repo: 'acme/calculator',
    base_commit: user.git('rev-parse', 'HEAD^'),
    problem_statement: 'Make add add, please',
    hints_text: 'Use a plus sign',
    patch: user.git('diff', 'HEAD^', '--', 'add.sh'),
    test_patch: user.git('diff', 'HEAD^', '--', 'test'),
    FAIL_TO_PASS: '["test/add.sh"]',
  };
  const foreign = { ...instance, instance_id: 'other__other-1', base_commit: 'a'.repeat(40) };
  const stale = { ...instance, instance_id: 'acme__calculator-8', base_commit: user.git('rev-parse', 'HEAD') };
  const file = join(user.home, 'instances.jsonl');
  writeFileSync(file, [foreign, stale, instance].map((each) => `${JSON.stringify(each)}\n`).join(''));
  const agent = evaluating(user, { worker: FIX });

  const { report } = await agent.run(`--instances=${file}`);

  expect(report).toMatchObject({
    solve_rate: 1,
    instances: [{ instance_id: 'acme__calculator-7', request_source: 'problem_statement' }],
    skipped: [{ reason: 'unknown_base' }, { detail: expect.stringContaining('Its patch does not apply') }],
  });
  expect(agent.note('prompts')).not.toContain('plus sign');
});
