/** An agent on the real launcher, in a scratch checkout, with an explicit environment and a scripted model. */
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterEach, test } from '@jest/globals';
import { createAgent, readKnowledge } from '../../src/agents/index.js';
import { Settings } from '../../src/config/settings.js';
import { openCommitTree } from '../../src/git/objects/commit-tree.js';
import { createGit } from '../../src/git/git.js';
import { createLauncher } from '../../src/process/create-launcher.js';
import { hatNotesIn } from '../../src/store/hat-notes.js';
import { createSanitiser } from '../../src/text/sanitiser.js';
import { agentBin, startModel } from '../stand-ins/model/index.js';

export const KEY = 'dummy-model-key-0123456789';
export const NO_KEYS = { anthropic_api_key: undefined, openai_api_key: undefined };

export const LOGGED_IN = {
  config: { ...NO_KEYS, host: 'terminal' },
  home: {
    '.claude/.credentials.json': JSON.stringify({
      claudeAiOauth: { accessToken: 'dummy-login', expiresAt: 4e12, scopes: ['user:inference'] },
    }),
    '.claude/settings.json': '{}',
  },
};

/** Stands for text that must not reach the model. No CLI's own prompt holds it. */
export const PLANTED = 'planted-by-the-worker';

export const VERDICT = {
  type: 'object',
  properties: { verdict: { type: 'string', enum: ['SHIP', 'REVISE'] }, feedback: { type: 'string' } },
  required: ['verdict'],
};

const hasBubblewrap = spawnSync('bwrap', ['--ro-bind', '/', '/', '--unshare-pid', 'true']).status === 0;
export const testWithBubblewrap = hasBubblewrap ? test : test.skip;

const cleanUps = [];
export const afterTest = (cleanUp) => cleanUps.push(cleanUp);
afterEach(async () => {
  while (cleanUps.length > 0) await cleanUps.pop()();
});

export function folderWith(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'ralph-agents-')));
  afterTest(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: content.startsWith('#!') ? 0o755 : 0o644 });
  }
  return folder;
}

/** A PATH with the named tools of this machine and no others, so that an agent installed on it is never found. */
export function pathWith(...names) {
  const folder = folderWith();
  for (const name of names) {
    const found = execFileSync('sh', ['-c', 'command -v "$0"', name], { encoding: 'utf8' }).trim();
    symlinkSync(found, join(folder, name));
  }
  return folder;
}

export async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterTest(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

export async function scriptedModel(script) {
  const model = await startModel(script);
  afterTest(() => model.close());
  return model;
}

export const hat = (more) => ({
  id: 'builder',
  publishes: undefined,
  backend: undefined,
  disallowedTools: [],
  ...more,
});

const CLIS = agentBin('claude', 'codex');

/** A commit of these files, as the base's tree. A `{ link }` is a symlink. */
export function baseWith(files) {
  const isLink = ([, content]) => typeof content !== 'string';
  const entries = Object.entries(files);
  const cwd = folderWith(Object.fromEntries(entries.filter((entry) => !isLink(entry))));
  for (const [name, { link }] of entries.filter(isLink)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    symlinkSync(link, join(cwd, name));
  }
  const env = { PATH: process.env.PATH, HOME: cwd };
  const tree = execFileSync('sh', ['-c', 'git init -q && git add -A && git write-tree'], { cwd, env });
  return openCommitTree(createGit('git', { cwd, env }), tree.toString().trim());
}

/** `files` are in the working tree, and `base` in the base commit. */
export async function bench({
  script,
  config: given = {},
  env: more,
  files,
  home,
  base = {},
  prefix = '',
  sandboxName,
} = {}) {
  const model = await scriptedModel(script);
  const root = folderWith(files);
  const own = folderWith();
  const tree = { root, cwd: resolve(root, prefix) };
  const env = {
    PATH: `${CLIS}:/usr/bin:/bin`,
    HOME: folderWith(home),
    ...model.env,
    ...(typeof more === 'function' ? more(model.url) : more),
  };
  execFileSync('git', ['init', '--quiet'], { cwd: root, env: { PATH: process.env.PATH, HOME: env.HOME } });

  const standard = Settings.parse({ sandbox: 'none', anthropic_api_key: KEY, openai_api_key: KEY });
  const config = { ...standard, host: 'action', ...given };
  const logged = { raw: [], activities: [], said: [] };
  const log = {
    say: (_tag, text) => logged.said.push(text),
    warn: (text) => logged.said.push(text),
    stream(raw, activities) {
      if (logged.raw.length > 1000) return;
      logged.raw.push(raw);
      logged.activities.push(...activities);
    },
  };
  const launcher = await createLauncher({
    config,
    env,
    log,
    scratchDir: join(own, 'scratch'),
    cacheDir: join(own, 'cache'),
    gitDir: join(root, '.git'),
    hidden: [],
    secrets: [KEY],
    guardIn: () => ({ around: (run) => run() }),
  });
  afterTest(() => launcher.close());

  const host = {
    config,
    env,
    tree,
    log,
    launcher: { ...launcher, sandbox: sandboxName ?? launcher.sandbox },
    toolCache: join(own, 'tools'),
    readKnowledge: async () =>
      readKnowledge({ base: await baseWith(base), prefix, mcpConfig: config.mcp_config, env, log }),
    withOwnFiles: (run) => run(),
    hatNotes: hatNotesIn(own, log),
    sanitiser: createSanitiser([KEY]),
  };
  const agent = createAgent(host);
  afterTest(() => agent.close());

  const usual = { role: 'worker', iteration: 1, prompt: 'Do the work.', tree, timeoutMs: 60_000, budgetUsd: 5 };
  const call = (options, stop = new AbortController().signal) => agent.call({ ...usual, ...options }, stop);
  const review = (options) => call({ role: 'reviewer', answerSchema: VERDICT, ...options });
  const read = (name) => readFileSync(join(root, name), 'utf8');
  return { agent, call, review, read, model, logged, host, root };
}
