import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { atTerminal, reviewer, worker } from './terminal-harness.js';

test('a run is listed, read, gathered and removed', async () => {
  const user = atTerminal();
  const steps = [worker.writes('slug.js'), reviewer.ships()];
  await user.run(['Add slugify', '--name=slug', '--security-gate-enabled=false'], steps);
  const folder = user.folderOf('slug');
  const worktree = realpathSync(join(folder, 'worktree'));

  const [listed, shown] = await Promise.all([user.ralph(['list']), user.ralph(['diff', 'slug'])]);
  const refused = await user.ralph(['remove', 'slug']);
  expect(listed.stdout).toMatch(/^slug +SHIPPED +1 +\$0.20 +just now +no +Add slugify$/m);
  expect(shown.stdout).toContain('+++ b/slug.js');
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining('ralph gather --all --name slug') });

  await user.ralph(['gather', '--name=slug']);
  expect((await user.ralph(['remove', 'slug'])).code).toBe(0);

  expect([folder, dirname(worktree)].filter(existsSync)).toEqual([]);
  expect(user.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
  expect(user.git('worktree', 'list').split('\n')).toHaveLength(1);
  expect(user.has('slug.js')).toBe(true);
});
