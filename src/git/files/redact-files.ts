/** Keeps known secrets out of commits. */
import { createReadStream, readFileSync, readlinkSync } from 'node:fs';
import type { Checkout } from '../checkout.js';
import { fileAt } from '../objects/committed-files.js';
import { locate, removeInside, statsOf, writeInside } from './access.js';

const MAX_REWRITTEN_BYTES = 32 * 1024 * 1024;
/** An encrypted file is compared as plain text. The limit is above the largest file that GitHub takes. */
const AS_PUBLISHED = { filtered: true, maxMegabytes: 256 };
const OVERLAP_CHARS = 16 * 1024;

/**
 * Masks secrets in the files, and gives the paths of those that had one. A line that one of the `published` commits
 * already has is left alone: it is not the worker's, and may just be a test password that the job's environment shares.
 */
export async function redactFiles(checkout: Checkout, paths: string[], published: string[]): Promise<string[]> {
  const { root, sanitiser } = checkout;
  const redacted: string[] = [];
  for (const path of paths) {
    const file = locate(root, path);
    const stats = statsOf(file);
    if (!file || !stats) continue;

    const inName = sanitiser.holdsSecret(`${path}\n${stats.isSymbolicLink() ? readlinkSync(file) : ''}`);
    if (!inName && !(stats.isFile() && (await holdsSecret(checkout, file)))) continue;
    const versions = await Promise.all(published.map((commit) => fileAt(checkout.git, commit, path, AS_PUBLISHED)));
    const isPublished = versions.some((version) => version !== undefined);

    if ((inName && !(isPublished && stats.isFile())) || stats.size > MAX_REWRITTEN_BYTES) removeInside(root, path);
    else if (!mask(checkout, path, file, versions.join('\n'))) continue;
    redacted.push(sanitiser.redactKnown(path));
  }
  return redacted;
}

async function holdsSecret({ sanitiser }: Checkout, file: Buffer): Promise<boolean> {
  let text = '';
  for await (const chunk of createReadStream(file, { encoding: 'utf8', highWaterMark: 1024 * 1024 })) {
    text = text.slice(-OVERLAP_CHARS) + String(chunk);
    if (sanitiser.holdsSecret(text)) return true;
  }
  return false;
}

/** Lines without a secret keep their bytes, whatever the file's encoding. */
function mask({ root, sanitiser }: Checkout, path: string, file: Buffer, published: string): boolean {
  const known = new Set(published.split('\n').map((line) => line.trim()));
  const before = readFileSync(file, 'latin1');
  const asText = (bytes: string) => Buffer.from(bytes, 'latin1').toString();
  const redact = (bytes: string) => Buffer.from(sanitiser.redactKnown(asText(bytes))).toString('latin1');
  const isNewSecret = (line: string) => !known.has(line.trim()) && sanitiser.holdsSecret(line);

  let after = before.replace(/[^\n]+/g, (line) => (isNewSecret(asText(line)) ? redact(line) : line));
  // A secret of several short lines is recognised only as a whole.
  if (sanitiser.holdsSecret(asText(after)) && !sanitiser.holdsSecret(published)) after = redact(after);
  if (after !== before) writeInside(root, path, Buffer.from(after, 'latin1'));
  return after !== before;
}
