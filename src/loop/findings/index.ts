/** What a change does to the tests and checks that judge it. These are leads for the reviewer, not verdicts. */
import { kindOf } from '../change/kinds.js';
import type { ChangedFile } from '../ports/diff.js';
import { steersChecks } from './check-config.js';
import { hunksOf } from './patch.js';
import { caseChanges, isTest } from './tests.js';

interface Findings {
  /** Every test file and fixture that was added or edited. */
  tests: string[];
  /** `path` for a file, `path: name` for a case removed from a file that stays. */
  deletedTests: string[];
  /** `path: line` for each new line that skips a test, or singles one out. */
  skippedTests: string[];
  /** Edited test files whose patch is too long to read whole. */
  unsearched: string[];
  checkConfig: string[];
}

const MAX_LISTED = 20;

/** `named` are the paths that the checks mention. */
export function findingsOf(files: ChangedFile[], named: Set<string>): Findings {
  const kept = files.filter(({ status }) => status !== 'deleted');
  const deleted = files.filter(({ path, status }) => status === 'deleted' && isTest(path));
  // Rust keeps unit tests beside the code.
  const suites = kept
    .filter(({ path }) => isTest(path) || path.endsWith('.rs'))
    .map(({ path, patch }) => ({ path, ...caseChanges(hunksOf(patch).flat()) }));
  const unsearched = kept.filter((file) => file.isCut && file.status === 'modified' && kindOf(file) === 'test');
  const checkConfig = files.filter((file) => named.has(file.path) || steersChecks(file));
  const moved = new Set(suites.flatMap(({ addedCases }) => addedCases));
  return {
    tests: kept.map(({ path }) => path).filter(isTest),
    deletedTests: bounded([
      // A new name can take a file out of the suite as surely as deleting it.
      ...deleted.map(({ path, renamedTo }) => (renamedTo ? `${path} (renamed to ${renamedTo})` : path)),
      ...suites.flatMap(({ path, removedCases }) =>
        removedCases.filter((name) => !moved.has(name)).map((name) => `${path}: ${name}`),
      ),
    ]),
    skippedTests: bounded(suites.flatMap(({ path, skips }) => skips.map((line) => `${path}: ${line}`))),
    unsearched: bounded(unsearched.map(({ path }) => path)),
    checkConfig: bounded(checkConfig.map(({ path }) => path)),
  };
}

/** Short enough to store and to show. The last entry then counts the rest, so the list must not be shortened again. */
export function bounded(items: string[]): string[] {
  const more = items.length - MAX_LISTED;
  return more > 1 ? [...items.slice(0, MAX_LISTED), `and ${more} more`] : items;
}
