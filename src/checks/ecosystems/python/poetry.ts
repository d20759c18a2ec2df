import { textAt, valueAt } from '../../documents.js';
import { commandOf } from '../../shell.js';
import type { SetupContext, SetupStep } from '../ecosystem.js';
import { activate, installStep, provideProgram, type LockedProject } from './environment.js';

export function poetrySteps(
  { folder, needs, isFirst }: LockedProject,
  { mode, usersCheckout }: SetupContext,
): SetupStep[] {
  const provide = provideProgram(
    'poetry',
    textAt(needs.pyproject, 'tool', 'poetry', 'requires-poetry').replace(/^[\^~]|^(?=\d)/, '>='),
  );
  if (mode !== 'all') return [provide];

  // Poetry installs into whichever environment is active: at a terminal the person's own, or another project's.
  const isolates = usersCheckout !== undefined || !isFirst;
  const start = isolates ? 'unset VIRTUAL_ENV CONDA_PREFIX; export POETRY_VIRTUALENVS_CREATE=true; ' : '';
  const step = (what: string, command: string) => installStep(folder, what, start + command);

  // Poetry installs every group that is not marked as optional.
  const optionalGroups = needs.groups.filter((name) =>
    valueAt(needs.pyproject, 'tool', 'poetry', 'group', name, 'optional'),
  );
  const install = commandOf([
    ...['poetry', 'install', '--no-interaction', '--no-root'],
    ...optionalGroups.flatMap((name) => ['--with', name]),
    ...needs.extras.flatMap((name) => ['--extras', name]),
  ]);
  // Once it is on PATH, Poetry reports the link itself, which must not be made to point at itself.
  const link = `{ [ -e "$RALPH_TOOLS/venv" ] || ${activate('"$(poetry env info --path)"')}; }`;
  return [
    provide,
    step('the dependencies', isFirst ? `${install} && ${link}` : install),
    // A step of its own, since it fails for an application that is not a package.
    step('the package', 'poetry install --no-interaction --only-root'),
    ...needs.testRunners.map((program) =>
      step(
        `${program} for the checks`,
        `poetry run python -c 'import ${program}' || poetry run python -m pip install -q ${program}`,
      ),
    ),
  ];
}
