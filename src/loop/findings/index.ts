/** What a change does to the tests and checks that judge it. These are leads for the reviewer, not verdicts. */
import type { Diff } from '../ports/workspace.js';
import { steersChecks } from './check-config.js';
import { changesByPath } from './patch.js';
import { caseChanges, isTest } from './tests.js';

export interface Findings {
  /** Every test file and fixture that was added or edited. */
  tests: string[];
  /** `path` for a file, `path: name` for a case removed from a file that stays. */
  deletedTests: string[];
  /** `path: line` for each new line that skips a test, or singles one out. */
  skippedTests: string[];
  checkConfig: string[];
}

const MAX_LISTED = 20;
export function findingsOf({ files, patch }: Diff, checks: string[]): Findings {
  const changes = changesByPath(patch);
  const kept = files.filter(({ status }) => status !== 'deleted').map(({ path }) => path);
  const deleted = files.filter(({ status }) => status === 'deleted').map(({ path }) => path);
  // Rust keeps unit tests beside the code.
  const suites = kept
    .filter((path) => isTest(path) || path.endsWith('.rs'))
    .map((path) => ({ path, ...caseChanges(changes.get(path)?.flat() ?? []) }));
  const moved = new Set(suites.flatMap(({ addedCases }) => addedCases));
  return {
    tests: kept.filter((path) => isTest(path)),
    deletedTests: bounded([
      ...deleted.filter((path) => isTest(path)),
      ...suites.flatMap(({ path, removedCases }) =>
        removedCases.filter((name) => !moved.has(name)).map((name) => `${path}: ${name}`),
      ),
    ]),
    skippedTests: bounded(suites.flatMap(({ path, skips }) => skips.map((line) => `${path}: ${line}`))),
    checkConfig: bounded(files.map(({ path }) => path).filter((path) => steersChecks(path, changes.get(path), checks))),
  };
}

function bounded(items: string[]): string[] {
  const more = items.length - MAX_LISTED;
  return more > 1 ? [...items.slice(0, MAX_LISTED), `and ${more} more`] : items;
}
