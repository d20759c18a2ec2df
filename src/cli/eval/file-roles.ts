/** Which files of a change are its tests, which decide how the checks run, and which are the work itself. */
import { kindOf } from '../../loop/change/kinds.js';
import { isCheckConfig, isPackageManifest } from '../../loop/findings/check-config.js';
import { anywhere } from '../../loop/findings/globs.js';
import { isTest } from '../../loop/findings/tests.js';

const isProse = anywhere(['*.{md,mdx,rst,adoc}', '{CHANGELOG,CHANGES,HISTORY,NEWS,README,AUTHORS,LICENSE}{,.txt}']);

/** Only the path matters here. A count of lines is given because `kindOf` treats a file without one as binary. */
const kindByName = (path: string) => kindOf({ path, lines: { added: 0, removed: 0 } });

/** `path` is from the root. The working directory's own name, such as `packages/spec/`, makes nothing a test. */
export function isTestFile(path: string, prefix: string): boolean {
  const own = path.startsWith(prefix) ? path.slice(prefix.length) : path;
  return isTest(own) || kindByName(own) === 'snapshot';
}

export function isSourceFile(path: string, prefix: string): boolean {
  if (!path.startsWith(prefix) || isTestFile(path, prefix)) return false;
  return !isProse(path) && !isCheckConfig(path) && !isPackageManifest(path) && kindByName(path) !== 'lock';
}
