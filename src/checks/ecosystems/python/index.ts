import { unwrapped } from '../../detection/tools.js';
import { valueAt } from '../../documents.js';
import { inTurn, openFolder, type Folder } from '../../project-files.js';
import type { Call } from '../../shell.js';
import {
  isProject,
  requiredTest,
  type Check,
  type Ecosystem,
  type SetupContext,
  type SetupStep,
} from '../ecosystem.js';
import { needsOf } from './needs.js';
import { pipSteps } from './pip.js';
import { poetrySteps } from './poetry.js';
import { lockFolderOf, PYTHON_MARKER, requirementFilesIn } from './project.js';
import { uvSteps } from './uv.js';

const PYTEST_FILES = ['pytest.ini', '.pytest.ini', 'pytest.toml', 'conftest.py'];
/** A mention of pytest in one of these makes it a required check. */
const USUAL_FILES = [
  'pyproject.toml',
  'setup.cfg',
  'setup.py',
  'tox.ini',
  'requirements.txt',
  'requirements-dev.txt',
  'requirements-test.txt',
];
const TEST_FILE = /^test_.*\.py$|_test\.py$/;

export const python: Ecosystem = {
  // A project may be no more than some modules and their tests.
  marker: new RegExp(`${PYTHON_MARKER.source}|${TEST_FILE.source}|^tests?$`),

  async checks(folder, ci) {
    const checks = await testChecks(folder, ci);
    // A workflow that installs with --locked fails when the lock file is behind pyproject.toml.
    if (folder.has('uv.lock') && ci.some(({ words }) => words[0] === 'uv' && words.includes('--locked'))) {
      checks.unshift({ command: 'uv lock --check', kind: 'lint', file: 'uv.lock' });
    }
    return checks;
  },

  async setup(context) {
    const runsPytest = ({ path }: Folder) =>
      context.checks.some(({ folder, command }) => folder === path && /\bpytest\b/.test(command));
    const projects = context.folders.filter(
      (folder) => isProject(folder, { marker: PYTHON_MARKER }) || runsPytest(folder),
    );
    const steps = await inTurn(context.mode === 'none' ? [] : projects, (folder) =>
      stepsFor(folder, folder === projects[0], context),
    );
    return steps.flat();
  },

  toolchain: (folder) =>
    folder.has('.python-version')
      ? { program: 'python3', inputs: { 'python-version-file': `${folder.path}.python-version` } }
      : undefined,
};

/** Only one environment can be on PATH, and that is the first project's. */
async function stepsFor(folder: Folder, isFirst: boolean, context: SetupContext): Promise<SetupStep[]> {
  const needs = await needsOf(folder, context);
  const locked = await lockFolderOf(folder);
  if (locked?.has('uv.lock')) return uvSteps({ folder, locked, needs, isFirst }, context);
  // Only Poetry reads its own tables, whether or not the lock file is committed.
  const onlyPoetry = !('project' in needs.pyproject) && valueAt(needs.pyproject, 'tool', 'poetry') !== undefined;
  if (locked || (onlyPoetry && needs.requirementFiles.length === 0)) {
    return poetrySteps({ folder, locked: folder, needs, isFirst }, context);
  }
  return pipSteps(folder, needs, context);
}

async function testChecks(folder: Folder, ci: Call[]): Promise<Check[]> {
  const runner = runnerFor(await lockFolderOf(folder));
  // pytest runs as a module, so that the project's own folder can be imported without being installed.
  const command = runner ? `${runner} pytest` : 'python3 -m pytest';
  const usual = PYTEST_FILES.find((name) => folder.has(name)) ?? (await firstWithPytest(folder, USUAL_FILES));
  if (usual) {
    return [{ ...requiredTest(folder.has('uv.lock', 'poetry.lock') ? command : 'python3 -m pytest', usual), command }];
  }

  const testFolders = await inTurn(['tests/', 'test/'], (name) => openFolder(folder.files, folder.path + name));
  const testFiles = [folder, ...testFolders].flatMap(({ path, names }) =>
    names
      .filter((name) => TEST_FILE.test(name) || name === 'conftest.py')
      .map((name) => path.slice(folder.path.length) + name),
  );
  const declared = await firstWithPytest(folder, [...(await requirementFilesIn(folder)), 'Pipfile', 'noxfile.py']);
  if (declared) return [{ command, kind: 'test', file: declared }];
  // The workflow's own command is picked up with its other checks.
  if (ci.some(({ words, standsAlone }) => standsAlone && /^(pytest|unittest)$/.test(unwrapped(words)[0] ?? ''))) {
    return [];
  }

  const interpreter = runner ? `${runner} python` : 'python3';
  if (folder.has('manage.py')) return [{ command: `${interpreter} manage.py test`, kind: 'test', file: 'manage.py' }];
  // pytest also runs tests that are written for unittest, and unlike unittest it fails when it finds none.
  return testFiles.slice(0, 1).map((file) => ({ command, kind: 'test', file }));
}

function runnerFor(locked: Folder | undefined): string {
  if (!locked) return '';
  return locked.has('uv.lock') ? 'uv run' : 'poetry run';
}

async function firstWithPytest(folder: Folder, names: string[]): Promise<string | undefined> {
  for (const name of names) if ((await folder.read(name)).includes('pytest')) return name;
  return undefined;
}
