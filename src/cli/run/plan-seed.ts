/** The loop reads a plan from its branch, so one that the user has not committed is brought there as a commit. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatOf } from '../../agenda/formats/index.js';
import { UserError } from '../../errors.js';
import { asAuthor } from '../../git/git.js';
import { isAncestor, resolveCommit } from '../../git/history.js';
import { exactTextAt, fileAt } from '../../git/objects/committed-files.js';
import type { Remote } from '../../git/remote/remote.js';
import { uncommittedText, type Project } from '../project.js';
import { asCommitted, withUsersEdits } from '../runs/plan-merge.js';
import type { RunLocation } from '../runs/run-location.js';

/** To the loop, the user's edit looks like a commit that a person has pushed. It is merged like any other. */
export function seedingRemote(location: RunLocation, project: Project): Remote {
  const { remote, planPath: path } = project;
  if (path === undefined) return remote;
  return {
    ...remote,
    async head(branch) {
      const shared = await remote.head(branch);
      const { git } = location.repository;
      const local = await resolveCommit(git, `refs/heads/${branch}`);
      const isAhead = local !== undefined && (shared === null || (await isAncestor(git, shared, local)));
      const tip = isAhead ? local : (shared ?? (await remote.base()));

      const edit = await editOn(tip, location, project, path);
      return edit ? seed(edit, tip, location, project, path) : shared;
    },
  };
}

/** The plan that a run on this branch would work from. */
export async function planText(location: RunLocation, project: Project, path: string, branch: string): Promise<string> {
  const { git } = location.repository;
  const tip = (await resolveCommit(git, `refs/heads/${branch}`)) ?? (await project.remote.base());
  const edit = await editOn(tip, location, project, path);
  const text = edit?.merged ?? (await exactTextAt(git, tip, path)) ?? (await project.files.readExact(path));
  if (text !== undefined) return text;
  throw new UserError(
    `The plan ${path} is not there. Correct the path, or write one with \`ralph init --plan FORMAT\`.`,
  );
}

interface Edit {
  users: string;
  merged: string;
}

async function editOn(tip: string, location: RunLocation, { files }: Project, path: string): Promise<Edit | undefined> {
  const { git } = location.repository;
  const saved = await uncommittedText(location.repository, path, files);
  if (saved === undefined) return undefined;
  // A mistake is reported with the line that the user sees, and never reaches the branch.
  formatOf(path, saved).read(saved, path);

  const users = await asCommitted(git, path, saved);
  const merged = await withUsersEdits(location, path, tip, users);
  return merged === (await fileAt(git, tip, path)) ? undefined : { users, merged };
}

async function seed(
  edit: Edit,
  parent: string,
  location: RunLocation,
  { config }: Project,
  path: string,
): Promise<string> {
  const env = { GIT_INDEX_FILE: join(location.paths.scratch, 'plan-index') };
  const git = asAuthor(location.repository.git, config).with({ env });

  const blob = (await git.run(['hash-object', '-w', '--stdin'], { input: edit.merged })).trim();
  await git.run(['read-tree', parent]);
  await git.run(['update-index', '--add', '--cacheinfo', '100644', blob, path]);
  const tree = (await git.run(['write-tree'])).trim();
  const commit = (await git.run(['commit-tree', tree, '-p', parent, '-m', `chore: take up ${path}`])).trim();

  mkdirSync(location.paths.seeds, { recursive: true });
  writeFileSync(join(location.paths.seeds, commit), edit.users);
  return commit;
}
