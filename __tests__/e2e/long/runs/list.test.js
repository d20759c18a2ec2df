import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { atTerminal, reviewer, worker } from '../../../cli/terminal-harness.js';
import { afterRun, ONLY_REVIEW, runsOf } from './finished-run.js';

test('with no runs, list says how to start one', async () => {
  const user = atTerminal();

  expect(await user.ralph(['list'])).toMatchObject({ code: 0, stdout: expect.stringContaining('ralph run') });
  expect(await runsOf(user)).toEqual([]);
});

test('a damaged run hides no other', async () => {
  const { user } = await afterRun();
  for (const name of ['notes', 'broken']) await user.ralph(['context', 'add', 'Be brief', '--name', name]);
  for (const file of ['run.json', 'context/state.json']) writeFileSync(join(user.folderOf('broken'), file), '{');
  writeFileSync(user.folderOf('stray-file'), '');

  const { code, stdout, stderr } = await user.ralph(['list']);

  expect(code).toBe(0);
  expect(stdout.match(/^\S+ +\S+/gm).map((row) => row.split(/ +/))).toEqual([
    ['Name', 'Status'],
    ['broken', 'DAMAGED'],
    ['notes', 'NOT_RUN'],
    ['default', 'SHIPPED'],
  ]);
  expect(stderr).toMatch(/broken: .*run.json is damaged/);
  expect((await user.ralph(['remove', 'broken'])).code).toBe(1);
  expect((await user.ralph(['remove', 'broken', '--force'])).code).toBe(0);
});

test('work is gathered until the run makes more', async () => {
  const { user, worktree } = await afterRun();
  const gathered = async () => (await runsOf(user))[0].gathered;

  user.git('branch', 'review', 'ralph/default');
  expect(await gathered()).toBe('elsewhere');

  await user.ralph(['gather']);
  expect(await gathered()).toBe('yes');

  writeFileSync(join(worktree, 'draft.js'), 'draft\n');
  expect(await gathered()).toBe('partly');

  await user.run(['Strip accents', ONLY_REVIEW], [worker.writes('accents.js'), reviewer.ships()]);
  expect(await runsOf(user)).toMatchObject([{ gathered: 'no', iterations: 2, request: 'Strip accents' }]);
  expect((await user.ralph(['remove', 'default'])).stderr).toContain('commits that are not gathered');
});
