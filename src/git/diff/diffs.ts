/** The change that the gates are shown. */
import { createReadStream, createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { fairOrder } from '../../loop/change/fair-order.js';
import { isLockFile } from '../../loop/change/lock-formats.js';
import { isPackageManifest } from '../../loop/findings/check-config.js';
import type { ChangedFile, Diffs, Range } from '../../loop/ports/diff.js';
import type { Checkout } from '../checkout.js';
import type { Git } from '../git.js';
import { withBaseAttributes } from './attributes.js';
import { blobSizes, DIFF_TREE, listChanges } from './list-changes.js';
import { patchOffsets, readPart } from './patch-file.js';

/** What is held in memory: of one file's patch, of all of them, and of the files that are compared whole. */
const MAX_BYTES = { file: 1024 * 1024, patches: 8 * 1024 * 1024, versions: 16 * 1024 * 1024 };

const isComparedWhole = (path: string) => isLockFile(path) || isPackageManifest(path);

interface Diff {
  files: ChangedFile[];
  /** One for each range. */
  patchFiles: string[];
}

/** Agents can read `sharedDir`. */
export function openDiffs(checkout: Checkout, mergeBase: () => string, sharedDir: string): Diffs {
  let latest: { key: string; diff: Diff } | undefined;
  let sharedFolder: string | undefined;

  async function diffOf(ranges: Range[]): Promise<Diff> {
    const key = JSON.stringify([mergeBase(), ranges]);
    if (latest?.key === key) return latest.diff;
    latest = undefined;
    const git = await withBaseAttributes(checkout, mergeBase());
    const patchFiles = ranges.map((_, index) => join(checkout.scratchDir, `range-${index}.patch`));
    const changes: ChangedFile[] = [];
    for (const [index, range] of ranges.entries()) {
      changes.push(...(await readRange(git, range, patchFiles[index] ?? '')));
    }
    latest = { key, diff: { files: combined(changes), patchFiles } };
    return latest.diff;
  }

  return {
    diff: async (ranges) => (await diffOf(ranges)).files,

    async patchFile(ranges) {
      const { patchFiles } = await diffOf(ranges);
      if (sharedFolder) await rm(sharedFolder, { recursive: true, force: true });
      // A new name each time, so that no earlier child can have put a link there.
      sharedFolder = await mkdtemp(join(sharedDir, 'change-'));
      const path = join(sharedFolder, 'change.patch');
      for (const part of patchFiles) await pipeline(createReadStream(part), createWriteStream(path, { flags: 'a' }));
      return path;
    },
  };
}

async function readRange(git: Git, range: Range, patchFile: string): Promise<ChangedFile[]> {
  const changes = await listChanges(git, range);
  await git.run([...DIFF_TREE, '--patch', `--output=${patchFile}`, range.from, range.to]);
  const offsets = await patchOffsets(patchFile);
  const measured = changes.filter(({ path, lines }) => !lines || isComparedWhole(path));
  const sizes = await blobSizes(
    git,
    measured.flatMap(({ blob, oldBlob }) => [blob, oldBlob]),
  );
  const textOf = (blob: string) => (sizes.has(blob) ? git.run(['cat-file', 'blob', blob]) : '');

  let next = 0;
  const located = changes.map((change) => {
    const [start = 0, end = 0] = [offsets[next], offsets[(next += change.patchCount)]];
    return { ...change, start, bytes: end - start };
  });

  const room = { ...MAX_BYTES };
  const files: ChangedFile[] = [];
  for (const change of fairOrder(located, MAX_BYTES.file)) {
    const { path, status, blob, oldBlob, renamedFrom, lines, marked } = change;
    const length = Math.min(change.bytes, room.file, room.patches);
    room.patches -= length;
    const patch = await readPart(patchFile, change.start, length);
    const bytes = lines ? change.bytes : (sizes.get(blob) ?? sizes.get(oldBlob) ?? 0);
    const file: ChangedFile = { path, status, blob, lines, bytes, patch, isCut: length < change.bytes, marked };

    const versionBytes = (sizes.get(oldBlob) ?? 0) + (sizes.get(blob) ?? 0);
    if (isComparedWhole(path) && versionBytes <= room.versions) {
      room.versions -= versionBytes;
      file.versions = { before: await textOf(oldBlob), after: await textOf(blob) };
    }
    if (renamedFrom !== undefined) files.push(oldNameOf(file, renamedFrom));
    files.push(file);
  }
  return files;
}

/** A rename is listed as the deletion of the old name too. Its patch is with the new name. */
function oldNameOf({ path: renamedTo, lines }: ChangedFile, path: string): ChangedFile {
  return { path, status: 'deleted', blob: '', renamedTo, lines, bytes: 0, patch: '', isCut: false };
}

/** A file that several of a plan item's ranges change is one entry, with the patches in their order. */
function combined(changes: ChangedFile[]): ChangedFile[] {
  const byPath = new Map<string, ChangedFile>();
  for (const later of changes) {
    const earlier = byPath.get(later.path);
    byPath.set(later.path, earlier ? joined(earlier, later) : later);
  }
  return [...byPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
}

function joined(earlier: ChangedFile, later: ChangedFile): ChangedFile {
  const [first, second] = [earlier.lines, later.lines];
  return {
    ...later,
    lines: first && second && { added: first.added + second.added, removed: first.removed + second.removed },
    bytes: earlier.bytes + later.bytes,
    patch: earlier.patch + later.patch,
    isCut: earlier.isCut || later.isCut,
    versions: earlier.versions && later.versions && { before: earlier.versions.before, after: later.versions.after },
  };
}
