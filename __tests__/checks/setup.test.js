import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { planSetup } from '../../src/checks/setup.js';
import { installed, scratchFolder, writeFiles } from '../process/launcher-harness.js';
import { commitOf, workflow } from './project.js';

const needsDependency = { dependencies: { dep: 'file:dep' } };
const NPM_CI = 'npm ci --no-audit --no-fund';

/** `changes` turn the commit of the job's earlier steps into the one that is judged. */
function plan(files, { changes, left = [], prefix = '', setup, usersCommands = [], usersCheckout } = {}) {
  const leftByJob = (path) => left.includes(path);
  return planSetup({
    files: commitOf({ ...files, ...changes }),
    jobFiles: commitOf(files),
    prefix,
    setup,
    usersCommands,
    leftByJob,
    usersCheckout,
  });
}

const commandsOf = (steps) => steps.map(({ command }) => command);

/** A tree with these files, in which commands run as Ralph runs them. */
function treeWith(files, variables = {}) {
  const [root, tools] = [scratchFolder(), scratchFolder()];
  writeFiles(root, files);
  const PATH = [`${tools}/bin`, `${tools}/venv/bin`, variables.PATH ?? process.env.PATH].join(':');
  const env = { ...process.env, ...variables, PATH, RALPH_TOOLS: tools, CI: 'true' };
  const run = ({ command, folder = '' }) =>
    spawnSync('/bin/sh', ['-c', command], { cwd: join(root, folder), env, encoding: 'utf8' });
  return { root, tools, run };
}

describe('JavaScript dependencies', () => {
  test.each([
    [['package-lock.json'], NPM_CI],
    [['pnpm-lock.yaml'], 'pnpm install --frozen-lockfile'],
    [['yarn.lock'], 'yarn install --frozen-lockfile'],
    [['yarn.lock', '.yarnrc.yml'], 'yarn install --immutable'],
  ])('are installed by %j', async (names, command) => {
    const steps = await plan({
      'package.json': needsDependency,
      ...Object.fromEntries(names.map((name) => [name, ''])),
    });

    expect(steps.at(-1)).toMatchObject({ command, optional: false });
  });

  test('are installed by npm, which writes no lock file where there is none', async () => {
    const files = { 'package.json': needsDependency, 'dep/package.json': { name: 'dep' }, '.npmrc': 'offline=true' };
    const { root, run } = treeWith(files);

    expect((await plan(files)).map(run)).toMatchObject([{ status: 0 }]);
    expect(readdirSync(root).sort()).toEqual(['.npmrc', 'dep', 'node_modules', 'package.json']);
  });

  test('are installed by npm when Bun cannot be had', async () => {
    const files = { 'package.json': needsDependency, 'dep/package.json': { name: 'dep' }, 'bun.lock': '' };
    const { root, run } = treeWith(files);

    (await plan(files)).filter(({ optional }) => !optional).forEach(run);

    expect(existsSync(join(root, 'node_modules/dep'))).toBe(true);
  });

  test.each([
    ['no manifest', {}],
    ['a committed install', { 'package.json': needsDependency, 'node_modules/dep/index.js': '' }],
    ['no dependencies', { 'package.json': { scripts: { test: 'node --test' } } }],
  ])('need no step with %s', async (_, files) => {
    expect(await plan(files)).toEqual([]);
  });

  test("are installed at the workspace's root", async () => {
    const files = {
      'package.json': { workspaces: ['app'] },
      'package-lock.json': '',
      'app/package.json': needsDependency,
    };

    expect(await plan(files, { prefix: 'app/' })).toMatchObject([{ command: NPM_CI, folder: '', optional: false }]);
  });

  test('are installed in another folder where a workflow checks', async () => {
    const manifest = { ...needsDependency, scripts: { lint: 'eslint' } };
    const files = {
      'go.mod': '',
      'web/package.json': manifest,
      'web/package-lock.json': '',
      ...workflow(['npm --prefix web run lint']),
    };

    expect(await plan(files)).toMatchObject([{ command: NPM_CI, folder: 'web/', optional: true }]);
  });
});

describe("an earlier step's install", () => {
  const manifest = { workspaces: ['libs/*'], dependencies: { dep: '1' } };
  const lock = (version, dep) => ({ packages: { '': { version }, 'node_modules/dep': { version: dep } } });
  const files = {
    'package.json': manifest,
    'package-lock.json': lock('1', '1'),
    'libs/a/package.json': {},
    'patches/dep.patch': '',
  };
  const left = ['node_modules'];
  const bump = { 'package.json': { ...manifest, dependencies: { dep: '2' } } };

  test('is kept when the manifest is only reworded or released', async () => {
    const changes = {
      'package.json': { description: 'New', version: '2', ...manifest },
      'package-lock.json': lock('2', '1'),
    };

    expect(await plan(files, { left, changes })).toEqual([]);
  });

  test("still has the project's own install scripts run on the commit", async () => {
    const changes = {
      'package.json': { ...manifest, scripts: { prepare: 'tsc' } },
      'libs/a/package.json': { scripts: { postinstall: 'make' } },
    };

    expect(await plan(files, { left, changes })).toMatchObject([
      { command: 'npm run postinstall', folder: 'libs/a/', optional: true },
      { command: 'npm run prepare', folder: '', optional: true },
    ]);
  });

  test.each([
    ['a dependency', bump],
    ['the lock file', { 'package-lock.json': lock('1', '2') }],
    ["a member's dependency", { 'libs/a/package.json': needsDependency }],
    ['the list of members', { 'libs/b/package.json': {} }],
    ['a patch', { 'patches/dep.patch': 'new' }],
    ["the manager's settings", { '.npmrc': 'omit=optional' }],
  ])('is redone when %s changes', async (_, changes) => {
    expect(await plan(files, { left, changes })).toMatchObject([{ command: NPM_CI, optional: false }]);
  });

  test.each([[[]], [['true']]])('is removed if it is stale and cannot be redone, with the setup %j', async (setup) => {
    const { root, run } = treeWith({ 'package.json': '{', 'node_modules/dep/index.js': '' });

    const results = (await plan(files, { left, changes: bump, setup })).map(run);

    expect(results.map(({ status }) => status)).toEqual([0, ...setup.map(() => 0)]);
    expect(existsSync(join(root, 'node_modules'))).toBe(false);
  });

  test('is redone in a folder that no detected check uses', async () => {
    const web = { 'go.mod': '', 'apps/web/package.json': {}, 'apps/web/package-lock.json': '' };

    const steps = await plan(web, {
      left: ['apps/web/node_modules'],
      changes: { 'apps/web/package.json': needsDependency },
    });

    expect(steps).toMatchObject([{ command: `${NPM_CI} || rm -rf node_modules`, folder: 'apps/web/' }]);
  });
});

describe('the package manager', () => {
  test.each([
    [{ 'package.json': { packageManager: 'pnpm@9.1.0+sha512.abc' } }, 'pnpm@9.1.0'],
    [{ 'package.json': { packageManager: 'yarn@4.5.0' } }, '@yarnpkg/cli-dist@4.5.0'],
    [{ 'package.json': { packageManager: 'npm@10.2.0' } }, 'npm@10.2.0'],
    [{ 'package.json': { devEngines: { packageManager: { name: 'bun', version: '^1.2' } } } }, "'bun@^1.2'"],
    [{ 'package.json': {}, 'pnpm-lock.yaml': "lockfileVersion: '6.0'" }, 'pnpm@8'],
    [{ 'package.json': {}, 'yarn.lock': '__metadata:\n  version: 6' }, '@yarnpkg/cli-dist@3'],
    [{ 'package.json': { packageManager: 'pnpm@../elsewhere' } }, 'pnpm@9'],
    [
      {
        'package.json': {},
        'pnpm-lock.yaml': '',
        ...workflow([{ uses: 'pnpm/action-setup@v4', with: { version: 10 } }, 'pnpm tsc']),
      },
      'pnpm@10',
    ],
  ])('of %j is %s', async (files, spec) => {
    expect(await plan(files)).toMatchObject([{ command: expect.stringContaining(` ${spec} &&`), optional: true }]);
  });

  test("is provided before the user's own setup, and not with none", async () => {
    const files = { 'package.json': { ...needsDependency, packageManager: 'pnpm@9.1.0' } };

    expect(await plan(files, { setup: ['pnpm i'] })).toMatchObject([
      { name: 'Provide pnpm' },
      { command: 'pnpm i', optional: false },
    ]);
    expect(await plan(files, { setup: [] })).toEqual([]);
  });

  test('is not installed when the job has that version', async () => {
    const files = { 'package.json': { packageManager: 'pnpm@9.1.0' } };
    const bin = scratchFolder();
    writeFiles(bin, { pnpm: '#!/bin/sh\necho 9.1.0' });

    expect((await plan(files)).map(treeWith(files, { PATH: bin }).run)).toMatchObject([{ status: 0, stderr: '' }]);
  });
});

describe('Python dependencies', () => {
  const pyproject = `[project]\noptional-dependencies = { test = ["six"], gpu = ["torch"] }
[dependency-groups]\nbase = ["pytest"]\ntests = [{ include-group = "base" }]\ndocs = ["sphinx"]`;

  test.each([
    [['pytest'], false],
    [['ruff check .', 'pytest'], true],
    [['pytest && python -m mypy src'], true],
    [['ruff format .'], true],
    [['make lint'], true],
    [['npx eslint web'], false],
  ])("for development are installed when the user's commands %j run a Python linter", async (usersCommands, wanted) => {
    const files = {
      'pyproject.toml': '[project]\noptional-dependencies = { test = ["pytest"], dev = ["linters"] }',
      Makefile: 'lint:\n\truff check .\n',
    };

    const steps = await plan(files, { usersCommands });

    expect(commandsOf(steps).some((command) => command.includes('linters'))).toBe(wanted);
  });

  test('for tests are installed by pip, in steps that may all be dropped', async () => {
    const files = {
      'pyproject.toml': pyproject,
      'requirements.txt': '',
      'requirements-docs.txt': '',
      ...workflow(['pip install -U pip freezegun', 'pytest']),
    };

    const steps = await plan(files);

    const installs = commandsOf(steps.slice(1)).map((command) => command.split('install -q ')[1]);
    expect(installs).toEqual(['-r requirements.txt', '-e .', 'six', 'pytest', 'freezegun', 'pytest']);
    expect(steps.filter(({ optional }) => !optional)).toEqual([]);
  });

  test('go through uv where it holds the lock', async () => {
    const commands = commandsOf(await plan({ 'pyproject.toml': pyproject, 'uv.lock': '' }));

    expect(commands).toEqual(
      expect.arrayContaining(['uv sync --frozen --inexact --extra test', 'uv sync --frozen --inexact --group tests']),
    );
  });

  test.each([
    ['uvx', workflow(['uvx ruff check']), 'Provide uv'],
    ['uv in a Makefile', { Makefile: 'test:\n\tuv run python -m unittest\n' }, 'Provide uv'],
    ['pytest in a Makefile', { Makefile: 'test:\n\tpytest\n' }, 'Install pytest for the checks'],
  ])('include what a check needs for %s', async (_, files, name) => {
    const steps = await plan({ 'pyproject.toml': '[project]', ...files });

    expect(steps.map((step) => step.name)).toContain(name);
  });

  test('do not include a program that uvx installs by itself', async () => {
    const steps = await plan({ 'pyproject.toml': '[project]', ...workflow(['uvx tox -e lint']) });

    expect(steps.map(({ name }) => name)).not.toContain('Install tox for the checks');
  });

  test("are left to the user's own setup, which gets Poetry", async () => {
    const steps = await plan({ 'pyproject.toml': '', 'poetry.lock': '' }, { setup: ['poetry install'] });

    expect(steps.map(({ name }) => name)).toEqual(['Provide poetry', 'poetry install']);
  });
});

(installed('python3') ? describe : describe.skip)("on top of the job's Python, with no index", () => {
  const files = { 'pyproject.toml': '[project]', 'src/app.py': 'WHERE = "tree"' };
  const WHERE = { command: 'where' };

  /** An active environment with a program `where`, and whatever `installs` gives for the person's checkout. */
  function active(installs) {
    const [venv, checkout] = [scratchFolder(), scratchFolder()];
    writeFiles(checkout, { 'src/app.py': 'WHERE = "checkout"' });
    spawnSync('python3', ['-m', 'venv', '--without-pip', venv]);
    writeFiles(join(venv, 'lib', readdirSync(join(venv, 'lib'))[0], 'site-packages'), {
      'pip/__init__.py': '',
      'tool.py': 'import app\ndef main(): print(app.WHERE)',
      'tool-1.dist-info/METADATA': 'Name: tool\nVersion: 1',
      'tool-1.dist-info/entry_points.txt': '[console_scripts]\nwhere = tool:main',
      ...installs(checkout),
    });
    return { checkout, PATH: `${venv}/bin:${process.env.PATH}` };
  }

  const finder = (checkout) => ({
    '__editable__.app.pth': 'import __editable___app_finder',
    '__editable___app_finder.py': `import importlib.util, sys
MAPPING = {'app': '${checkout}/src/app'}
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, MAPPING[name] + '.py') if name in MAPPING else None
sys.meta_path.append(Finder)`,
  });
  const pathFile = (checkout) => ({ 'app.pth': `${checkout}/src` });

  test("an earlier step's programs work, and see the tree before an installed copy of it", async () => {
    const { PATH } = active(() => ({ 'app.py': 'WHERE = "copy"' }));
    const { run } = treeWith(files, { PATH });
    const [create] = await plan(files);

    expect([create, create, WHERE].map(run)).toMatchObject([{ status: 0 }, { status: 0 }, { stdout: 'tree\n' }]);
  });

  test("an earlier step's package is hidden once no requirement of the commit needs it", async () => {
    const installed = (name, requires = '') => ({
      [`${name}.py`]: '',
      [`${name}-1.dist-info/METADATA`]: `Name: ${name}\nVersion: 1\n${requires}`,
      [`${name}-1.dist-info/RECORD`]: `${name}.py,,`,
    });
    const { PATH } = active(() => ({
      ...installed('gone'),
      ...installed('inner'),
      ...installed('outer', 'Requires-Dist: Inner>=1'),
    }));
    const now = { 'requirements.txt': 'outer==1\n' };
    const steps = await plan({ 'requirements.txt': 'Gone==1\ninner\nouter==1\n' }, { changes: now });
    const { run } = treeWith(now, { PATH });
    const imports = (name) => run({ command: `python -c 'import ${name}'`, folder: '' }).status === 0;

    expect([steps[0], steps.at(-1)].map(run)).toMatchObject([{ status: 0 }, { status: 0 }]);
    expect(['gone', 'inner', 'outer'].map(imports)).toEqual([false, true, true]);
  });

  test('a failure leaves no environment behind', async () => {
    const bin = scratchFolder();
    writeFiles(bin, { python3: '#!/bin/sh\nmkdir -p "$2/bin"; exit 1' });
    const { run, tools } = treeWith(files, { PATH: `${bin}:${process.env.PATH}` });

    expect(run((await plan(files))[0]).status).toBe(1);
    expect(readdirSync(tools)).toEqual([]);
  });

  describe.each([
    ['a path file', pathFile, false],
    ['a finder', finder, false],
    ['PYTHONPATH', () => ({}), true],
  ])("when %s leads to the person's checkout", (_, installs, hasPath) => {
    async function atTerminal(setup) {
      const { checkout, PATH } = active(installs);
      const { run } = treeWith(files, { PATH, PYTHONPATH: hasPath ? `${checkout}/src` : '' });
      return { run, steps: await plan(files, { usersCheckout: checkout, setup }) };
    }

    test("the checks see the run's tree", async () => {
      const { run, steps } = await atTerminal(undefined);

      expect([steps[0], steps.at(-1), WHERE].map(run)).toMatchObject([
        { status: 0 },
        { status: 0 },
        { stdout: 'tree\n' },
      ]);
    });

    test('they do so with no setup too', async () => {
      const { run, steps } = await atTerminal([]);

      expect([...steps, WHERE].map(run)).toMatchObject([{ status: 0 }, { status: 0 }, { stdout: 'tree\n' }]);
    });

    test('the run is refused with the fix if Python could not be turned', async () => {
      const { run, steps } = await atTerminal([]);

      expect(steps.filter(({ optional }) => !optional).map(run)).toMatchObject([
        { status: 1, stderr: expect.stringContaining('Deactivate the environment') },
      ]);
    });
  });
});
