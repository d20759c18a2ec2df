import { textAt } from '../../documents.js';
import { commandOf } from '../../shell.js';
import type { SetupContext, SetupStep } from '../ecosystem.js';
import { activate, installStep, provideUv, type LockedProject } from './environment.js';
import { isUvWorkspace } from './project.js';

export async function uvSteps(
  { folder, locked, needs, isFirst }: LockedProject,
  { mode }: SetupContext,
): Promise<SetupStep[]> {
  const provide = provideUv(textAt(needs.pyproject, 'tool', 'uv', 'required-version').replace(/^(?=\d)/, '=='));
  if (mode !== 'all') return [provide];

  // --frozen leaves the lock file alone, and --inexact keeps what an earlier step added.
  const sync = ['uv', 'sync', '--frozen', '--inexact', ...((await isUvWorkspace(folder)) ? ['--all-packages'] : [])];
  const environment = `"$PWD"/${folder.path.slice(locked.path.length).replace(/[^/]+/g, '..')}.venv`;
  const step = (what: string, command: string) => installStep(folder, what, command);
  const chosen = [
    ...needs.extras.map((name) => ['--extra', name]),
    ...needs.groups.filter((name) => name !== 'dev').map((name) => ['--group', name]),
  ];
  return [
    provide,
    step('the dependencies', isFirst ? `${commandOf(sync)} && ${activate(environment)}` : commandOf(sync)),
    // One step for each, since two may conflict and one that cannot be installed should not take the others with it.
    ...chosen.map((option) => step(`the ${option.join(' ').slice(2)}`, commandOf([...sync, ...option]))),
    ...needs.testRunners.map((program) =>
      step(
        `${program} for the checks`,
        `[ -x ${environment}/bin/${program} ] || uv pip install --python ${environment} ${program}`,
      ),
    ),
  ];
}
