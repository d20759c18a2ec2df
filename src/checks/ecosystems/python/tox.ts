import { unwrapped } from '../../detection/tools.js';
import { fromToml, listAt, mappingAt, stringsAt, type Mapping } from '../../documents.js';
import type { Folder } from '../../project-files.js';
import { commandOf, type Call } from '../../shell.js';
import type { Check, Ecosystem } from '../ecosystem.js';

/** The names of environments that run the tests under some Python. */
const TEST_ENVIRONMENT = /^(py|\d)(?!right|lint|flakes|codestyle|docstyle)/;
const LINT_ENVIRONMENT = /^(\w*lint(ing|ers?)?|flake8|ruff|style|mypy|pyright|typ(es?|ing)|type.?check)$/;

export const tox: Ecosystem = {
  marker: /^(tox\.(ini|toml)|pyproject\.toml)$/,

  async checks(folder, ci) {
    const file = ['tox.ini', 'tox.toml'].find((name) => folder.has(name)) ?? 'pyproject.toml';
    const lints = ci.some(namesNoEnvironment) ? await defaultEnvironments(folder) : [];
    const checks = lints
      .filter((name) => LINT_ENVIRONMENT.test(name))
      .map((name): Check => ({ command: commandOf(['tox', '-e', name]), kind: 'lint', file }));
    const hasTests = (await toxEnvironment(folder, 'py')).commands.length > 0;
    return hasTests ? [...checks, { command: 'tox -e py', kind: 'test', file }] : checks;
  },

  async scripts([program, ...rest], folder) {
    if (program !== 'tox') return [];
    const names = /(?:^| )-e ?(\S+)/.exec(rest.join(' '))?.[1]?.split(',') ?? ['py'];
    const scripts = names.map(async (name) => {
      const isTest = TEST_ENVIRONMENT.test(name);
      // Whichever Python and runner such an environment names, it is the project's one suite.
      const body = isTest ? 'pytest' : (await toxEnvironment(folder, name)).commands.join('\n');
      return { name: isTest ? 'test' : name, body, folder: folder.path };
    });
    return Promise.all(scripts);
  },
};

function namesNoEnvironment({ words, text, standsAlone }: Call): boolean {
  const [program, ...rest] = unwrapped(words);
  return standsAlone && program === 'tox' && !text.includes('TOXENV=') && !rest.some((word) => /^-[efm]/.test(word));
}

/** What a plain `tox` runs in a workflow, where tox-gh or tox-gh-actions picks from the list by Python version. */
async function defaultEnvironments(folder: Folder): Promise<string[]> {
  const ini = await folder.read('tox.ini');
  const namesIn = (lines: string[]) => lines.flatMap((line) => line.split(/[\s,]+/));
  const listed = [...namesIn(iniLines(ini, 'tox', 'env_?list')), ...stringsAt(await tomlOf(folder), 'env_list')];
  const picked = namesIn(['gh', 'gh-actions'].flatMap((section) => iniLines(ini, section, 'python')));
  return picked.length > 0 ? listed.filter((name) => picked.includes(name)) : listed;
}

async function tomlOf(folder: Folder): Promise<Mapping> {
  return folder.has('tox.toml')
    ? fromToml(await folder.read('tox.toml'))
    : mappingAt(fromToml(await folder.read('pyproject.toml')), 'tool', 'tox');
}

export interface ToxEnvironment {
  commands: string[];
  deps: string[];
  extras: string[];
  groups: string[];
}

/** The settings of one environment, which default to those for all. */
export async function toxEnvironment(folder: Folder, name: string): Promise<ToxEnvironment> {
  const ini = await folder.read('tox.ini');
  const toml = await tomlOf(folder);
  const lineOf = (item: unknown) => (typeof item === 'string' ? item : commandOf(stringsAt(item)));
  const setting = (key: string) =>
    [
      iniLines(ini, `testenv:${name}`, key),
      iniLines(ini, 'testenv', key),
      listAt(toml, 'env', name, key).map(lineOf),
      listAt(toml, 'env_run_base', key).map(lineOf),
    ].find((lines) => lines.length > 0) ?? [];
  const names = (key: string) => setting(key).flatMap((line) => (line.includes(':') ? [] : line.split(/[\s,]+/)));

  return {
    commands: setting('commands').map((line) => line.replace(/\{env_?python\}/, 'python').replace(/\{.*?\}/g, '')),
    // A line with a condition or a substitution holds only for some environments.
    deps: setting('deps')
      .map((line) => line.replace(/\{tox_?(inidir|root)\}\//, ''))
      .filter((line) => !/^[\w,!.-]+:|\{/.test(line)),
    extras: names('extras'),
    groups: names('dependency_groups'),
  };
}

/** The lines of a value that runs on over indented lines, as Python's configparser reads it. */
function iniLines(text: string, section: string, key: string): string[] {
  const body =
    text
      .replaceAll('\r', '')
      .split(/^(?=\[)/m)
      .find((part) => part.startsWith(`[${section}]`)) ?? '';
  const value = new RegExp(`^${key}\\s*=(.*(?:\\n(?:[ \\t#].*|$))*)`, 'm').exec(body)?.[1] ?? '';
  return value
    .split('\n')
    .map((line) => line.replace(/(^|\s)#.*/, '').trim())
    .filter(Boolean);
}
