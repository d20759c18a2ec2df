/** Tells a file that a worker wrote by hand, and that an ignore rule hides, from what its tools left behind. */
import { posix } from 'node:path';
import { entriesOf } from '../git.js';
import type { Repository } from '../repository.js';
import { listInside } from './access.js';
import { isFixture, toolFolderOf } from './untracked.js';

/** No worker writes so many files into an ignored folder by hand. */
const MAX_ENTRIES = 200;
const TOOLS_OWN_FOLDER =
  /(^|\/)(\.[^/]+|[^/]+\.egg-info|obj|venv|_build|bower_components|Pods|DerivedData|htmlcov|test-results|playwright-report|cmake-build-[^/]+)\//;
/** Usual names of output folders. Below a source folder, such a name is as likely to be a module's. */
const OUTPUT_FOLDER = /(^|\/)(dist|build|out|output|target|coverage|vendor|deps|bin|te?mp|cache|logs?|reports?)\//;
const SOURCE_FOLDER = /(^|\/)(src|lib|app|pkg|internal|cmd|scripts|tests?|__tests__|spec)\/$/;
const OUTPUT_FILE =
  /(\.(o|a|d|so|dylib|dll|exe|pdb|class|jar|py[cod]|map|min\.(js|css)|tsbuildinfo|log|out|tmp|bak|orig|swp|pid|lock|lcov|tgz|whl|\w*cache)|~|(^|\/)(\.DS_Store|\.coverage|coverage\.\w+|junit\.xml|package-lock\.json))$/;
const TOOLS_MARK = /\/(\.git\/?|CACHEDIR\.TAG|pyvenv\.cfg|CMakeCache\.txt)$/;
const COMPILED = /\.([cm]?js|d\.[cm]?ts|css)$/;
const COMPILED_FROM = /\.([cm]?ts|[jt]sx|coffee|s[ac]ss|less)$/;

/** `ignored` are files, and folders with a final slash. */
export async function sourceFilesAmong({ root, git }: Repository, ignored: string[]): Promise<string[]> {
  const files = ignored.filter((path) => !isOutput(path)).flatMap((path) => filesIn(root, path));
  if (!files.some((path) => COMPILED.test(path))) return files;

  const tracked = entriesOf(await git.run(['ls-files', '-z', '--cached', '--others', '--exclude-standard']));
  const stem = (path: string, extension: RegExp) => posix.basename(path).replace(extension, '');
  const sources = new Set(tracked.filter((path) => COMPILED_FROM.test(path)).map((path) => stem(path, COMPILED_FROM)));
  return files.filter((path) => !(COMPILED.test(path) && sources.has(stem(path, COMPILED))));
}

function isOutput(path: string): boolean {
  if (toolFolderOf(path) ?? TOOLS_OWN_FOLDER.test(path.replace(/^\.github\//, ''))) return true;
  if (isFixture(path)) return false;
  const folder = OUTPUT_FOLDER.exec(path);
  return OUTPUT_FILE.test(path) || (folder !== null && !SOURCE_FOLDER.test(path.slice(0, folder.index + 1)));
}

function filesIn(root: string, path: string): string[] {
  const found = [path];
  for (const each of found) {
    const entries = each.endsWith('/') ? listInside(root, each) : [];
    if (found.length + entries.length > MAX_ENTRIES) return [];
    if (!entries.some((entry) => TOOLS_MARK.test(entry))) found.push(...entries.filter((entry) => !isOutput(entry)));
  }
  return found.filter((each) => !each.endsWith('/'));
}
