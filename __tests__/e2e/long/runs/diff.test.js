import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { DIST } from '../../../cli/terminal-harness.js';
import { testIf } from '../../../process/launcher-harness.js';
import { quote } from '../../../support/script.js';
import { afterRun } from './finished-run.js';

const CLI = [process.execPath, join(DIST, 'cli.js')].map(quote).join(' ');
const filesIn = ({ stdout }) => stdout.match(/(?<=^ )\S+(?= +\|)/gm);

test('the piped patch gives the same bytes and modes, with the uncommitted edits and without what setup made', async () => {
  const shell = String.raw`printf '\0\377' > logo.bin; printf 'caf\351 \r\n' > latin.txt; chmod +x run.sh; mv old.js new.js`;
  const files = { 'run.sh': 'true\n', 'old.js': 'old\n', 'ralph.yml': 'setup: touch made-by-setup\n' };
  const { user, worktree } = await afterRun(shell, { files });
  writeFileSync(join(worktree, 'draft.js'), 'draft\n');
  user.commit({ 'later.js': '' });

  execFileSync('sh', ['-c', `${CLI} diff | git apply --index`], { cwd: user.repo, env: user.env, stdio: 'pipe' });

  expect(user.git('diff', '--cached', '--name-status', 'ralph/default')).toBe('A\tdraft.js\nA\tlater.js');
});

test('it changes nothing, and runs no driver, filter or hook', async () => {
  const { user, worktree } = await afterRun('echo "* diff=own filter=own" > .gitattributes; echo slug > slug.js');
  const ran = join(user.home, 'ran');
  const keys = ['diff.external', 'diff.own.command', 'diff.own.textconv', 'filter.own.clean', 'core.fsmonitor'];
  for (const key of keys) user.git('config', key, `touch ${ran}`);
  user.git('config', 'filter.own.required', 'true');
  writeFileSync(join(user.repo, '.git/hooks/post-index-change'), `#!/bin/sh\ntouch ${ran}\n`, { mode: 0o755 });
  writeFileSync(join(worktree, 'slug.js'), 'edited\n');
  const look = () => [user.git('count-objects'), readFileSync(join(user.repo, '.git/worktrees/worktree/index'))];
  const before = look();

  const { stdout } = await user.ralph(['diff']);

  expect(stdout).toContain('\n+edited\n');
  expect(existsSync(ran)).toBe(false);
  expect(look()).toEqual(before);
});

test("it shows the run's own change after a gather, and after the user has worked on its branch", async () => {
  const { user, worktree } = await afterRun();
  await user.ralph(['gather']);
  expect(filesIn(await user.ralph(['diff', '--stat']))).toEqual(['slug.js']);

  user.git('switch', 'ralph/default');
  user.commit({ 'mine.js': 'mine\n' });
  writeFileSync(join(worktree, 'draft.js'), 'draft\n');

  expect(filesIn(await user.ralph(['diff', '--stat']))).toEqual(['draft.js', 'mine.js', 'slug.js']);
});

testIf(spawnSync('script', ['--version']).status === 0)('on a terminal, control characters are spelt out', async () => {
  const { user } = await afterRun(String.raw`printf 'a\033]0;title\007\rb\302\233\n' > slug.js`);
  const options = { cwd: user.repo, env: { ...user.env, NO_COLOR: '1' }, encoding: 'utf8' };

  const screen = execFileSync('script', ['-qec', `${CLI} diff`, '/dev/null'], options);

  expect(screen).toContain('+a<U+001B>]0;title<U+0007><U+000D>b<U+009B>');
});
