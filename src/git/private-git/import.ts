/**
 * Carries what a worker did in its private git directory over to the repository, as if it had been done there. Only
 * objects, object ids and index entries cross, and git hashes each object anew. No config, hook or link is obeyed.
 */
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { copy, originalAt } from '../../process/files/copy.js';
import { REBASE_FOLDERS, type Checkout } from '../checkout.js';
import { listInside, locate, readInside, statsOf } from '../files/access.js';
import { entriesOf } from '../git.js';
import { isAncestor, resolveCommit } from '../history.js';
import { snapshot } from '../recovery/replay.js';
import { isUnborn, readStatus } from '../status.js';
import { privateGitDir } from './create.js';

const OBJECT_FILE = /^objects\/([0-9a-f]{2}\/[0-9a-f]{38,62}|pack\/pack-[0-9a-f]+\.(pack|idx))$/;
const ID = /^[0-9a-f]{40,64}\b/;
/** A line of a reflog: the commit that the ref moved to, and the command that moved it. */
const LOG_ENTRY = /^[0-9a-f]{40,64} ([0-9a-f]{40,64}) [^\t\n]*\t(\w*)/gm;
/** The files by which Ralph tells that an operation was left half done. Each holds one id. */
const OPERATIONS = [
  ...REBASE_FOLDERS.flatMap((folder) => [`${folder}/orig-head`, `${folder}/autostash`]),
  'MERGE_HEAD',
  'CHERRY_PICK_HEAD',
  'REVERT_HEAD',
];

export async function importPrivateGit(checkout: Checkout, folder: string): Promise<void> {
  const privateDir = privateGitDir(folder);
  const tips = readInside(folder, 'tips');
  if (tips === undefined) return;

  await importObjects(checkout, privateDir, join(folder, 'quarantine'));
  await importIndex(checkout, privateDir, join(folder, 'index'));
  const refs = refsIn(privateDir);
  const [started = ''] = tips.split('\n');
  await importHead(checkout, privateDir, refs, started);
  await importOperations(checkout, privateDir);

  const stashed = reflogIn(privateDir, 'refs/stash')
    .map(({ id }) => id)
    .reverse();
  const left = [...refs]
    .filter(([name, id]) => name.startsWith('refs/heads/') && !tips.includes(id))
    .map(([, id]) => id);
  const privateStashes = [
    ...(await commitsAmong(checkout, stashed)),
    ...(await stashesOfSideBranches(checkout, left, started)),
  ];
  if (privateStashes.length > 0) checkout.record.set({ privateStashes });
}

/** After this, `importPrivateGit` ignores the folder until `createPrivateGit` has prepared it again. */
export function markImported(folder: string): void {
  rmSync(join(folder, 'tips'), { force: true });
}

function filesBelow(privateDir: string, folder: string): string[] {
  return listInside(privateDir, folder).flatMap((path) => {
    if (path.endsWith('/')) return filesBelow(privateDir, path);
    return statsOf(locate(privateDir, path))?.isFile() ? path : [];
  });
}

async function importObjects({ git, commonDir }: Checkout, privateDir: string, quarantine: string): Promise<void> {
  for (const path of filesBelow(privateDir, 'objects').filter((each) => OBJECT_FILE.test(each))) {
    mkdirSync(dirname(join(quarantine, path)), { recursive: true });
    renameSync(join(privateDir, path), join(quarantine, path));
  }
  if (!existsSync(quarantine)) return;

  const inQuarantine = git.with({ env: { GIT_OBJECT_DIRECTORY: join(quarantine, 'objects') } });
  const listing = await inQuarantine.attempt(['cat-file', '--batch-all-objects', '--batch-check=%(objectname)']);
  // Objects that are damaged, as by a kill, are given up. The edits are in the files as well.
  const packed = await inQuarantine.attempt(['pack-objects', '--quiet', join(quarantine, 'pack')], {
    input: listing.stdout,
  });
  const name = `pack-${packed.stdout.trim()}`;
  rmSync(join(quarantine, `${name}.idx`), { force: true });
  if (packed.ok && (await git.attempt(['index-pack', join(quarantine, `${name}.pack`)])).ok) {
    mkdirSync(join(commonDir, 'objects/pack'), { recursive: true });
    for (const ending of ['.pack', '.idx']) {
      await copy(originalAt(join(quarantine, name + ending)), join(commonDir, 'objects/pack', name + ending));
    }
  }
  rmSync(quarantine, { recursive: true });
}

/** The entries are given to git one by one, so that it checks their paths and reads their files again. */
async function importIndex({ git }: Checkout, privateDir: string, initialIndex: string): Promise<void> {
  if (!statsOf(locate(privateDir, 'index'))?.isFile()) return;
  const entriesIn = (file: string) => git.attempt(['ls-files', '--stage', '-z'], { env: { GIT_INDEX_FILE: file } });
  const [before, after] = [await entriesIn(initialIndex), await entriesIn(join(privateDir, 'index'))];
  if (!before.ok || !after.ok || before.stdout === after.stdout) return;

  const [old, now] = [new Set(entriesOf(before.stdout)), new Set(entriesOf(after.stdout))];
  const removals = [...old].filter((entry) => !now.has(entry)).map((entry) => entry.replace(/^\d+ (\w+) \d/, '0 $1 0'));
  const additions = [...now].filter((entry) => !old.has(entry));
  const ids = additions.map((entry) => `${entry.split(' ')[1] ?? ''}\n`).join('');
  const kinds = (await git.run(['cat-file', '--batch-check=%(objecttype)'], { input: ids })).split('\n');
  const usable = additions.filter((entry, index) => kinds[index] === 'blob' || entry.startsWith('160000'));
  const input = [...removals, ...usable].map((entry) => `${entry}\0`).join('');
  await git.attempt(['update-index', '-z', '--index-info'], { input });
}

function refsIn(privateDir: string): Map<string, string> {
  const packed = [...(readInside(privateDir, 'packed-refs') ?? '').matchAll(/^([0-9a-f]{40,64}) (\S+)$/gm)];
  const refs = new Map(packed.map(([, id = '', name = '']) => [name, id]));
  for (const name of filesBelow(privateDir, 'refs')) {
    const id = idIn(privateDir, name);
    if (id) refs.set(name, id);
  }
  return refs;
}

function idIn(privateDir: string, name: string): string | undefined {
  return ID.exec(readInside(privateDir, name) ?? '')?.[0];
}

async function importHead(checkout: Checkout, privateDir: string, refs: Map<string, string>, started: string) {
  const { git } = checkout;
  const ref = /^ref: (\S+)/.exec(readInside(privateDir, 'HEAD') ?? '')?.[1];
  const id = ref === undefined ? idIn(privateDir, 'HEAD') : refs.get(ref);
  if (id === started) return;

  // On a branch with no commit yet, files that are missing were never there, and were not deleted.
  if (ref !== undefined && id === undefined) await git.run(['symbolic-ref', 'HEAD', 'refs/heads/ralph-unborn']);
  const [commit] = await commitsAmong(checkout, id ? [id] : []);
  if (!commit) return;

  // The moves are repeated, since the reflog is what tells an amended commit from a reset.
  for (const move of reflogIn(privateDir, 'HEAD')) {
    await git.attempt(['update-ref', '--no-deref', '-m', move.command || 'unknown', 'HEAD', move.id]);
  }
  await git.run(['update-ref', '--no-deref', 'HEAD', commit]);
}

/** Oldest first. It is read as a file, since git run in that directory would obey the worker's config. */
function reflogIn(privateDir: string, ref: string): { id: string; command: string }[] {
  const log = readInside(privateDir, `logs/${ref}`) ?? '';
  return Array.from(log.matchAll(LOG_ENTRY), ([, id = '', command = '']) => ({ id, command }));
}

async function importOperations(checkout: Checkout, privateDir: string): Promise<void> {
  for (const name of OPERATIONS) {
    const file = join(checkout.gitDir, name);
    const id = idIn(privateDir, name);
    const [commit] = await commitsAmong(checkout, id ? [id] : []);
    if (commit) mkdirSync(dirname(file), { recursive: true });
    if (commit) writeFileSync(file, `${commit}\n`);
    else rmSync(file, { force: true });
  }
}

async function commitsAmong({ git }: Checkout, ids: string[]): Promise<string[]> {
  const commits = [];
  for (const id of ids) if ((await resolveCommit(git, id)) === id) commits.push(id);
  return commits;
}

/**
 * A worker that commits on another branch and then goes back would seem to have done nothing. Such a branch is turned
 * into a stash, unless the tree has other changes: then it counts as an attempt that the worker gave up.
 */
async function stashesOfSideBranches(checkout: Checkout, tips: string[], started: string): Promise<string[]> {
  const { git, untracked } = checkout;
  if (tips.length === 0) return [];
  const status = await readStatus(git);
  const hasEdits = status.changes.length > 0 || status.untracked.some((path) => !untracked.isForeign(path));
  if (hasEdits || isUnborn(status)) return [];

  const stashes = [];
  for (const tip of await commitsAmong(checkout, tips)) {
    const isLeft = (await isAncestor(git, status.commit, started)) && (await isAncestor(git, started, tip));
    if (isLeft) stashes.push(await snapshot(git, tip, started));
  }
  return stashes;
}
