/** Tells the scripts that run the checks, which grading puts back, from the source files that the checks name. */
import { allChecks } from '../../../config/config.js';
import { pathIn } from '../../../git/repository.js';
import { pathsNamedBy } from '../../../loop/findings/named-paths.js';
import type { CommandHost } from '../../../wiring/host.js';

const NAMED_LIKE_A_RUNNER = /(^|[/_.-])(ci|(run)?tests?|checks?|lint|verify|run(ner)?)([_.-][^/]*)?$/i;
const NAMED_LIKE_A_TEST_LIBRARY = /assert|expect|harness|helper|framework|unit|bats|vendor/i;

/** `changed` are the paths of the true change. */
export async function checkScriptsOf(
  { config, repository, files }: CommandHost,
  changed: string[],
  isTest: (path: string) => boolean,
): Promise<Set<string>> {
  const commands = [...allChecks(config), ...(config.detected ?? []).flatMap(({ fallback }) => fallback ?? [])];
  const namedWithout = (isLeftOut: (path: string) => boolean) =>
    pathsNamedBy(commands, repository.prefix, async (name) => {
      const path = pathIn(repository, name);
      return isLeftOut(path) ? undefined : files.read(path);
    });
  const named = await namedWithout(() => false);
  const namedOutsideTests = await namedWithout(isTest);
  const isLoadedByTests = (path: string) => named.has(path) && !namedOutsideTests.has(path) && !isTest(path);
  const testsLoadTheSource = changed.some(isLoadedByTests);

  function isSource(path: string): boolean {
    if (NAMED_LIKE_A_RUNNER.test(path)) return false;
    // A check may name the very file that has to be fixed, as in `esbuild src/index.js` or `. ./library.sh`.
    if (changed.includes(path)) return true;
    // Another right fix may be in another of the files that a shell test loads.
    return testsLoadTheSource && isLoadedByTests(path) && !NAMED_LIKE_A_TEST_LIBRARY.test(path);
  }

  return new Set([...named].filter((path) => !isSource(path)));
}
