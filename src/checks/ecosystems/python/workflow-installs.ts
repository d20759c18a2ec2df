/** What a project's workflows ask pip, uv or Poetry to install in one folder. */
import type { WorkflowJob } from '../../detection/workflows.js';
import type { Folder } from '../../project-files.js';

export interface WorkflowInstalls {
  extras: string[];
  hasAllExtras: boolean;
  groups: string[];
  hasAllGroups: boolean;
  requirementFiles: string[];
  /** What pip is given by name. */
  packages: string[];
}

const INSTALL = /\b(pip3? install|uv (sync|run)|poetry (install|sync)) /;

export function workflowInstalls(jobs: WorkflowJob[], folder: Folder): WorkflowInstalls {
  const installs = jobs
    .flatMap(({ calls }) => calls)
    .filter((call) => call.folder === folder.path && INSTALL.test(`${call.words.join(' ')} `))
    .map(({ words }) => words.flatMap((word) => (word.startsWith('--') ? word.split(/=(.*)/, 2) : [word])));
  const allWords = installs.flat();
  const valuesOf = (option: RegExp) =>
    installs.flatMap((words) => words.filter((_, at) => option.test(words[at - 1] ?? '')));
  const namesAfter = (option: RegExp) => valuesOf(option).flatMap((value) => value.split(/[\s,]+/));
  const inBrackets = allWords.flatMap((word) => /^\.\/?\[(.*)\]$/.exec(word)?.[1]?.split(/\s*,\s*/) ?? []);

  return {
    extras: [...inBrackets, ...namesAfter(/^(--extras?|-E)$/)],
    hasAllExtras: allWords.includes('--all-extras'),
    groups: namesAfter(/^--(group|only-group|with)$/),
    hasAllGroups: allWords.includes('--all-groups'),
    requirementFiles: valuesOf(/^(-r|--requirement)$/),
    packages: installs.filter((words) => words.some((word) => /^pip3?$/.test(word))).flatMap(packagesIn),
  };
}

/** The words after `install` that are neither an option nor the value of one. */
function packagesIn(words: string[]): string[] {
  const rest = words.slice(words.indexOf('install') + 1);
  const isSwitch = (word: string) => /^(-[Uqv]+|--(upgrade|user|quiet|system|pre|no-[\w-]+))$/.test(word);
  return rest.filter((_, at) => !rest[at - 1]?.startsWith('-') || isSwitch(rest[at - 1] ?? ''));
}
