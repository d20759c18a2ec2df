/** Changes that leave the branch are kept as patches. */
import { join } from 'node:path';
import type { Range } from '../loop/ports/diff.js';
import type { Checkout } from './checkout.js';
import { resolveFrom } from './commit/index-changes.js';
import { withAttributes } from './diff/attributes.js';
import { isAncestor } from './history.js';
import { replay } from './recovery/replay.js';

const MAX_PATCH_BYTES = 2 * 1024 * 1024;
/** A carriage return, or a byte that is not UTF-8, would be lost in a GitHub comment, so such a patch is binary. */
const LOST_AS_TEXT = /[\r\ufffd]/;

/** A patch that `git apply` takes. */
export async function patchBetween({ git, scratchDir }: Checkout, from: string, to: string, paths: string[] = []) {
  const args = ['diff-tree', '-r', '--binary', from, to, '--', ...paths];
  const options = { maxBytes: MAX_PATCH_BYTES, config: { 'core.quotePath': 'true' } };
  const patchWith = (attributes: string) =>
    withAttributes(git, join(scratchDir, 'patch-attributes'), attributes).read(args, options);

  const text = await patchWith('');
  const { stdout, cut } = LOST_AS_TEXT.test(text.stdout) ? await patchWith('* binary\n') : text;
  return cut ? `${stdout}\n[cut short at ${MAX_PATCH_BYTES} bytes; the rest is in git: ${from}..${to}]\n` : stdout;
}

/** Takes the ranges out of the checkout, and gives the patch that would bring them back. */
export async function undo(checkout: Checkout, ranges: Range[]): Promise<string> {
  const { git } = checkout;
  let patch = '';
  for (const { from, to } of ranges.toReversed()) {
    // A person's force push may have taken the commits out already.
    if (!(await isAncestor(git, to, 'HEAD'))) continue;
    patch = (await patchBetween(checkout, from, to)) + patch;
    // Where someone has since changed the same lines, their version stays in the branch's history.
    await resolveFrom(checkout, from, await replay(git, { from: to, to: from, winsConflicts: true }));
  }
  return patch;
}
