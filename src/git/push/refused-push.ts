/** Takes what GitHub refused out of the unpushed commits, and keeps it for the worker to mend. */
import { UserError } from '../../errors.js';
import type { Position, Pushed } from '../../loop/ports/workspace.js';
import { readable } from '../../process/files/names.js';
import { commitMessage } from '../../report/commit-message.js';
import { clip } from '../../text/shorten.js';
import { headAt, switchTo, type Checkout } from '../checkout.js';
import { restorePaths } from '../commit/index-changes.js';
import { trailersFor } from '../commit/iteration-trailer.js';
import { isNullId } from '../git.js';
import { changedPaths } from '../history.js';
import { fileAt } from '../objects/committed-files.js';
import { namesPath, type Refusal } from '../remote/refusal.js';
import { learnSecrets, REFUSED_SECRET_REF } from './refused-secrets.js';
import { findUnpushed, foldUnpushed, type Unpushed } from './unpushed.js';

const MAX_REASON_CHARS = 6000;

/** `message` is tried if the refusal names no file. */
export async function handleRefusal(
  checkout: Checkout,
  position: Position,
  refusal: Refusal,
  message: string | undefined,
): Promise<Pushed> {
  // The commit is marked first, so that it stays out of the bundle even if all that follows fails.
  if (refusal.isSecret) await checkout.git.run(['update-ref', REFUSED_SECRET_REF, position.head.commit]);
  const unpushed = await findUnpushed(checkout, position);
  const named = unpushed.files.filter(({ path, blob }) => namesPath(refusal, path) || namesBlob(refusal, blob));
  // If the refusal names no file for a secret, it may be in any of the unpushed files.
  const blamed = named.length === 0 && refusal.isSecret ? unpushed.files : named;
  if (refusal.isSecret) await learnSecrets(checkout, refusal, blamed);
  const reason = clip(checkout.sanitiser.redact(refusal.reason), MAX_REASON_CHARS);

  if (blamed.length > 0) {
    const paths = [...new Set(blamed.map(({ path }) => path))];
    const isMended =
      unpushed.commits.length > 1 && !(refusal.isSecret && (await holdsSecret(checkout, position, paths)));
    // A later commit may have mended an earlier one. If it has not, the folded commit is refused in its turn.
    return fold(checkout, position, unpushed, isMended ? [] : paths, reason);
  }
  if (refusal.about === 'repository' || isAboutOthersCommits(refusal, unpushed)) throw cannotMend(position, reason);
  const { about } = refusal;
  if (about === 'content' && unpushed.commits.length > 1) return fold(checkout, position, unpushed, [], reason);
  const head = message === undefined ? undefined : await reword(checkout, position, unpushed, message, about);
  return head
    ? { kind: 'folded', head, parents: unpushed.parents, takenOut: [], reason }
    : { kind: 'held', about, reason };
}

const namesBlob = ({ reason }: Refusal, blob: string) => !isNullId(blob) && reason.includes(blob);

/** A rule may also judge the commits that a merge of the base brings in. */
function isAboutOthersCommits({ reason }: Refusal, { commits }: Unpushed): boolean {
  const named = reason.match(/(?<=^\s*)[0-9a-f]{40,64}$/gm) ?? [];
  return commits.length === 0 || (named.length > 0 && !named.some((commit) => commits.includes(commit)));
}

/** Whether the head still has a secret that an earlier commit was refused for. True if a file cannot be read. */
async function holdsSecret({ git, record }: Checkout, { head }: Position, paths: string[]): Promise<boolean> {
  const { refusedSecrets } = record;
  try {
    for (const path of paths) {
      const text = await fileAt(git, head.commit, path);
      if (text && (refusedSecrets.length === 0 || refusedSecrets.some((value) => text.includes(value)))) return true;
    }
    return false;
  } catch {
    return true;
  }
}

function cannotMend({ branch }: Position, reason: string): UserError {
  const pattern = branch.replace(/issue-[\d-]+$/, '**');
  const fix = `Exempt \`${pattern}\` from the rule, let Ralph's token bypass it, or change \`branch_prefix\`. Then run Ralph again.`;
  return new UserError(`GitHub refused the push, by a rule that no worker can meet. ${fix}\n${reason}`);
}

/** Puts one commit in place of the unpushed ones. The changes to the paths in `without` are kept for the worker. */
export async function fold(
  checkout: Checkout,
  position: Position,
  unpushed: Unpushed,
  without: string[],
  reason: string,
) {
  const { git, record, sanitiser } = checkout;
  const { head, branch } = position;
  // A merge's own message would say nothing of the work.
  const latest = (...flags: string[]) =>
    git.run(['log', '--no-walk', '-z', '--format=%B', ...flags, ...unpushed.commits]);
  const [message = ''] = ((await latest('--no-merges')) || (await latest())).split('\0');
  const commit = await foldUnpushed(checkout, unpushed, {
    tree: head.tree,
    message: sanitiser.redact(message),
    without,
  });
  const paths = await changedPaths(git, commit, head.commit);
  // The refused file is as the other side of a merge has it, so it is not the worker's.
  if (without.length > 0 && paths.length === 0 && unpushed.commits.length === 1) throw cannotMend(position, reason);

  await switchTo(checkout, branch, commit);
  if (paths.length > 0) record.set({ takenOut: [...record.takenOut, { from: head.commit, leaving: commit, paths }] });
  return {
    kind: 'folded',
    head: await headAt(git, commit, head.mergeBase),
    parents: unpushed.parents,
    takenOut: paths.map((path) => sanitiser.redact(readable(path))),
    reason,
  } satisfies Pushed;
}

/** Gives the new head, unless GitHub has the same objection under this message. */
async function reword(
  checkout: Checkout,
  position: Position,
  unpushed: Unpushed,
  text: string,
  about: Refusal['about'],
) {
  const { head, branch, iteration } = position;
  const trailers = trailersFor(checkout, iteration);
  // The rule may be one that the trailers break, such as a limit on a line's length.
  for (const each of [trailers, {}]) {
    const message = commitMessage(checkout.sanitiser.redact(text), {
      trailers: each,
      style: 'exact',
      signOff: checkout.signOff,
    });
    const commit = await foldUnpushed(checkout, unpushed, { tree: head.tree, message });
    const result = await checkout.remote.push(commit, branch);
    if (result.kind === 'refused' && result.refusal.about === about && !result.refusal.isSecret) continue;

    await switchTo(checkout, branch, commit);
    return { ...head, commit };
  }
  return undefined;
}

/** Before a worker starts: its refused edits are on disk again, except where the branch has changed the file since. */
export async function giveBackRefusedFiles({ git, record }: Checkout): Promise<void> {
  for (const { from, leaving, paths } of record.takenOut) {
    const changed = new Set(await changedPaths(git, leaving, 'HEAD'));
    const unchanged = paths.filter((path) => !changed.has(path));
    await restorePaths(git, from, unchanged, ['--worktree']);
  }
  if (record.takenOut.length > 0) record.set({ takenOut: [] });
}
