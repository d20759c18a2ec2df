/** Steps that make a Python environment in the tree's tools folder, or put one there. */
import type { Folder } from '../../project-files.js';
import { commandOf, quote } from '../../shell.js';
import type { SetupStep } from '../ecosystem.js';
import type { Needs } from './needs.js';

/** Named by its path, so that nothing is installed into the job's Python when the environment could not be made. */
export const PYTHON = '"$RALPH_TOOLS/venv/bin/python"';

/** A project whose dependencies uv or Poetry has locked. */
export interface LockedProject {
  folder: Folder;
  /** The folder with the lock file. */
  locked: Folder;
  needs: Needs;
  /** Its environment is the one on PATH. */
  isFirst: boolean;
}

/**
 * A writable environment on top of the job's Python, which may itself be a virtual one. It sees what earlier steps
 * installed, so it is whole even if nothing more can be installed. The job's scripts are written anew, since they would
 * start the job's Python. This tree's source goes before any installed copy of it, and paths into the person's own
 * checkout are turned to this tree.
 */
const CREATE = `import glob, importlib.metadata, importlib.util, os, pathlib, sys, venv
root, tree, source, theirs = sys.argv[1], os.path.realpath(sys.argv[2]) + '/', sys.argv[3], sys.argv[4]
folders = [p for p in sys.path if p.endswith('-packages')]
venv.create(root, symlinks=True, with_pip=not importlib.util.find_spec('pip'))
site = pathlib.Path(glob.glob(root + '/lib/*/site-packages')[0])
lines = [os.path.abspath(source)] * bool(source) + [f'import site; site.addsitedir({p!r})' for p in folders]
if theirs:
    lines.append(f"import sys; sys.path[:] = [p if '-packages' in p or p.startswith((sys.base_prefix, {tree[:-1]!r})) else (p + '/').replace({theirs!r}, {tree!r}, 1)[:-1] for p in sys.path]")
    for finder in (f for p in folders for f in pathlib.Path(p).glob('_*editable*.py')):
        (site / finder.name).write_text(finder.read_text().replace(theirs, tree))
(site / 'zz-job.pth').write_text('\\n'.join(lines) + '\\n')
for entry in (e for d in importlib.metadata.distributions(path=folders) for e in d.entry_points):
    script, (module, _, name) = pathlib.Path(root, 'bin', entry.name), entry.value.split('[')[0].partition(':')
    if entry.group == 'console_scripts' and not script.exists():
        script.write_text(f'#!{root}/bin/python\\nimport sys, importlib\\nif __name__ == "__main__": sys.exit(importlib.import_module({module.strip()!r}).{name.strip()}())\\n')
        script.chmod(0o755)`;

export function createEnvironment(folder: string, source: string, usersCheckout: string | undefined): SetupStep {
  const toRoot = folder.replace(/[^/]+/g, '..') || '.';
  const args = commandOf([toRoot, source, usersCheckout === undefined ? '' : `${usersCheckout}/`]);
  const create = `python3 - "$RALPH_TOOLS/venv" ${args} <<'END' || { rm -rf "$RALPH_TOOLS/venv"; false; }`;
  return {
    name: 'Create a Python environment',
    command: `[ -e "$RALPH_TOOLS/venv" ] || ${create}\n${CREATE}\nEND`,
    folder,
    optional: true,
  };
}

/** An optional step in which uv or Poetry installs a part of the project. */
export function installStep({ path }: Folder, what: string, command: string): SetupStep {
  return { name: `Install ${what} of ${path}pyproject.toml`, command, folder: path, optional: true };
}

/** Makes an environment of uv's or Poetry's the one on PATH. `path` is a shell word. */
export function activate(path: string): string {
  return `ln -sfn ${path} "$RALPH_TOOLS/venv"`;
}

/** uv is one binary, so it needs no environment. `range` is a version specifier or ''. */
export function provideUv(range: string): SetupStep {
  const install = `python3 -m pip install -q --upgrade --target "$RALPH_TOOLS/uv" ${quote(`uv${range}`)}`;
  return provide(
    'uv',
    `${install} && mkdir -p "$RALPH_TOOLS/bin" && ln -sf "$RALPH_TOOLS"/uv/bin/uv* "$RALPH_TOOLS/bin"`,
  );
}

/** The program gets an environment of its own, so that its dependencies do not meet the project's. */
export function provideProgram(program: string, range: string): SetupStep {
  const home = `"$RALPH_TOOLS/${program}"`;
  const install = `python3 -m venv ${home} && ${home}/bin/pip install -q --no-compile ${quote(program + range)}`;
  return provide(
    program,
    `${install} && mkdir -p "$RALPH_TOOLS/bin" && ln -sf ${home}/bin/${program} "$RALPH_TOOLS/bin"`,
  );
}

function provide(program: string, install: string): SetupStep {
  // Not `command -v`: pyenv leaves a stub on PATH for a program that only another Python has.
  return {
    name: `Provide ${program}`,
    command: `${program} --version 2>/dev/null || { ${install}; }`,
    folder: '',
    optional: true,
  };
}
