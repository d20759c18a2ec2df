import { listAt, stringsAt, textAt, type Mapping } from '../../documents.js';
import type { Folder } from '../../project-files.js';
import { commandOf } from '../../shell.js';
import type { SetupContext, SetupStep } from '../ecosystem.js';
import { createEnvironment, provideProgram, provideUv, PYTHON } from './environment.js';
import type { Needs } from './needs.js';
import { hideRemovedPackages } from './removed-packages.js';

export async function pipSteps(folder: Folder, needs: Needs, context: SetupContext): Promise<SetupStep[]> {
  const { mode, usersCheckout } = context;
  const { pyproject } = needs;
  const managers = [
    ...(needs.managers.includes('uv') ? [provideUv('')] : []),
    ...(needs.managers.includes('poetry') ? [provideProgram('poetry', '')] : []),
  ];
  if (mode !== 'all') return managers;

  const step = (what: string, command: string) => ({
    name: `Install ${what}${folder.path && ` in ${folder.path}`}`,
    command,
    folder: folder.path,
    optional: true,
  });
  const install = (...args: string[]) => `${PYTHON} -m pip install -q ${commandOf(args)}`;
  const isPackage = folder.has('setup.py') || ['project', 'build-system'].some((table) => table in pyproject);
  // The dependencies get a step of their own, since an application's pyproject.toml often cannot be built.
  const dependencies = stringsAt(pyproject, 'project', 'dependencies');
  const groups = needs.groups
    .map((name) => ({ name, specs: groupOf(pyproject, name, []) }))
    .filter(({ specs }) => specs.length > 0);

  // Many small steps, since one that cannot work here is dropped, and should not take the others with it.
  return [
    ...managers,
    createEnvironment(folder.path, isPackage ? await sourceOf(folder) : '', usersCheckout),
    ...needs.requirementFiles.map((path) => step(path, install('-r', path))),
    ...(dependencies.length > 0 ? [step('the dependencies', install(...dependencies))] : []),
    ...(isPackage ? [step('the project', install('-e', '.'))] : []),
    ...(isPackage ? needs.extras : []).map((name) => step(`the extra ${name}`, install(...extraOf(pyproject, name)))),
    ...groups.map(({ name, specs }) => step(`the group ${name}`, install(...specs))),
    ...needs.packages.map((spec) => step(/^[\w.-]+/.exec(spec)?.[0] ?? spec, install(spec))),
    ...needs.testRunners.map((program) =>
      step(`${program} for the checks`, `${PYTHON} -c 'import ${program}' 2>/dev/null || ${install(program)}`),
    ),
    ...(await hideRemovedPackages(folder, context)),
  ];
}

/** The folder that holds the project's importable packages. */
async function sourceOf({ files, path }: Folder): Promise<string> {
  const names = await files.names(`${path}src/`);
  // In a project with a compiled part, src/ often holds only that.
  const isLayout = names.length > 0 && !names.some((name) => /^__init__\.py$|\.(c|cc|cpp|h|rs)$/.test(name));
  return isLayout ? 'src' : '.';
}

/** An extra's packages by name where pyproject.toml lists them, which saves building the project again. */
function extraOf(pyproject: Mapping, name: string): string[] {
  const specs = stringsAt(pyproject, 'project', 'optional-dependencies', name);
  const namesProject = specs.some((spec) => spec.includes('['));
  return specs.length > 0 && !namesProject ? specs : ['-e', `.[${name}]`];
}

/** pip reads dependency groups itself only from version 25.1. */
function groupOf(pyproject: Mapping, name: string, including: string[]): string[] {
  if (including.includes(name)) return [];
  return listAt(pyproject, 'dependency-groups', name).flatMap((item) =>
    typeof item === 'string' ? [item] : groupOf(pyproject, textAt(item, 'include-group'), [...including, name]),
  );
}
