import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Diff, Range } from '../loop/ports/workspace.js';
import type { Checkout } from './checkout.js';
import type { Git } from './git.js';
import { changedPaths, fileAt, isAncestor } from './repository.js';
import { restorePaths } from './status.js';

const MAX_DIFF_BYTES = 4 * 1024 * 1024;
const MAX_PATCH_BYTES = 2 * 1024 * 1024;
const RAW_ENTRY = /:\d+ \d+ \w+ (\w+) (?:R\d*\0([^\0]*)|([A-Z])\d*)\0([^\0]*)\0/gy;
const STATUSES: Record<string, Diff['files'][number]['status']> = { A: 'added', D: 'deleted' };

/** A patch that `git apply` takes. */
export async function patchBetween(git: Git, from: string, to: string, paths: string[] = []): Promise<string> {
  const args = ['diff-tree', '-r', '--binary', from, to, '--', ...paths];
  const { stdout, cut } = await git.attempt(args, { maxBytes: MAX_PATCH_BYTES });
  return cut ? `${stdout}\n[cut short at ${MAX_PATCH_BYTES} bytes; the rest is in git: ${from}..${to}]\n` : stdout;
}

/**
 * A git that knows only the base's attributes. With the checkout's own, a worker could mark a file as binary and so
 * hide its change from the reviewer.
 */
export async function withBaseAttributes({ git, scratchDir }: Checkout, mergeBase: string): Promise<Git> {
  const folder = join(scratchDir, 'attributes');
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, '.gitattributes'), (await fileAt(git, mergeBase, '.gitattributes')) ?? '');
  return git.with({ cwd: folder, env: { GIT_WORK_TREE: folder, GIT_INDEX_FILE: join(folder, 'no-index') } });
}

export async function diffOf(git: Git, ranges: Range[]): Promise<Diff> {
  const files = new Map<string, Diff['files'][number]>();
  let patch = '';
  for (const { from, to } of ranges) {
    const args = ['diff-tree', '-r', '-z', '--find-renames', '--raw', '--patch', from, to];
    const output = await git.run(args, { maxBytes: MAX_DIFF_BYTES });
    let end = 0;
    for (const [entry, blob = '', renamed, letter = 'A', path = ''] of output.matchAll(RAW_ENTRY)) {
      if (renamed) files.set(renamed, { path: renamed, status: 'deleted', blob: '' });
      files.set(path, { path, status: STATUSES[letter] ?? 'modified', blob });
      end += entry.length;
    }
    patch += output.slice(end + 1);
  }
  return { files: [...files.values()], patch };
}

/** Takes the ranges out of the checkout, and gives the patch that would bring them back. */
export async function undo({ git, scratchDir }: Checkout, ranges: Range[]): Promise<string> {
  const reverse = join(scratchDir, 'reverse.patch');
  let patch = '';
  for (const { from, to } of ranges.toReversed()) {
    // A person's force push may have taken the commits out already.
    if (!(await isAncestor(git, to, 'HEAD'))) continue;
    patch = (await patchBetween(git, from, to)) + patch;
    await git.run(['diff-tree', '-r', '--binary', `--output=${reverse}`, to, from]);
    const applied = await git.attempt(['apply', '--index', '--whitespace=nowarn', reverse]);
    // Someone has since changed the same lines. Their version stays in the branch's history.
    if (!applied.ok) await restorePaths(git, from, await changedPaths(git, from, to)).catch(() => undefined);
  }
  return patch;
}
