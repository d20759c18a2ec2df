import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { BACKENDS } from '../../src/agents/backends.js';
import { agentsNeeded, createAgent, inspectAgent } from '../../src/agents/index.js';
import { bench, folderWith, KEY, listening, NO_KEYS, pathWith } from './agent-harness.js';

const { name: CLAUDE, version: PINNED } = BACKENDS.claude.cli.npm;
const NATIVE = `${CLAUDE}-${process.platform}-${process.arch}`;
const PLATFORM = `${process.platform}-${process.arch}`;

const programSaying = (version) => `#!/bin/sh
[ "$1" = --version ] && echo ${version} && exit
echo '{"type":"result","subtype":"success","is_error":false,"result":"I am ${version}"}'`;

/** A registry with one version of Claude, laid out as the real one is: a wrapper, and a native package beside it. */
async function registryWith(version, { native = true } = {}) {
  const scripts = { postinstall: 'exit 1' };
  const packages = { [CLAUDE]: { manifest: { scripts, optionalDependencies: { [NATIVE]: version } } } };
  if (native) packages[NATIVE] = { files: { 'package/claude': programSaying(version) } };

  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    const name = decodeURIComponent(request.url.slice(1)).replace(/\.tgz$/, '');
    if (!packages[name]) return response.writeHead(404).end('{}');

    const manifest = { name, version, ...packages[name].manifest };
    if (request.url.endsWith('.tgz')) {
      const cwd = folderWith({ 'package/package.json': JSON.stringify(manifest), ...packages[name].files });
      return response.end(execFileSync('tar', ['-cz', 'package'], { cwd }));
    }
    const versions = { [version]: { ...manifest, dist: { tarball: `http://${request.headers.host}/${name}.tgz` } } };
    return response.end(JSON.stringify({ name, versions, 'dist-tags': { latest: version } }));
  });
  const url = `http://${await listening(server)}`;
  return { requests, url, env: { npm_config_registry: url, PATH: pathWith('node', 'npm', 'sh') } };
}

test('the pinned versions are the ones that the tests drive', () => {
  const { devDependencies } = JSON.parse(readFileSync(new URL('../../package.json', import.meta.url), 'utf8'));

  for (const { npm } of [BACKENDS.claude.cli, BACKENDS.codex.cli]) expect(npm.version).toBe(devDependencies[npm.name]);
});

test('a missing CLI is installed once, and the checkout has no say', async () => {
  const [registry, planted] = [await registryWith(PINNED), await registryWith(PINNED)];
  const files = { '.npmrc': `@anthropic-ai:registry=${planted.url}`, 'bin/claude': programSaying('planted') };
  const { call, host, root, agent } = await bench({ env: registry.env, files });
  host.env.PATH = `${root}/bin:bin:${host.env.PATH}`;

  await agent.prepare();
  expect((await call()).text).toBe(`I am ${PINNED}`);
  expect(planted.requests).toEqual([]);

  registry.requests.length = 0;
  await createAgent(host).prepare();
  expect(registry.requests).toEqual([]);
});

test('two runs can install at once, over the remains of a broken install', async () => {
  const { host, call } = await bench({ env: (await registryWith(PINNED)).env });
  mkdirSync(join(host.toolCache, `claude-${PINNED}-${PLATFORM}`, 'node_modules'), { recursive: true });

  await Promise.all([createAgent(host).prepare(), createAgent(host).prepare()]);

  expect((await call()).text).toBe(`I am ${PINNED}`);
  expect(readdirSync(host.toolCache)).toHaveLength(1);
});

test('agent_version beats another version on PATH, and a tag is cached as its version', async () => {
  const { env } = await registryWith('9.9.9');
  const PATH = `${folderWith({ claude: programSaying('1.0.0') })}:${env.PATH}`;
  const { call, host } = await bench({ env: { ...env, PATH }, config: { agent_version: 'latest' } });

  expect((await call()).text).toBe('I am 9.9.9');
  expect(readdirSync(host.toolCache)).toEqual([`claude-9.9.9-${PLATFORM}`]);
});

test('an install without its native program fails, and leaves nothing behind', async () => {
  const { agent, host } = await bench({ env: (await registryWith(PINNED, { native: false })).env });

  await expect(agent.prepare()).rejects.toMatchObject({
    name: 'UserError',
    message: expect.stringContaining('no program'),
  });
  expect(readdirSync(host.toolCache)).toEqual([]);
});

test('npm sees no secret, and its complaint is shown with the fix', async () => {
  const PATH = folderWith({ npm: '#!/bin/sh\n/usr/bin/env >&2; exit 1' });
  const { agent } = await bench({ env: { PATH, GITHUB_TOKEN: KEY, INPUT_ANTHROPIC_API_KEY: KEY } });

  const { message } = await agent.prepare().catch((error) => error);

  expect(message).toMatch(/^Could not install .*HOME=.*put claude on PATH\.$/s);
  expect(message).not.toContain(KEY);
});

test.each(['npm:other@1', '../folder', 'https://example.invalid/a.tgz'])(
  'agent_version %s is refused',
  async (agent_version) => {
    const { agent } = await bench({ config: { agent_version }, env: { PATH: folderWith() } });

    await expect(agent.prepare()).rejects.toThrow('agent_version must be a version');
  },
);

test("the hats' agents are needed too", () => {
  const hats = { hats: [{}, { backend: { agent: 'codex' } }, { backend: { agent: 'command', custom: {} } }] };

  expect(agentsNeeded({ agent: 'claude', hats })).toEqual(['claude', 'codex']);
  expect(agentsNeeded({ agent: 'claude', reviewer_agent: 'codex', workerBackend: { custom: {} } })).toEqual(['codex']);
});

test.each(['claude', 'codex'])('an inspection of %s tells a key, a login and neither apart', async (name) => {
  const home = {
    '.claude/.credentials.json':
      '{"claudeAiOauth":{"accessToken":"dummy","expiresAt":4e12,"scopes":["user:inference"]}}',
    '.codex/auth.json': '{"OPENAI_API_KEY":"dummy"}',
  };
  const inspect = async (options) => inspectAgent(name, (await bench(options)).host);

  expect(await inspect()).toMatchObject({
    path: expect.stringContaining(PLATFORM),
    version: BACKENDS[name].cli.npm.version,
    access: { kind: 'key', from: expect.stringMatching(/_api_key$/) },
  });
  expect(await inspect({ config: NO_KEYS, home })).toMatchObject({ access: { kind: 'login' } });
  expect(await inspect({ config: NO_KEYS })).toMatchObject({
    access: { kind: 'none', problem: expect.stringContaining('login`') },
  });
  expect(await inspect({ env: { PATH: folderWith() } })).toMatchObject({ path: undefined, version: undefined });
});
