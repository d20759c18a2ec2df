/** Saves what a worker did as a commit that is safe to push. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Committed, Position, Revision } from '../loop/ports/workspace.js';
import type { Conflict, Head } from '../loop/state.js';
import { commitMessage } from '../report/titles.js';
import { censor } from './censor.js';
import { headAt, removeStaleLocks, withMarkers, type Checkout } from './checkout.js';
import { readInside, writeInside } from './files.js';
import { isAsLeft, regain } from './regain.js';
import { changedPaths, fileAt, pathIn } from './repository.js';
import { select, stageSelection } from './staging.js';
import { readStatus, type Status } from './status.js';
import { submoduleEdits } from './submodules.js';

export async function commit(checkout: Checkout, position: Position, message: string, revision?: Revision) {
  const { git, untracked } = checkout;
  const known = position.head;
  removeStaleLocks(checkout, position.branch);

  let status = await readStatus(git);
  const asLeft = isAsLeft(checkout, status, position);
  const notices = asLeft ? [] : await regain(checkout, status, position);
  const revised = revision !== undefined && (await revise(checkout, known, revision));
  if (!asLeft || revised) status = await readStatus(git);

  const outside = untracked.noteWork(status);
  if (outside.length > 0)
    notices.push(`Not committed, being another repository or an earlier step's file: ${listed(outside)}`);

  const merging = existsSync(join(checkout.gitDir, 'MERGE_HEAD')) ? position.conflict?.merging : undefined;
  const selection = await select(checkout, status, merging !== undefined);
  const censored = await censor(checkout, selection.wanted, merging ? [known.commit, merging] : [known.commit]);
  if (censored.length > 0) {
    notices.push(`A secret was masked or removed in ${listed(censored)}. Never write a credential into a file.`);
  }

  const marked = withMarkers(checkout, position.conflict?.files ?? []);
  const result = { notices, censored: censored.length > 0, submoduleEdits: await submoduleEdits(checkout) };
  if (merging && isUntouched(status, selection.wanted, marked)) {
    return { ...result, head: known, fileCount: 0, conflict: position.conflict } satisfies Committed;
  }

  await stageSelection(checkout, selection);
  const hasContent = selection.wanted.length > 0 || merging !== undefined;
  const head = hasContent
    ? await record(checkout, position, { message, parent: status.commit, isMerge: merging !== undefined })
    : await headNow(checkout, known, status);
  const conflict: Conflict | undefined = marked.length > 0 ? { files: marked } : undefined;
  const files = asLeft ? selection.wanted : await changedPaths(git, known.commit, head.commit);
  return { ...result, head, fileCount: head.tree === known.tree ? 0 : files.length, conflict } satisfies Committed;
}

async function revise(checkout: Checkout, head: Head, revision: Revision): Promise<boolean> {
  const path = pathIn(checkout, revision.path);
  const committed = await fileAt(checkout.git, head.commit, path);
  if (committed === undefined) return false;
  const edited = readInside(checkout.root, path);
  const text = revision.revise(edited ?? committed, committed);
  if (text !== edited) writeInside(checkout.root, path, text);
  return text !== edited;
}

/** Committing a merge that nobody has worked on would only push its markers. */
function isUntouched({ changes }: Status, wanted: string[], marked: string[]): boolean {
  const asMerged = changes.filter((each) => (each.unmerged ? marked.includes(each.path) : !each.unstaged));
  const paths = new Set(asMerged.map((each) => each.path));
  return marked.length > 0 && wanted.every((path) => paths.has(path));
}

function headNow({ git }: Checkout, known: Head, status: Status): Promise<Head> | Head {
  return status.commit === known.commit ? known : headAt(git, status.commit, known.mergeBase);
}

async function record(
  checkout: Checkout,
  { head: known, branch, iteration }: Position,
  { message, parent, isMerge }: { message: string; parent: string; isMerge: boolean },
): Promise<Head> {
  const { git } = checkout;
  const trailers = { 'Ralph-Iteration': String(iteration), ...checkout.trailers() };
  const input = commitMessage(checkout.sanitiser.redact(message), trailers);
  // With nothing to commit and no --allow-empty, git would go on to look inside every submodule.
  await git.run(['commit', '--quiet', '--no-verify', '--allow-empty', '--cleanup=whitespace', '--file=-'], { input });
  const head = await headAt(git, 'HEAD', known.mergeBase);
  if (isMerge || parent !== known.commit || head.tree !== known.tree) return head;

  await git.run(['update-ref', `refs/heads/${branch}`, known.commit]);
  return known;
}

function listed(paths: string[]): string {
  return paths.slice(0, 10).join(', ') + (paths.length > 10 ? ` and ${paths.length - 10} more` : '');
}
