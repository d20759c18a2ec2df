import { describe, expect, test } from '@jest/globals';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { scrubEnvironment } from '../../src/process/environment.js';
import { findProgram, trustedPath } from '../../src/process/programs.js';
import { secretsIn } from '../../src/process/secrets.js';
import { machine, read, scratchFolder, writeFiles } from './machine.js';

const TOKEN = `ghp_${'a1B2'.repeat(9)}`;

describe("a child's environment", () => {
  test.each([
    ['INPUT_WORKER_MODEL', 'sonnet'],
    ['STATE_issue', '7'],
    ['ACTIONS_RESULTS_URL', 'https://results.example'],
    ['GITHUB_ENV', '/runner/env'],
    ['GITHUB_STEP_SUMMARY', '/runner/summary'],
    ['GIT_CONFIG_VALUE_0', 'anything'],
    ['GIT_ASKPASS', '/bin/ask'],
    ['GIT_DIR', '/project/.git'],
    ['SSH_AGENT_PID', '12'],
    ['CONSUL_HTTP_ADDR', 'consul.example'],
    ['PGPASSWORD', 'postgres'],
    ['AWS_ACCESS_KEY_ID', 'anything'],
    ['npm_config__authToken', 'anything'],
    ['DATABASE_URL', 'postgres://app:hunter2@db/app'],
    ['CONNECTION', 'Server=db;Password=hunter2'],
    ['INNOCENT', TOKEN],
    ['HEADER', 'Bearer the-model-key'],
  ])('lacks %s unless pass_env names it', (name, value) => {
    expect(scrubEnvironment({ [name]: value }, [], ['the-model-key'])).toEqual({});
    expect(scrubEnvironment({ [name]: value }, [name], ['the-model-key'])).toEqual({ [name]: value });
  });

  test('keeps the toolchain, even when a known secret is very short', () => {
    const env = {
      PATH: '/usr/bin',
      PWD: '/project',
      JAVA_HOME: '/opt/java',
      GOPRIVATE: 'example.com',
      GITHUB_SHA: 'abc123',
      GIT_AUTHOR_NAME: 'Ada',
      RUNNER_TRACKING_ID: 'github_1',
      HTTPS_PROXY: 'http://proxy.example:3128',
      MAX_THINKING_TOKENS: '1000',
      EMPTY: '',
    };

    expect(scrubEnvironment(env, [], ['a', ''])).toEqual(env);
  });

  test('is what a launched command sees', async () => {
    const env = { INPUT_GITHUB_TOKEN: TOKEN, COPY: 'the-model-key', NPM_TOKEN: 'for-npm', TOOL: 'kept' };
    const options = { env, secrets: ['the-model-key'] };
    const { sh } = await machine().launcher({ sandbox: 'none', pass_env: 'NPM_TOKEN' }, options);

    expect((await sh('echo $INPUT_GITHUB_TOKEN $COPY $NPM_TOKEN $TOOL')).lines).toEqual(['for-npm kept']);
  });
});

describe('HOME with no sandbox', () => {
  test("is the user's at a terminal", async () => {
    const { launcher, home } = machine();
    const local = await launcher({ sandbox: 'none', host: 'terminal' });

    expect([local.home, ...(await local.sh('echo $HOME')).lines]).toEqual([home, home]);
  });

  test("on GitHub has the job's toolchains, caches and mirrors, but not its credentials", async () => {
    const { launcher, home } = machine();
    writeFiles(home, {
      '.rustup/settings.toml': '',
      '.npm/restored': 'cached\n',
      '.npmrc': 'registry=https://mirror.example\n//mirror.example/:_authToken=hunter2\n',
      '.m2/settings.xml': '<settings>\n<password>\nhunter2\n</password>\n</settings>',
      '.netrc': 'password hunter2',
    });
    const { sh } = await launcher({ sandbox: 'none', commit_author_name: 'Ralph "the" Bot' });

    const { lines } = await sh(
      'echo $RUSTUP_HOME; git config user.name; cd; cat .npm/restored .npmrc .m2/settings.xml .netrc',
    );

    expect(lines).toEqual([join(home, '.rustup'), 'Ralph "the" Bot', 'cached', 'registry=https://mirror.example']);
  });

  test('is furnished without a write into a folder that the user lent', async () => {
    const { launcher, home } = machine();
    writeFiles(home, { '.cargo/config.toml': '# mine', '.cargo/registry/index': '' });

    const { sh } = await launcher({ sandbox: 'none', sandbox_writable: '~/.cargo' });

    expect((await sh('ls ~/.cargo/')).lines).toEqual(['config.toml', 'registry']);
    expect(read(home, '.cargo/config.toml')).toBe('# mine');
  });
});

describe('secretsIn', () => {
  test('finds secrets by name and by shape', () => {
    const slashed = `/${'aB3/'.repeat(9)}xyz`;
    const env = {
      'INPUT_API-KEY': 'key-12345',
      AWS_SECRET_ACCESS_KEY: slashed,
      DATABASE_URL: 'postgres://app:s3cret-pw@db/app',
      NOTE: `use ${TOKEN} here`,
      GH_TOKEN: TOKEN,
    };

    expect(secretsIn(env)).toEqual(['key-12345', slashed, 's3cret-pw', TOKEN]);
  });

  test('leaves out what an honest commit may contain', () => {
    const env = {
      USE_TOKEN: 'true',
      PIN_SECRET: '1234',
      POSTGRES_PASSWORD: 'postgres',
      DATABASE_URL: 'postgres://postgres:postgres@localhost/test',
      GOOGLE_APPLICATION_CREDENTIALS: '/home/runner/key.json',
      TOKEN_URL: 'https://login.example/token',
      SECRET_NAME: 'prod-database',
      CACHE_KEY: 'linux-node-20',
      npm_lifecycle_script: 'echo $npm_package_config_some_long_name',
      UNSET_TOKEN: undefined,
    };

    expect(secretsIn(env)).toEqual([]);
  });
});

test('a program planted in the checkout is not found on the trusted PATH', () => {
  const top = scratchFolder();
  const at = (name) => join(top, name);
  writeFiles(top, { 'project/bin/git': '#!/bin/sh', 'plain/git': 'not executable', 'project-tools/git': '#!/bin/sh' });
  mkdirSync(at('folder/git'), { recursive: true });
  symlinkSync(at('project/bin'), at('link'));
  const trusted = ['plain', 'folder', 'project-tools'].map(at);

  const path = trustedPath({ PATH: ['', 'bin', at('project/bin'), at('link'), ...trusted].join(':') }, [at('project')]);

  expect(path).toBe(trusted.join(':'));
  expect(findProgram('git', path)).toBe(at('project-tools/git'));
  expect(findProgram('absent', path)).toBeUndefined();
});
