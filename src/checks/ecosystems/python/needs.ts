/** Picks which of a Python project's optional dependencies its checks need. */
import { fromToml, listAt, mappingAt, type Mapping } from '../../documents.js';
import { folderAt, type Folder } from '../../project-files.js';
import type { Call } from '../../shell.js';
import type { SetupContext } from '../ecosystem.js';
import { requirementFilesIn } from './project.js';
import { toxEnvironment } from './tox.js';
import { workflowInstalls } from './workflow-installs.js';

export interface Needs {
  pyproject: Mapping;
  extras: string[];
  groups: string[];
  /** By their paths from the project's folder. */
  requirementFiles: string[];
  /** What the workflows and tox install by name. */
  packages: string[];
  /** The package managers that a check starts. */
  managers: string[];
  /** The test runners that a check starts. */
  testRunners: string[];
}

const FOR_TESTS = /^(unit.?)?test(s|ing)?$/;
const FOR_DEVELOPMENT = /^dev(elop(ment)?)?$/;
const FOR_LINTING = /^(lint(ing|ers?)?|style|format(ting)?|typ(es?|ing)|type.?check(s|ing)?|mypy|pyright|checks?|qa)$/;
const PACKAGE = /^[a-z][\w.-]*(\[[\w,-]+\])?([<>=!~]=?[\w.*,<>=!~]+)?$/i;
/** These are there already, or only serve the workflow's other steps. */
const NOT_FOR_CHECKS = /^(pip|uv|poetry|build|twine|codecov|coveralls|pre-commit|tox-gh(-actions)?)([<>=!~[]|$)/;

export async function needsOf(folder: Folder, { jobs, checks }: SetupContext): Promise<Needs> {
  const pyproject = fromToml(await folder.read('pyproject.toml'));
  const own = checks.filter((check) => check.folder === folder.path);
  const lints = own.some(
    ({ kind, command }) => kind !== 'test' && !/\b(npm|npx|pnpm|yarn|bun|cargo|go|tox|lock) /.test(command),
  );
  const started = own.flatMap(({ calls }) => calls.flatMap(programsIn));
  const tox = await toxEnvironment(folder, 'py');
  const ci = workflowInstalls(jobs, folder);

  /** A `dev` list is often large, so it is taken only where there is none for tests, or for its linters. */
  function choose(available: string[], named: string[], labelOf = (name: string) => name): string[] {
    const like = (pattern: RegExp) => available.filter((name) => pattern.test(labelOf(name)));
    const wanted = [...like(FOR_TESTS), ...named.filter((name) => available.includes(name))];
    if (wanted.length === 0 || lints) wanted.push(...like(FOR_DEVELOPMENT));
    return [...new Set([...wanted, ...(lints ? like(FOR_LINTING) : [])])];
  }

  const extras = await extrasOf(folder, pyproject);
  const groups = Object.keys({
    ...mappingAt(pyproject, 'dependency-groups'),
    ...mappingAt(pyproject, 'tool', 'poetry', 'group'),
  });

  const named = [...ci.requirementFiles, ...tox.deps.flatMap((line) => /^-r\s*(\S+)/.exec(line)?.[1] ?? [])];
  const namedFiles = named
    .filter((path) => folderAt(folder.path, path) !== undefined)
    .map((path) => path.replace(/^\.\//, ''));
  const files = [...new Set([...(await requirementFilesIn(folder)), ...namedFiles])];
  const labelOf = (path: string) => path.replace(/requirements|\.txt$|[/_.-]/g, '');

  return {
    pyproject,
    extras: choose(extras, [...ci.extras, ...tox.extras, ...(ci.hasAllExtras ? extras : [])]),
    groups: choose(groups, [...ci.groups, ...tox.groups, ...(ci.hasAllGroups ? groups : [])]),
    requirementFiles: [
      ...new Set([...files.filter((path) => /^(base)?$/.test(labelOf(path))), ...choose(files, namedFiles, labelOf)]),
    ],
    packages: [...new Set([...ci.packages, ...tox.deps.map((line) => line.replaceAll(' ', ''))])].filter(
      (word) => PACKAGE.test(word) && !NOT_FOR_CHECKS.test(word),
    ),
    managers: ['uv', 'poetry'].filter((program) => started.includes(program)),
    testRunners: ['pytest', 'tox'].filter((program) => started.includes(program)),
  };
}

/** uvx comes with uv, and installs the program that it starts by itself. */
function programsIn({ words }: Call): string[] {
  return words[0] === 'uvx' ? ['uv'] : words;
}

async function extrasOf(folder: Folder, pyproject: Mapping): Promise<string[]> {
  const declared = mappingAt(pyproject, 'project', 'optional-dependencies');
  // setup.py is a program, so its extras are guessed from its keys. pip only warns about one that does not exist.
  const legacy = `${await folder.read('setup.py')}\n${await folder.read('setup.cfg')}`;
  const section = /extras_require[^]*/i.test(legacy) ? legacy : '';
  return [
    ...Object.keys(declared).filter((name) => listAt(declared, name).length > 0),
    ...Object.keys(mappingAt(pyproject, 'tool', 'poetry', 'extras')),
    ...Object.keys(mappingAt(pyproject, 'tool', 'setuptools', 'dynamic', 'optional-dependencies')),
    ...[...section.matchAll(/["']([\w-]+)["']\]?\s*[:=]|^([\w-]+) *=/gm)].map(([, key, option]) => key ?? option ?? ''),
  ];
}
