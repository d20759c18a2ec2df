import { existsSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { atTerminal, reviewer, worker } from '../../../cli/terminal-harness.js';
import { testIf } from '../../../process/launcher-harness.js';
import { hasFirstRelease, unpackFirstRelease } from '../../../support/first-release.js';
import { afterRun, ONLY_REVIEW, runsOf } from './finished-run.js';

const remove = (user, ...flags) => user.ralph(['remove', 'default', ...flags]);
const refusal = (pattern) => ({ code: 1, stderr: expect.stringMatching(pattern) });
const branchesOf = (user) => user.git('branch', '--format=%(refname:short)').split('\n');
const lines = (first, last) => `${first}\n2\n3\n4\n5\n6\n${last}\n`;

test('a squash counts as gathered, among other edits and after later ones', async () => {
  const { user } = await afterRun('sed -i s/first/Ralph/ a.txt', { files: { 'a.txt': lines('first', 'last') } });
  user.commit({ 'a.txt': lines('first', 'mine') });
  expect(await remove(user)).toMatchObject(refusal('not gathered'));

  user.git('merge', '--squash', 'ralph/default');
  user.git('commit', '--message', 'Squash');
  user.commit({ 'a.txt': lines('reworded', 'mine') });

  expect((await remove(user)).code).toBe(0);
  expect(branchesOf(user)).toEqual(['main']);
});

test('cherry-picks count once every commit is picked', async () => {
  const user = atTerminal();
  const steps = [worker.writes('a.js'), reviewer.revises('More'), worker.writes('b.js'), reviewer.ships()];
  await user.run(['Add slugify', ONLY_REVIEW], steps);
  user.commit({ 'later.js': '' });

  user.git('cherry-pick', 'ralph/default~');
  expect(await remove(user)).toMatchObject(refusal('not gathered'));

  user.git('cherry-pick', 'ralph/default');
  expect((await remove(user)).code).toBe(0);
});

test('a branch is not gathered while a later commit that undoes part of an earlier one is missing', async () => {
  const user = atTerminal({ 'a.txt': lines('first', 'last') });
  const steps = [
    worker.writes('a.txt', lines('Ralph', 'DEBUG')),
    reviewer.revises('No debugging'),
    worker.writes('a.txt', lines('Ralph', 'last')),
    reviewer.ships(),
  ];
  await user.run(['Add slugify', ONLY_REVIEW], steps);
  user.commit({ 'later.js': '' });

  user.git('cherry-pick', 'ralph/default~');
  expect(await remove(user)).toMatchObject(refusal('not gathered'));

  user.git('cherry-pick', 'ralph/default');
  expect((await remove(user)).code).toBe(0);
});

test('a deletion that follows a squash is not gathered', async () => {
  const { user } = await afterRun('echo a > a.js; echo debug > debug.js');
  user.git('merge', '--squash', 'ralph/default');
  user.git('commit', '--message', 'Squash');
  user.git('switch', 'ralph/default');
  user.git('rm', 'debug.js');
  user.git('commit', '--message', 'Drop the debugging');
  user.git('switch', 'main');
  expect(await remove(user)).toMatchObject(refusal('not gathered'));

  user.git('cherry-pick', 'ralph/default');
  expect((await remove(user)).code).toBe(0);
});

test('a run that was killed during a check is kept, though its branch is merged', async () => {
  const user = atTerminal();
  const waiting = user.waitingWorker('true');
  const wait = `echo "the check is $(echo waiting)"; until [ -e ${waiting.folder}/go ]; do sleep 0.05; done`;
  const check = `--checks=[ ! -e a.js ] || { ${wait}; }`;
  const run = user.startRun(['Add slugify', '--log-level=verbose', check], [worker.writes('a.js')]);
  await run.waitFor('the check is waiting');
  run.child.kill('SIGKILL');
  waiting.letGo();
  await run.done;
  user.git('merge', 'ralph/default');

  expect(await remove(user)).toMatchObject(refusal('cut off.*ralph run'));
});

test('a live run stays, even with --force, and after a kill its edits are kept and the prompt is unlocked', async () => {
  const user = atTerminal({ 'PROMPT.md': 'Add slugify' });
  const waiting = user.waitingWorker('echo half > half.js');
  const run = user.startRun(['--log-level=verbose'], [waiting.step]);
  await run.waitFor('is waiting');

  expect(await runsOf(user)).toMatchObject([{ status: 'RUNNING' }]);
  expect((await user.ralph(['diff'])).stdout).toContain('+half');
  expect(await remove(user, '--force')).toMatchObject(refusal('is live.*ralph stop'));

  run.child.kill('SIGKILL');
  waiting.letGo();
  await run.done;
  expect(await runsOf(user)).toMatchObject([{ status: 'CUT_OFF', gathered: 'no' }]);
  expect(await remove(user)).toMatchObject(refusal('cut off[^]*uncommitted edits to .*half.js'));

  expect((await remove(user, '--force')).code).toBe(0);
  expect(statSync(join(user.repo, 'PROMPT.md')).mode & 0o200).toBe(0o200);
});

test('a run that was killed after its worker had stashed the only edit is kept', async () => {
  const user = atTerminal({ 'a.txt': 'first\n' });
  const waiting = user.waitingWorker('echo Ralph > a.txt; git stash');
  const run = user.startRun(['Add slugify', '--log-level=verbose'], [waiting.step]);
  await run.waitFor('is waiting');
  run.child.kill('SIGKILL');
  waiting.letGo();
  await run.done;

  expect((await remove(user)).stderr.match(/^- .*/gm)).toEqual([expect.stringMatching('cut off.*ralph run')]);
  expect(branchesOf(user)).toContain('ralph/default');
});

test('it names everything that only the run holds', async () => {
  const { user, worktree } = await afterRun('echo slug > slug.js; echo hidden > ignored.js', {
    files: { '.gitignore': 'ignored.js\n' },
  });
  user.write({ 'slug.js': 'my own draft' });
  await user.ralph(['gather']);
  const [bundle, stateFile] = ['unpushed.bundle', 'state.json'].map((name) => join(user.folderOf(), 'context', name));

  writeFileSync(join(worktree, 'mine.js'), 'mine\n');
  user.git('-C', worktree, 'add', 'mine.js');
  user.git('-C', worktree, 'commit', '--message', 'Mine');
  user.git('-C', worktree, 'bundle', 'create', bundle, 'HEAD');
  const patch = user.git('-C', worktree, 'show', '--format=') + '\n';
  const withheld = [{ path: 'mine.js', kind: 'workflow', patch }];
  writeFileSync(stateFile, JSON.stringify({ ...JSON.parse(readFileSync(stateFile, 'utf8')), withheld }));

  expect((await remove(user)).stderr.match(/^- .*/gm)).toEqual(
    ['commits that no branch has', 'ignored.js', 'unpushed.bundle', 'withheld', 'set-aside'].map((text) =>
      expect.stringContaining(text),
    ),
  );

  user.commit({ 'mine.js': 'mine\n' });
  expect((await remove(user)).stderr.match(/^- .*/gm)).toEqual(
    ['ignored.js', 'set-aside'].map((text) => expect.stringContaining(text)),
  );
});

test('a branch that is checked out stays, and a worktree that was deleted by hand is forgotten', async () => {
  const { user, worktree } = await afterRun();
  rmSync(worktree, { recursive: true });
  user.git('switch', 'ralph/default');

  expect(await remove(user)).toMatchObject({ code: 0, stdout: expect.stringMatching(/Kept the branch.*checked out/) });

  expect(user.git('status', '--short', '--branch')).toBe('## ralph/default');
  expect(user.git('worktree', 'list').split('\n')).toHaveLength(1);
});

test('commits that only the worktree has are kept after the branch is deleted', async () => {
  const { user } = await afterRun();
  user.git('branch', '--delete', '--force', 'ralph/default');

  expect(await remove(user)).toMatchObject(refusal('git branch NAME'));
});

test("the user's own branch and checkout stay, even with --force", async () => {
  const user = atTerminal();
  user.git('branch', 'feature/default');
  await user.run(['Add slugify', '--branch-prefix=feature/', ONLY_REVIEW], [worker.writes('a.js'), reviewer.ships()]);
  const link = join(user.folderOf(), 'worktree');
  rmSync(link);
  symlinkSync(user.repo, link);

  expect((await remove(user, '--force')).code).toBe(0);

  expect(branchesOf(user)).toEqual(['feature/default', 'main']);
  expect(user.has('README.md')).toBe(true);
});

test('a name that is no run removes nothing', async () => {
  const { user, worktree } = await afterRun();
  const forced = (...args) => user.ralph(['remove', '--force', ...args]);

  for (const name of ['defualt', 'ralph/default']) expect(await forced(name)).toMatchObject(refusal('mean default'));
  for (const name of ['..', '.', '', 'default/..']) {
    expect(await forced(name)).toMatchObject(refusal('runs are default'));
  }
  expect(await forced()).toMatchObject(refusal('Name the run'));
  expect(await forced('default', '--name=other')).toMatchObject(refusal('only one'));
  expect(await forced('default', '--repo', worktree)).toMatchObject(refusal('your own checkout'));

  expect(await runsOf(user)).toMatchObject([{ name: 'default', gathered: 'no' }]);
});

testIf(hasFirstRelease)('a run of the first release is listed, shown and removed', async () => {
  const user = atTerminal();
  const program = [process.execPath, join(unpackFirstRelease(), 'dist/cli.js')];
  await user.run(['Add slugify'], [worker.writes('slug.js'), reviewer.ships()], { program });

  expect(await runsOf(user)).toMatchObject([{ status: 'SHIPPED', gathered: 'no', request: 'Add slugify' }]);
  expect((await user.ralph(['diff'])).stdout).toContain('+++ b/slug.js');
  await user.ralph(['gather']);
  expect((await remove(user)).code).toBe(0);

  expect([existsSync(user.folderOf()), branchesOf(user)]).toEqual([false, ['main']]);
  expect(user.git('worktree', 'list').split('\n')).toHaveLength(1);
});
