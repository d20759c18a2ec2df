/** Takes the branch back from a worker that used git itself. Earlier commits stay, and so do the worker's edits. */
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Position } from '../loop/ports/workspace.js';
import { isPlain } from '../report/markdown.js';
import { switchTo, unfinishedOperations, withMarkers, type Checkout } from './checkout.js';
import { entriesOf } from './git.js';
import { isAncestor } from './repository.js';
import { select, stageSelection, straysAmong } from './staging.js';
import { readStatus, restorePaths, type Status } from './status.js';

const MAX_VETTED_BYTES = 32 * 1024 * 1024;

export function isAsLeft(checkout: Checkout, status: Status, { branch, head, conflict }: Position): boolean {
  const ownMerge = !conflict?.merging && existsSync(join(checkout.gitDir, 'MERGE_HEAD'));
  const midway = ownMerge || unfinishedOperations(checkout).some((path) => existsSync(path));
  return status.commit === head.commit && status.branch === branch && !midway;
}

/** Ends on the branch, at the known head or at the worker's commits on top of it. Gives what the worker is told. */
export async function regain(checkout: Checkout, status: Status, position: Position): Promise<string[]> {
  const { git } = checkout;
  const { branch } = position;
  const known = position.head.commit;
  const beforeRebase = startOfRebase(checkout);
  const notices = [];

  for (const path of unfinishedOperations(checkout)) rmSync(path, { recursive: true, force: true });
  if (!position.conflict?.merging) {
    rmSync(join(checkout.gitDir, 'MERGE_HEAD'), { force: true });
    const unmerged = status.changes.filter((each) => each.unmerged).map((each) => each.path);
    await restorePaths(git, beforeRebase ?? known, withMarkers(checkout, unmerged));
  }

  if (!beforeRebase && (await isAncestor(git, known, status.commit))) {
    await git.run(['update-ref', `refs/heads/${branch}`, status.commit]);
    await git.run(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
  } else {
    const hasOwnCommits = beforeRebase && (await isAncestor(git, known, beforeRebase));
    await replayOnto(checkout, branch, hasOwnCommits ? beforeRebase : known);
    notices.push(
      'The branch was reset, rebased or left. Ralph put the earlier commits back and kept the edits on top.',
    );
  }

  const objection = await objectionTo(checkout, position);
  if (objection) {
    await fold(checkout, position);
    notices.push(`The worker's own commits held ${objection}, so Ralph folded them into one commit without it.`);
  }
  return notices;
}

function startOfRebase({ gitDir }: Checkout): string | undefined {
  const file = ['rebase-merge', 'rebase-apply'].map((name) => join(gitDir, name, 'orig-head')).find(existsSync);
  return file && /^[0-9a-f]{40,}/.exec(readFileSync(file, 'utf8'))?.[0];
}

/** Leaves the difference between where the worker forked and what it has now as uncommitted edits on `commit`. */
async function replayOnto(checkout: Checkout, branch: string, commit: string): Promise<void> {
  const { git } = checkout;
  const status = await readStatus(git);
  const isUnborn = status.commit.startsWith('(');
  await stageSelection(checkout, await select(checkout, { ...status, commit }, false));
  const tree = (await git.run(['write-tree'])).trim();
  const snapshot = await git.run(['commit-tree', '-m', 'snapshot', '-p', isUnborn ? commit : status.commit, tree]);

  await switchTo(checkout, branch, commit);
  const flags = ['--squash', '--ff', '--strategy-option=theirs', '--allow-unrelated-histories'];
  await git.attempt(['merge', ...flags, snapshot.trim()]);
}

/** What in the worker's own commits must not be pushed. */
async function objectionTo(checkout: Checkout, { head, conflict }: Position): Promise<string | undefined> {
  const { git, sanitiser } = checkout;
  const own = ['HEAD', '--not', head.commit, ...(conflict?.merging ? [conflict.merging] : []), '--'];
  const log = (...flags: string[]) =>
    git.attempt(['log', '--cc', '--no-renames', '--no-ext-diff', '--no-textconv', ...flags, ...own], {
      maxBytes: MAX_VETTED_BYTES,
    });

  const messages = (await log('--no-patch', '--format=%an %ae %cn %ce%n%B')).stdout;
  if (messages === '') return undefined;
  const patches = await log('--patch', '--text', '--unified=0', '--format=');
  const written = patches.stdout.replace(/^(-(?!--)|@@).*/gm, '');
  if (patches.cut) return 'too much to search for secrets';
  if (sanitiser.holdsSecret(messages + written)) return 'a secret';
  if (/^(\+Subproject commit|\+version https:\/\/git-lfs)/m.test(written)) return 'content from outside git';

  const touched = entriesOf((await log('--name-only', '-z', '--format=')).stdout);
  const added = entriesOf((await log('--name-only', '-z', '--format=', '--diff-filter=A')).stdout);
  const [stray] = [
    ...touched.filter((path) => checkout.isState(path)),
    ...(await straysAmong(checkout, added, head.commit)),
  ];
  if (stray) return `${stray}, which is not part of the work`;

  const steersGitHub = !isPlain(messages.replaceAll('\r', '')) || /^Ralph-Iteration:/im.test(messages);
  return steersGitHub ? 'a message that mentions someone, closes an issue or skips CI' : undefined;
}

async function fold({ git, gitDir }: Checkout, { branch, head, conflict }: Position): Promise<void> {
  const merged = conflict?.merging && (await isAncestor(git, conflict.merging, 'HEAD'));
  await git.run(['update-ref', `refs/heads/${branch}`, head.commit]);
  if (merged) writeFileSync(join(gitDir, 'MERGE_HEAD'), `${conflict.merging ?? ''}\n`);
}
