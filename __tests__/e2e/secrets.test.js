import { writeFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { agentBin, answer, run, startModel, thinking } from '../stand-ins/model/index.js';
import { closing, reviewer, security, setUp, worker, writing } from '../support/action.js';
import { holding, waysOut } from '../support/ways-out.js';

const KEY = 'dummy-model-key-4f1c9a7e';
const PASSWORD = 'dummy pass/word+93ab&71';
const base64 = (text) => Buffer.from(text).toString('base64');

const KNOWN = {
  'an input': KEY,
  "a secret in the job's environment": PASSWORD,
  'its base64': base64(PASSWORD).replace(/=+$/, ''),
  'its base64 after a user name': base64(`user:${PASSWORD}`),
  'its URL encoding': encodeURIComponent(PASSWORD),
};
const SHAPED = { 'an unknown token of a well-known shape': `ghp_${'Dummy0'.repeat(6)}` };
const SECRETS = { ...KNOWN, ...SHAPED };

const options = (inputs) => ({ inputs: { anthropic_api_key: KEY, ...inputs }, env: { DEPLOY_PASSWORD: PASSWORD } });
/** Each text starts with a name, by which a test can tell that the text around the secrets did arrive. */
const leak = (name) => `${name}: ${Object.values(SECRETS).join(' , ')}`;
const printing = (name) => `echo '${leak(name)}'; echo '${leak(name)}' >&2`;

describe('when every agent and check repeats the secrets', () => {
  let ways, result;

  beforeAll(async () => {
    const { github, runAction } = await setUp();
    const check = `${github.scratch.folder('check')}/check.sh`;
    const says = { summary: leak('summary'), commit_message: `${leak('subject')}\n\n${leak('body')}` };
    const steps = [
      worker.runs(`${writing(check, `${printing('check')}; test -e b.js`)}; ${printing('output')}; touch a.js`, says),
      worker.writes('b.js', '', { summary: `${'long '.repeat(37)}${PASSWORD}` }),
      reviewer.ships({ feedback: leak('review'), pr_title: leak('title') }),
      security.fails(leak('refusal')),
      worker.asks(leak('question')),
    ];
    const issue = github.openIssue({ title: leak('issue'), body: leak('request') });
    const checks = `true --a-long-option --key ${KEY}; sh ${check}`;

    result = await runAction(issue.labelled(), steps, options({ checks, log_level: 'verbose' }));
    ways = waysOut(github, result);
  });

  test('their words arrive, with masks', () => {
    const arrived = (name) => holding(ways, `${name}: ***`);
    const github = 'comments and pull requests';

    expect(result.status).toBe('BLOCKED');
    expect(arrived('output')).toContain('log');
    expect(arrived('check')).toEqual(expect.arrayContaining(['log', 'artifact/state.json']));
    expect(arrived('question')).toEqual(
      expect.arrayContaining(['log', 'summary', github, 'artifact/work-summary.txt']),
    );
    expect(arrived('request')).toContain('artifact/task.md');
    expect(arrived('body')).toContain('commit messages');
    for (const name of ['issue', 'title', 'review', 'refusal']) expect(arrived(name)).toContain(github);
  });

  test.each(Object.entries(SECRETS))('%s leaves by no way', (_, secret) => {
    expect(holding(ways, secret)).toEqual([]);
  });

  test("neither do the job's own tokens, and the runner is told to mask the keys", () => {
    const masks = result.commands.filter(({ name }) => name === 'add-mask').map(({ message }) => message);

    expect(holding(ways, result.token.value, result.env.ACTIONS_RUNTIME_TOKEN)).toEqual([]);
    expect(masks).toEqual(expect.arrayContaining([KEY, result.token.value]));
  });

  test("a secret in a check's own command line is masked before the line is shortened", () => {
    expect(ways.summary).toContain('true --a-long-option');
    expect(holding(ways, KEY.slice(0, 12))).toEqual([]);
  });

  test("so is one where a worker's summary is cut short", () => {
    expect(ways.summary).toContain('long long ***');
    expect(holding(ways, PASSWORD.slice(0, 12))).toEqual([]);
  });

  test('no prompt holds a known secret', () => {
    const prompts = Object.fromEntries(result.calls.map(({ role, prompt }, index) => [`${index} ${role}`, prompt]));

    expect(holding(prompts, ...Object.values(KNOWN))).toEqual([]);
  });

  test('raw output stays out of the artifact', () => {
    expect(holding(ways, 'output: ')).toEqual(['log']);
  });
});

test.each([
  ['normal', 'command'],
  ['think', 'thought'],
  ['json', 'file'],
])("at the %s level, Claude's stream shows its %s without secrets", async (level, shown) => {
  const { github, runAction } = await setUp();
  const file = `${github.scratch.folder('found')}/found.txt`;
  const conversation = [
    thinking(leak('thought'), run(`: '${leak('command')}'; ${writing(file, leak('file'))}`)),
    run(`cat ${file}`),
    answer({ status: 'BLOCKED', summary: leak('question') }),
  ];
  const model = closing(await startModel([conversation]));
  const { inputs, env } = options({ agent: 'claude', log_level: level });

  const result = await runAction(github.openIssue().labelled(), [], {
    inputs,
    env: { ...env, ...model.env },
    path: [agentBin('claude')],
  });

  const ways = waysOut(github, result);
  expect(holding(ways, `${shown}: ***`)).toEqual(['log']);
  expect(holding(ways, ...Object.values(SECRETS))).toEqual([]);
});

test('an error does not repeat the secrets that a failing setup printed', async () => {
  // Long output is cut down to an excerpt, and this line would be cut in the middle of the key.
  const setup = `seq 1000; echo ${'long '.repeat(77)}${KEY} and more of the same line; ${printing('setup')}; false`;
  const { github, runAction } = await setUp();
  const script = `${github.scratch.folder('setup')}/setup.sh`;
  writeFileSync(script, setup);

  const result = await runAction(github.openIssue().labelled(), [], options({ setup: `sh ${script}` }));

  const ways = waysOut(github, result);
  expect(result.status).toBe('ERROR');
  expect(holding(ways, 'setup: ***')).toEqual(expect.arrayContaining(['log', 'summary', 'comments and pull requests']));
  expect(holding(ways, KEY.slice(0, 12), ...Object.values(SECRETS))).toEqual([]);
});

test("a secret in a file, a file's name or the worker's own commit is never pushed, and the worker is told", async () => {
  const { github, runAction } = await setUp();
  const steps = [
    worker.runs(`${writing('config.js', `key = '${KEY}';\n`)}; touch ${KEY}.txt`),
    worker.runs(`${writing('.env', base64(PASSWORD))}; git add .env; git commit -qm Add; git rm -q .env; touch b.js`, {
      status: 'IN_PROGRESS',
    }),
    worker.runs(`git commit -q --allow-empty -m 'Use ${KEY}'; touch c.js`, { status: 'IN_PROGRESS' }),
    worker.writes('config.js', 'key = process.env.KEY;\n'),
    reviewer.ships(),
  ];

  const result = await runAction(github.openIssue().labelled(), steps, options());

  expect(holding(waysOut(github, result), ...Object.values(KNOWN))).toEqual([]);
  expect(result.prompts.worker[1]).toMatch(/A secret was masked or removed in .*config\.js/);
  expect(result.prompts.worker[2]).toContain('own commits held a secret');
  expect(result.status).toBe('SHIPPED');
  expect(github.filesAt('ralph/issue-1')).toEqual(['README.md', 'b.js', 'c.js', 'config.js']);
});
