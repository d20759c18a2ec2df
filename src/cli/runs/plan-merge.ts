/** Two copies of a plan drift apart: Ralph ticks the one on its branch while the user edits the one in the checkout. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { markOf } from '../../agenda/formats/format.js';
import { formatOf } from '../../agenda/formats/index.js';
import type { Git } from '../../git/git.js';
import { mergeFile } from '../../git/merge-file.js';
import { exactTextAt, fileAt } from '../../git/objects/committed-files.js';
import type { RunLocation } from './run-location.js';

/** The plan of the commit `tip`, with the edits that the user has made since Ralph last took their copy. */
export async function withUsersEdits(location: RunLocation, path: string, tip: string, users: string): Promise<string> {
  const { git } = location.repository;
  const ancestor = await lastShared(location, path, tip);
  // The user's edit may be what turns the committed plan into UTF-8, so an unchanged one is not decoded strictly.
  if (ancestor === undefined || ancestor === (await fileAt(git, tip, path))) return users;
  const ralphs = await exactTextAt(git, tip, path);
  if (ralphs === undefined) return users;
  if (ancestor === users) return ralphs;
  const merged = await mergeFile(git, [users, ancestor, ralphs]);
  if (merged.ok) return merged.stdout;

  // A tick beside an edited line is a conflict to git, so the ticks are taken off for the merge and then put back.
  const format = formatOf(path, ralphs);
  const keysOfOpen = (text: string) =>
    new Set(format.read(text, path).items.flatMap(({ key, status }) => (status === 'open' ? key : [])));
  const wasOpen = keysOfOpen(ancestor);
  const closed = format.read(ralphs, path).items.filter(({ key, status }) => status !== 'open' && wasOpen.has(key));
  const unticked = closed.reduce((text, { key }) => format.mark(text, key, { status: 'open' }), ralphs);
  const { stdout: mergedText } = await mergeFile(git, [users, ancestor, unticked], '--ours');
  const isOpen = keysOfOpen(mergedText);
  return closed
    .filter(({ key }) => isOpen.has(key))
    .reduce((text, item) => format.mark(text, item.key, markOf(item, Date.now())), mergedText);
}

/** The user's copy as of the latest seed that they have not merged, or else the plan where the branches forked. */
async function lastShared({ repository: { git }, paths }: RunLocation, path: string, tip: string) {
  const unmerged = (await git.run(['rev-list', tip, '--not', 'HEAD', '--', path])).split('\n').filter(Boolean);
  const seed = unmerged.map((commit) => join(paths.seeds, commit)).find(existsSync);
  if (seed) return readFileSync(seed, 'utf8');
  const fork = await git.attempt(['merge-base', tip, 'HEAD']);
  return fork.ok ? fileAt(git, fork.stdout.trim(), path) : undefined;
}

/** A file's text as git would commit it, which may have other line endings. */
export async function asCommitted(git: Git, path: string, text: string): Promise<string> {
  const blob = await git.run(['hash-object', '-w', '--stdin', `--path=${path}`], { input: text });
  return git.run(['cat-file', 'blob', blob.trim()]);
}
