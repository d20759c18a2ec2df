import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { workflowFindings } from '../../src/cli/commands/doctor/workflow.ts';
import { WORKFLOW } from '../../src/cli/commands/init/workflow.ts';
import { agentBin } from '../stand-ins/model/index.js';
import { atTerminal, PLAIN_PATH, PROJECT } from './terminal-harness.js';

const WORKFLOW_PATH = '.github/workflows/ralph.yml';

test('init writes the workflow and the detected checks, and never overwrites', async () => {
  const user = atTerminal({ 'package.json': '{"scripts": {"lint": "true", "test": "true"}}' });

  await user.ralph(['init']);
  expect(user.read(WORKFLOW_PATH)).toBe(WORKFLOW);
  expect(user.read('ralph.yml')).toContain('\nchecks:\n  - npm run lint\n  - npm test\n');
  const [, repository, ref] = /uses: (\S+\/ralph)@(\S+)/.exec(WORKFLOW);
  const schemaLine = `# yaml-language-server: $schema=https://raw.githubusercontent.com/${repository}/${ref}/ralph.schema.json`;
  expect(user.read('ralph.yml').split('\n')[0]).toBe(schemaLine);

  user.write({ [WORKFLOW_PATH]: 'mine' });
  const [again, more] = await Promise.all([user.ralph(['init']), user.ralph(['init', '--hats', '--plan', 'execplan'])]);
  expect(again).toMatchObject({ code: 0, stdout: expect.stringContaining(`Kept  ${WORKFLOW_PATH}`) });
  expect(user.read(WORKFLOW_PATH)).toBe('mine');
  expect(user.has('.agent/PLANS.md')).toBe(true);
  expect(user.read('ralph.hats.yml').match(/.*yaml-language-server.*/g)).toEqual([schemaLine]);
  expect(more.stdout).toContain('ralph run --config-file ralph.hats.yml');

  const [plan, hats] = await Promise.all([
    user.ralph(['run', '--dry-run']),
    user.ralph(['run', '--dry-run', '--config-file', 'ralph.hats.yml']),
  ]);
  expect(plan.stdout).toMatch(/checks: npm run lint, npm test\n[^]*Items:\n {2}open /);
  expect(hats.stdout).toMatch(/checks: npm run lint, npm test\n[^]*builder: task.picked -> task.finished/);
});

test("init --full writes the full workflow, with the repository's base and CI, and doctor finds no fault in it", async () => {
  const [plain, user] = [
    atTerminal(),
    atTerminal({
      'go.mod': 'module example.com/a',
      '.github/workflows/a.yml': 'name: "Test: all, twice"\non: [push, pull_request]',
      '.github/workflows/b.yaml': 'on:\n  pull_request:\n',
      '.github/workflows/c.yml': 'name: Release\non: release',
    }),
  ];
  user.git('branch', '--move', 'trunk');

  await Promise.all([plain, user].map((each) => each.ralph(['init', '--full'])));

  expect(plain.read(WORKFLOW_PATH)).toBe(readFileSync(join(PROJECT, 'docs/examples/full-workflow.yml'), 'utf8'));
  const { on, jobs } = parse(user.read(WORKFLOW_PATH));
  expect([on.push.branches, on.workflow_run.workflows]).toEqual([
    ['trunk'],
    ['Test: all, twice', '.github/workflows/b.yaml'],
  ]);
  expect(jobs.ralph.steps[1].uses).toMatch(/^actions\/setup-go/);
  user.write({ [WORKFLOW_PATH]: user.read(WORKFLOW_PATH).replaceAll('OWNER', 'example-org') });
  expect(workflowFindings(user.repo)).toMatchObject([{ text: expect.stringContaining('are right') }]);
});

test('init adds the set-up steps for other languages, and does not pin a check that may not pass', async () => {
  const user = atTerminal({ 'go.mod': 'module example.com/a', 'Cargo.toml': '[package]\n[workspace]' });

  await user.ralph(['init']);

  expect(parse(user.read(WORKFLOW_PATH)).jobs.ralph.steps.slice(1)).toMatchObject([
    { uses: 'dtolnay/rust-toolchain@stable' },
    { uses: 'actions/setup-go@v6', with: { 'go-version-file': 'go.mod' } },
    { uses: 'OWNER/ralph@v1' },
  ]);
  expect(user.read('ralph.yml')).toContain('#   - cargo test --workspace\n');
  expect(parse(user.read('ralph.yml'))).toBeNull();
});

test('doctor passes a project that would run, and names the fix for one that would not', async () => {
  const user = atTerminal({
    [WORKFLOW_PATH]: WORKFLOW.replace('OWNER', 'example-org'),
    'ralph.yml': 'sandbox: none\n',
  });
  const PATH = `${agentBin('claude')}:${PLAIN_PATH}`;

  const [well, ill, invalid] = await Promise.all([
    user.ralph(['doctor', '--checks', 'git status'], { env: { PATH, ANTHROPIC_API_KEY: 'dummy-anthropic-key' } }),
    user.ralph(['doctor', '--checks', 'no-such-tool test'], { env: { PATH } }),
    user.ralph(['doctor', '--agent=command', '--sandbox=container']),
  ]);

  expect(well.code).toBe(0);
  expect(well.stdout.match(/^\[\w+\] [^:]+/gm)).toEqual(
    ['git', 'settings', 'claude', 'claude', 'sandbox', 'checks', WORKFLOW_PATH].map((topic) => `[PASS] ${topic}`),
  );
  expect(ill.code).toBe(1);
  expect(ill.stdout).toMatch(/\[FAIL\] claude: .*claude auth login[^]*\[FAIL\] checks: .*needs no-such-tool/);
  expect(invalid.stdout).toMatch(/\[FAIL\] command: .*Set agent_command[^]*\[FAIL\] sandbox: .*container_image/);
});

test('doctor --run-checks does the preflight alone, and leaves nothing behind', async () => {
  const user = atTerminal({ 'ralph.yml': 'sandbox: none\nsetup: touch ready\n' });
  const doctor = (...flags) => user.ralph(['doctor', '--run-checks', ...flags], { env: { DB_PASSWORD: 'dummy' } });

  const green = await doctor('--checks', 'test -e ready');
  const red = await doctor('--checks', 'echo No database; exit 1');
  const missing = await doctor('--checks', 'no-such-tool test');

  expect(green).toMatchObject({ code: 0, stdout: expect.stringContaining('[PASS] checks: test -e ready') });
  expect(red).toMatchObject({ code: 1, stdout: expect.stringMatching(/No database[^]*pass_env[^]*DB_PASSWORD/) });
  expect(missing).toMatchObject({ code: 1, stdout: expect.stringContaining('`no-such-tool`, which is not installed') });
  expect(user.git('for-each-ref', '--format=%(refname)').split('\n')).toHaveLength(1);
  expect(user.git('worktree', 'list').split('\n')).toHaveLength(1);
  expect(user.has('ready')).toBe(false);
});

test.each([
  ['contents: write', 'contents: read', 'problem', '`contents: write`'],
  [/ +actions: read.*\n/, '', 'warning', '`actions: read`'],
  ['[labeled, edited]', '[labeled]', 'warning', '`edited`'],
  [/concurrency: .*/, 'concurrency: { group: ralph, cancel-in-progress: true }', 'problem', 'cancel-in-progress'],
  ['example-org', 'OWNER', 'warning', 'Replace OWNER'],
  ['jobs:', 'jobs: [', 'problem', 'not valid YAML'],
])('doctor notices a workflow where %s became "%s"', (from, to, level, fix) => {
  const user = atTerminal({ [WORKFLOW_PATH]: WORKFLOW.replace('OWNER', 'example-org').replace(from, to) });

  expect(workflowFindings(user.repo)).toMatchObject([{ level, text: expect.stringContaining(fix) }]);
});

test("doctor passes the README's workflow, and asks for the dispatch trigger once the job may use it", () => {
  const [, inReadme] = /```yaml\n(name: Ralph\n[^]*?)```/.exec(readFileSync(join(PROJECT, 'README.md'), 'utf8'));
  const workflow = inReadme.replace('OWNER', 'example-org');
  const findingsOf = (text) => workflowFindings(atTerminal({ [WORKFLOW_PATH]: text }).repo);

  expect(findingsOf(workflow)).toMatchObject([{ text: expect.stringContaining('are right') }]);
  const asksForDispatch = [{ level: 'warning', text: expect.stringContaining('on.workflow_dispatch') }];
  expect(findingsOf(workflow.replace('actions: read', 'actions: write'))).toMatchObject(asksForDispatch);
  const withAppToken = workflow.replace('sandbox: bubblewrap', 'github_token: ${{ steps.app.outputs.token }}');
  expect(findingsOf(withAppToken)).toMatchObject(asksForDispatch);
});

test('notes are added, shown and cleared', async () => {
  const user = atTerminal();

  for (const note of ['  First  ', ' ', 'Second']) await user.ralph(['context', 'add', note]);
  expect((await user.ralph(['context', 'show'])).stdout).toBe('First\n\nSecond\n');

  await user.ralph(['context', 'clear']);
  expect(await user.ralph(['context', 'show'])).toMatchObject({ code: 0, stdout: '' });
});

test('emit publishes only for a hat', async () => {
  const user = atTerminal();
  const RALPH_EVENTS = join(user.home, 'events');

  const [inside, outside] = await Promise.all([
    user.ralph(['emit', 'build.done', '{"ok": true}', '--json'], { env: { RALPH_EVENTS } }),
    user.ralph(['emit', 'build.done']),
  ]);

  expect(inside).toMatchObject({ code: 0, stdout: 'Event emitted: build.done\n' });
  expect(readFileSync(RALPH_EVENTS, 'utf8')).toBe('build.done\0{"ok": true}\0');
  expect(outside).toMatchObject({ code: 1, stderr: expect.stringContaining('only for a hat') });
});

test('a fixture holds the shortest line of each kind, without secrets', async () => {
  const user = atTerminal();
  const said = (text) => JSON.stringify({ type: 'assistant', message: { content: [{ type: 'text', text }] } });
  const [stream, fixture] = [join(user.home, 'stream.jsonl'), join(user.home, 'fixture.jsonl')];
  writeFileSync(
    stream,
    [said('A good deal longer than the other line'), said('my-deploy-secret'), '{"type":"new"}'].join('\r\n'),
  );

  await user.ralph(['logs', stream, '--fixture', fixture], { env: { DEPLOY_TOKEN: 'my-deploy-secret' } });

  expect(readFileSync(fixture, 'utf8')).toBe(`${said('***')}\n{"type":"new"}\n`);
});

test('the reference has a section for every command that the help lists', async () => {
  const { stdout } = await atTerminal().ralph(['--help']);
  const reference = readFileSync(join(PROJECT, 'docs/reference/cli.md'), 'utf8');

  const commands = stdout.split('Commands:')[1].match(/(?<=^ {2})(?!help)[a-z-]+/gm);

  expect(commands).toEqual([
    'run',
    'plan',
    'ask',
    'eval',
    'list',
    'status',
    'diff',
    'stop',
    'log-level',
    'logs',
    'context',
    'gather',
    'remove',
    'init',
    'doctor',
    'emit',
    'tools',
  ]);
  for (const command of commands) expect(reference).toMatch(new RegExp(`^## .*\`${command}\``, 'm'));
});
