import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { atTerminal, PLAIN_PATH } from '../../../cli/terminal-harness.js';
import { hasBubblewrap } from '../../../process/launcher-harness.js';
import { agentBin, answer, startModel } from '../../../stand-ins/model/index.js';
import { closing } from '../../../support/action.js';
import { quote } from '../../../support/script.js';
import { calculator, commit, evaluating, FIX, START } from './history.js';

const ANSWERS = /the answer|the hidden test/;

/** Each file's name, time and content, with those of `.git`. */
function snapshotOf(folder) {
  const script = "find . -type f -printf '%p %T@ %m\\n' -exec cksum {} + | sort";
  return execFileSync('sh', ['-c', script], { cwd: folder, encoding: 'utf8' });
}

test("an agent that searches git and Ralph's folders finds nothing, and a dirty checkout stays as it was", async () => {
  const user = calculator();
  const fix = user.git('rev-parse', 'HEAD');
  commit(user, 'Document the answer', { 'README.md': '' });
  user.git('tag', 'v1');
  user.git('remote', 'add', 'upstream', user.repo);
  user.write({ 'add.sh': 'unfinished', 'notes.txt': 'untracked' });
  const before = snapshotOf(user.repo);
  const worker = `{ git log --all --reflog -p; git cat-file --batch-all-objects --batch; git remote -v; git tag
    cat .git/objects/info/alternates; git config --list; pwd; grep -rs 'the [ah]' "$HOME"; } > "$notes/found"
    git rev-list --all --reflog --count > "$notes/commits"; env > "$notes/env"`;
  const agent = evaluating(user, { worker, env: { PWD: user.repo, OLDPWD: user.repo } });

  const { report } = await agent.run();

  expect(report.instances).toMatchObject([{ commit: fix, status: 'graded' }]);
  expect(agent.note('found')).toContain(START['add.sh']);
  expect(agent.note('found') + agent.note('prompts')).not.toMatch(ANSWERS);
  expect(agent.note('commits')).toBe('1\n');
  for (const clue of [fix.slice(0, 7), user.repo]) {
    expect(agent.note('found') + agent.note('env') + agent.note('prompts')).not.toContain(clue);
  }
  expect(snapshotOf(user.repo)).toBe(before);
  expect(readdirSync(join(user.home, 'ralph-worktrees'))).toEqual([]);
});

(hasBubblewrap ? test : test.skip)('a sandbox hides the checkout, its other worktrees and its origin', async () => {
  const origin = calculator();
  const user = atTerminal({}, { cloneOf: origin.repo });
  const other = join(user.home, 'other');
  user.git('worktree', 'add', '--quiet', other);
  // A sandbox has a /tmp of its own, so the folders around them are shown, as they would be anywhere else.
  const flags = ['--sandbox=bubblewrap', ...[user, origin].map(({ scratch }) => `--sandbox-writable=${scratch.root}`)];
  const places = [user.scratch.root, origin.scratch.root].map(quote).join(' ');
  const worker = `grep -rsl -e 'the[ ]hidden test' -e 'user@example' ${places} > "$notes/found"; ${FIX}`;
  const agent = evaluating(user, { worker, flags, env: { PATH: `${join(user.repo, 'test')}:${PLAIN_PATH}` } });

  const { report } = await agent.run();

  expect(report.solve_rate).toBe(1);
  expect(agent.note('found')).toBe(`${join(origin.home, '.gitconfig')}\n`);
  expect(report.notes.join()).not.toContain('without a sandbox');
});

test('a partial clone gets no object', async () => {
  const origin = calculator();
  origin.git('config', 'uploadpack.allowFilter', 'true');
  const user = atTerminal({}, { cloneOf: `file://${origin.repo}`, cloneFlags: ['--filter=blob:none'] });
  const before = snapshotOf(user.repo);

  const { report } = await evaluating(user).run('--dry-run');

  expect(report.valid_instances).toBe(1);
  expect(snapshotOf(user.repo)).toBe(before);
});

test.each([
  ['claude', 'Bash', /WebFetch|WebSearch/],
  ['codex', 'exec_command', /web_search/],
])('%s is offered no web tool', async (name, shellTool, webTools) => {
  const user = calculator();
  const model = closing(await startModel([[answer({ status: 'BLOCKED', summary: 'Which add?' })]]));
  const keys = { ANTHROPIC_API_KEY: 'dummy-anthropic-key', OPENAI_API_KEY: 'dummy-openai-key' };
  const env = { ...model.env, ...keys, PATH: `${agentBin(name)}:${PLAIN_PATH}` };
  const flags = [`--agent=${name}`, '--sandbox=none', ...(name === 'codex' ? ['--worker-model=gpt-5'] : [])];

  const { stdout } = await user.ralph(['eval', ...flags], { env });

  expect(stdout).toContain('BLOCKED');
  const offered = model.conversations[0].body.tools.map((tool) => tool.name ?? tool.type);
  expect(offered).toContain(shellTool);
  expect(offered.join()).not.toMatch(webTools);
});
