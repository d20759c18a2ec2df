/** The environment sees what the job's earlier steps installed, and they installed another commit's requirements. */
import { fromToml, mappingAt, stringsAt } from '../../documents.js';
import { inTurn, openFolder, type Folder } from '../../project-files.js';
import { commandOf } from '../../shell.js';
import type { SetupContext, SetupStep } from '../ecosystem.js';
import { PYTHON } from './environment.js';
import { requirementFilesIn } from './project.js';

/** Makes the modules of the removed packages unimportable, unless a package that stays needs or shares them. */
const HIDE = `import importlib.metadata, pathlib, re, sys, sysconfig
removed, kept = (set(names.split(',')) for names in sys.argv[1:])
key = lambda spec: re.sub(r'[-_.]+', '-', re.match(r'[\\w.-]*', spec or '')[0]).lower()
installed = {key(d.metadata['Name']): d for d in reversed(list(importlib.metadata.distributions()))}
pending = list(kept)
for name in pending:
    needs = {key(spec) for spec in (name in installed and installed[name].requires) or [] if 'extra ==' not in spec}
    pending += needs - set(pending)
modules = lambda names: {f.parts[0].split('.')[0] for n in names for f in installed[n].files or [] if f.suffix in ('.py', '.so')}
gone = removed.intersection(installed) - set(pending)
hidden = sorted(modules(gone) - modules(set(installed) - gone))
pathlib.Path(sysconfig.get_path('purelib'), 'zz-removed.pth').write_text(f'import sys; sys.modules.update(dict.fromkeys({hidden!r}))\\n')`;

export async function hideRemovedPackages(folder: Folder, { jobDirectory }: SetupContext): Promise<SetupStep[]> {
  const kept = await declaredIn(folder);
  const before = await declaredIn(await openFolder(jobDirectory.files, folder.path));
  const removed = before.filter((name) => !kept.includes(name));
  if (removed.length === 0) return [];

  const command = `[ ! -e ${PYTHON} ] || ${PYTHON} - ${commandOf([removed.join(), kept.join()])} <<'END'\n${HIDE}\nEND`;
  return [{ name: 'Hide the packages that are no longer required', command, folder: folder.path, optional: true }];
}

async function declaredIn(folder: Folder): Promise<string[]> {
  const pyproject = fromToml(await folder.read('pyproject.toml'));
  const lists = [mappingAt(pyproject, 'project', 'optional-dependencies'), mappingAt(pyproject, 'dependency-groups')];
  const texts = await inTurn(await requirementFilesIn(folder), (path) => folder.read(path));
  const specs = [
    ...stringsAt(pyproject, 'project', 'dependencies'),
    ...lists.flatMap((list) => Object.keys(list).flatMap((name) => stringsAt(list, name))),
    ...texts.flatMap((text) => text.split('\n')),
  ];
  const names = specs.flatMap((spec) => /^\w[\w.-]*/.exec(spec.trim())?.[0] ?? []);
  return [...new Set(names.map((name) => name.toLowerCase().replace(/[-_.]+/g, '-')))];
}
