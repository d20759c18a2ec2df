/** Changes git's index: stages paths, unstages them, or takes them from a commit. */
import { locate, statsOf } from '../files/access.js';
import { asInput, entriesOf, type Git } from '../git.js';

/** Unlike `git add`, this never looks inside a submodule. Gives the paths that git does not allow, such as `.GIT/a`. */
export async function stage({ git, root }: { git: Git; root: string }, paths: string[]): Promise<string[]> {
  // Where a folder has become a link, or a file a folder, git refuses even to notice that the old path is gone.
  const isReplaced = (file: Buffer | undefined) => !file || statsOf(file)?.isDirectory();
  const gone = new Set(paths.filter((path) => isReplaced(locate(root, path))));
  const rest = paths.filter((path) => !gone.has(path));
  await unstage(git, [...gone]);
  if (rest.length === 0) return [];
  // A file that a sparse checkout leaves out has not been deleted.
  const flags = ['--add', '--remove', '--replace', '--ignore-skip-worktree-entries'];
  const { stderr } = await git.read(['update-index', ...flags, '-z', '--stdin'], asInput(rest));
  return [...(stderr.match(/(?<=^Ignoring path ).*/gm) ?? [])];
}

export async function unstage(git: Git, paths: string[]): Promise<void> {
  if (paths.length > 0) await git.run(['update-index', '--force-remove', '-z', '--stdin'], asInput(paths));
}

/** Makes the paths what they are in a commit. One that the commit lacks is removed. */
export async function restorePaths(git: Git, commit: string, paths: string[], where = ['--staged', '--worktree']) {
  if (paths.length === 0) return;
  const fromInput = ['--pathspec-from-file=-', '--pathspec-file-nul'];
  await git.run(
    ['restore', `--source=${commit}`, '--ignore-skip-worktree-bits', ...where, ...fromInput],
    asInput(paths),
  );
}

/** Ends a conflict by taking the paths from a commit. `git restore` refuses one that the commit lacks. */
export async function resolveFrom(repository: { git: Git; root: string }, commit: string, paths: string[]) {
  const { git } = repository;
  if (paths.length === 0) return;
  await stage(repository, paths);
  const differing = new Set(entriesOf(await git.run(['diff-index', '--cached', '--name-only', '-z', commit])));
  const outdated = paths.filter((path) => differing.has(path));
  await restorePaths(git, commit, outdated);
}

/** Stores the index as a tree, and gives its id. */
export async function writeTree(git: Git): Promise<string> {
  return (await git.run(['write-tree'])).trim();
}
