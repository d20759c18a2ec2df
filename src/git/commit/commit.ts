/** Saves what a worker did as a commit that is safe to push. */
import { isUtf8 } from 'node:buffer';
import type { Committed, Position, Revision } from '../../loop/ports/workspace.js';
import type { Head } from '../../loop/state.js';
import { listedPaths } from '../../process/files/names.js';
import { commitMessage } from '../../report/commit-message.js';
import { headAt, type Checkout } from '../checkout.js';
import { openMerge, stampOfMerge, unresolved } from '../conflicts.js';
import { bytesInside, writeInside } from '../files/access.js';
import { revealEdits } from '../files/hidden-edits.js';
import { leftOutOf, outsideTheCommit, reportLeftOut, withCause } from '../files/left-out.js';
import { redactFiles } from '../files/redact-files.js';
import { findSubmodules, submoduleEdits } from '../files/submodules.js';
import { changedPaths } from '../history.js';
import { fileAt } from '../objects/committed-files.js';
import { isBranchIntact, recoverBranch } from '../recovery/recover-branch.js';
import { pathIn } from '../repository.js';
import { readStatus, type GitStatus } from '../status.js';
import { trailersFor } from './iteration-trailer.js';
import { selectChanges, stageSelection } from './staging.js';

export async function commit(
  checkout: Checkout,
  position: Position,
  message: string,
  revision?: Revision,
): Promise<Committed> {
  const { git, record } = checkout;
  const known = position.head;

  await revealEdits(checkout);
  let status = await readStatus(git);
  const isIntact = await isBranchIntact(checkout, status, position);
  const notices = isIntact ? [] : await recoverBranch(checkout, status, position);
  const revised = revision !== undefined && (await revise(checkout, known, revision, notices));
  if (!isIntact || revised) status = await readStatus(git);
  const leftOut = await outsideTheCommit(checkout, status);

  const merging = openMerge(checkout);
  const selection = await selectChanges(checkout, status);
  leftOut.push(...leftOutOf(selection));
  const redacted = await redactFiles(checkout, selection.wanted, merging ? [known.commit, merging] : [known.commit]);
  if (redacted.length > 0) {
    notices.push(`A secret was masked or removed in ${listedPaths(redacted)}. Never write a credential into a file.`);
  }

  const conflict = unresolved(checkout, position.conflict);
  async function result(head: Head, fileCount: number, remaining: Committed['conflict']): Promise<Committed> {
    const { uncommitted, settled } = reportLeftOut(checkout, leftOut);
    const secretRemoved = redacted.length > 0;
    const inSubmodules = await submoduleEdits(checkout);
    return {
      head,
      fileCount,
      conflict: remaining,
      uncommitted,
      settled,
      notices,
      secretRemoved,
      submoduleEdits: inSubmodules,
    };
  }
  // Committing a merge that nobody has worked on would only push its conflict markers.
  if (merging && conflict && stampOfMerge(checkout, status) === record.asMerged) {
    return result(known, 0, position.conflict);
  }

  leftOut.push(...withCause('invalid', await stageSelection(checkout, selection, merging)));
  const edited = [...new Set([...selection.wanted, ...selection.staged])];
  const head =
    edited.length > 0 || merging
      ? await createCommit(checkout, position, { message, parent: status.commit, isMerge: merging !== undefined })
      : await headNow(checkout, known, status);
  if (status.changes.some((each) => each.isSubmodule)) await findSubmodules(checkout);

  const files = isIntact ? edited : await changedPaths(git, known.commit, head.commit);
  return result(head, head.tree === known.tree ? 0 : files.length, conflict);
}

async function revise(checkout: Checkout, head: Head, revision: Revision, notices: string[]): Promise<boolean> {
  const path = pathIn(checkout, revision.path);
  const committed = await fileAt(checkout.git, head.commit, path);
  if (committed === undefined) return false;
  const bytes = bytesInside(checkout.root, path);
  const edited = bytes && isUtf8(bytes) ? bytes.toString() : undefined;
  // The next run would refuse such a plan.
  if (bytes && edited === undefined) {
    notices.push(`The edits to ${listedPaths([path])} were undone, since they were not UTF-8. Save it as UTF-8.`);
  }
  const text = revision.revise(edited ?? committed, committed);
  if (text !== edited) writeInside(checkout.root, path, text);
  return text !== edited;
}

function headNow({ git }: Checkout, known: Head, status: GitStatus): Promise<Head> | Head {
  return status.commit === known.commit ? known : headAt(git, status.commit, known.mergeBase);
}

async function createCommit(
  checkout: Checkout,
  { head: known, branch, iteration }: Position,
  { message, parent, isMerge }: { message: string; parent: string; isMerge: boolean },
): Promise<Head> {
  const { git, subjectStyle: style, signOff } = checkout;
  const trailers = trailersFor(checkout, iteration);
  const input = commitMessage(checkout.sanitiser.redact(message), { trailers, style, signOff });
  // With nothing to commit and no --allow-empty, git would go on to look inside every submodule.
  await git.run(['commit', '--quiet', '--no-verify', '--allow-empty', '--cleanup=whitespace', '--file=-'], { input });
  const head = await headAt(git, 'HEAD', known.mergeBase);
  if (isMerge || parent !== known.commit || head.tree !== known.tree) return head;

  await git.run(['update-ref', `refs/heads/${branch}`, known.commit]);
  return known;
}
