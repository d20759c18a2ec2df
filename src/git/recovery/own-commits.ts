/** A worker's own commits are pushed as they are, unless something in them must not be. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Position } from '../../loop/ports/workspace.js';
import { readable } from '../../process/files/names.js';
import { MAX_SUBJECT_CHARS } from '../../report/titles.js';
import { isPlain } from '../../text/markdown.js';
import type { Checkout } from '../checkout.js';
import { hasIterationTrailer } from '../commit/iteration-trailer.js';
import { excludedAmong } from '../commit/staging.js';
import { changesAttributes, uneditedAmong } from '../files/line-endings.js';
import { entriesOf } from '../git.js';
import { isAncestor } from '../history.js';
import { readStatus } from '../status.js';

const MAX_VETTED_BYTES = 32 * 1024 * 1024;
const POINTER = /^\+*(Subproject commit |version https:\/\/git-lfs)/m;

/** What the worker's commits hold that must not be pushed, in words that complete "The commits held …". */
export async function reasonToSquash(checkout: Checkout, { head, conflict }: Position): Promise<string | undefined> {
  const { git, sanitiser } = checkout;
  const own = ['HEAD', '--not', head.commit, ...(conflict?.merging ? [conflict.merging] : []), '--'];
  const plainly = ['--cc', '--root', '--no-renames', '--no-ext-diff', '--no-textconv', '--ignore-submodules=none'];
  const log = (...flags: string[]) => git.run(['log', ...plainly, ...flags, ...own], { maxBytes: MAX_VETTED_BYTES });

  const messages = await log('--no-patch', '--format=%an %ae %cn %ce%n%B');
  if (messages === '') return undefined;
  const patches = await log('--patch', '--text', '--unified=0', '--submodule=short', '--format=');
  if (Buffer.byteLength(patches) >= MAX_VETTED_BYTES) return 'too much to search for secrets';

  const written = addedLines(patches);
  const touched = entriesOf(await log('--name-only', '-z', '--format='));
  const added = entriesOf(await log('--name-only', '-z', '--format=', '--diff-filter=A'));
  if (sanitiser.holdsSecret([messages, written, ...added].join('\n'))) return 'a secret';
  if (POINTER.test(written)) return 'content from outside git';

  const state = touched.filter((path) => checkout.isState(path));
  const [excluded] = [...state, ...(await excludedAmong(checkout, added, head.commit))];
  if (excluded) return `${readable(excluded)}, which is not part of the work`;

  const converted = changesAttributes(touched) ? undefined : await onlyConvertedSince(checkout, head.commit);
  if (converted) return `a conversion of ${readable(converted)}, which nobody edited`;

  if (!isPlain(messages.replaceAll('\r', ''))) return 'a message that mentions someone, closes an issue or skips CI';
  if (hasIterationTrailer(messages)) return "a trailer that only Ralph's own record can vouch for";

  const subjects = entriesOf(await log('--no-patch', '-z', '--format=%s'));
  if (subjects.some(({ length }) => length > MAX_SUBJECT_CHARS)) return 'a subject that is too long';
  // Only `sign_off` may certify a commit's origin, and it does so for Ralph's own author.
  return checkout.signOff === undefined ? undefined : 'an authorship that Ralph cannot sign off';
}

/** A file that is on disk as `known` has it, and that `git commit -a` has stored with other line endings. */
async function onlyConvertedSince({ git }: Checkout, known: string): Promise<string | undefined> {
  const raw = await git.run(['diff-tree', '-r', '-z', '--diff-filter=M', known, 'HEAD']);
  const pending = new Set((await readStatus(git)).changes.map(({ path }) => path));
  const entries = raw.matchAll(/:(100\d+) \1 (\w+) \w+ M\0([^\0]*)\0/g);
  const files = Array.from(entries, ([, , blob = '', path = '']) => ({ path, blob }));
  const [converted] = await uneditedAmong(
    git,
    files.filter(({ path }) => !pending.has(path)),
  );
  return converted;
}

/** A merge's patch has a column for each parent, so its added lines may start with a space. */
function addedLines(patches: string): string {
  const added = patches.split('\n').filter((line) => /^ ?\+/.test(line));
  return added.map((line) => line.slice(1)).join('\n');
}

/** Leaves what the commits changed as staged edits on the known head. */
export async function squashOwnCommits({ git, gitDir }: Checkout, { branch, head, conflict }: Position): Promise<void> {
  const merging = conflict?.merging;
  const isMerged = merging !== undefined && (await isAncestor(git, merging, 'HEAD'));
  await git.run(['update-ref', `refs/heads/${branch}`, head.commit]);
  if (isMerged) writeFileSync(join(gitDir, 'MERGE_HEAD'), `${merging}\n`);
}
