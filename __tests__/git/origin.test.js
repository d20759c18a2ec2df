import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from '@jest/globals';
import { bundle } from '../../src/git/sync/bundle.js';
import { removeCredentials } from '../../src/git/remote/credentials.js';
import { BRANCH, hosted, jobOn, lines } from './workspace-harness.js';

const forced = (github) => github.pushes.filter((push) => push.forced);

async function afterOnePush(options, jobOptions) {
  const github = await hosted({ files: { 'a.txt': lines() }, ...options });
  const job = await jobOn(github, jobOptions);
  await job.works('echo first > first.txt');
  await job.push();
  return { github, job };
}

function lengthen(github, count) {
  const commit = (index) =>
    `commit refs/heads/main\ncommitter A <a@example.com> now\ndata 0\n${index === 0 ? 'from refs/heads/main^0\n' : ''}\n`;
  const script = Array.from({ length: count }, (_, index) => commit(index)).join('');
  github.world.repository.git(['fast-import', '--quiet', '--date-format=now'], script);
}

describe('a depth-1 clone', () => {
  test('starts a new branch on the latest base without fetching history', async () => {
    const github = await hosted();
    lengthen(github, 50);
    const at = github.head();
    github.commit({ files: { 'new.txt': '' } });

    const job = await jobOn(github, { at });

    expect(job.synced).toMatchObject({ head: { commit: github.head() }, found: null, remoteHead: null });
    expect(job.sh('git rev-list --count HEAD')).toBe('2\n');
  });

  test("merges a base that has moved far, deepens only as needed, and shows only Ralph's change", async () => {
    const github = await hosted();
    lengthen(github, 500);
    github.commit({ branch: BRANCH, files: { 'mine.txt': '' }, message: 'Mine\n\nRalph-Iteration: 4' });
    lengthen(github, 40);
    github.commit({ files: { 'theirs.txt': '' } });

    const job = await jobOn(github);

    expect(job.synced).toMatchObject({ head: { mergeBase: github.head() }, iteration: 4, conflict: undefined });
    expect((await job.diff()).files).toMatchObject([{ path: 'mine.txt' }]);
    expect(Number(job.sh('git rev-list --count --all'))).toBeLessThan(250);
    expect(await job.push()).toMatchObject({ kind: 'pushed' });
  });

  test('a second process can push what the first committed, and then read the diff', async () => {
    const job = await jobOn(await hosted());
    await job.works('touch made.txt');
    const post = await job.successor();

    expect(await post.push()).toMatchObject({ kind: 'pushed' });
    expect((await post.diff()).files.map(({ path }) => path)).toEqual(['made.txt']);
  });

  test('says what to do about a branch with no history in common, or a missing base', async () => {
    const github = await hosted();
    github.commit({ branch: BRANCH, from: 'nothing', files: { 'mine.txt': '' } });
    const job = await jobOn(github, { sync: false });
    await expect(job.sync()).rejects.toThrow(/shares no history.*Delete or rename the branch/);

    github.deleteBranch('main');
    await expect(job.sync()).rejects.toThrow('has no branch main. Correct base_branch.');
  });
});

describe('a person', () => {
  test("pushes during the run, and both sides' commits survive", async () => {
    const { github, job } = await afterOnePush();
    const theirs = github.commit({ branch: BRANCH, files: { 'theirs.txt': '' } });
    await job.works('touch second.txt');

    expect(await job.push()).toEqual({ kind: 'behind' });
    expect(await job.sync()).toMatchObject({ found: theirs, conflict: undefined });
    await job.push();

    expect(github.filesAt(BRANCH)).toEqual(['a.txt', 'first.txt', 'second.txt', 'theirs.txt']);
    expect(forced(github)).toEqual([]);
  });

  test('force-pushes a conflicting change, which goes to the worker', async () => {
    const { github, job } = await afterOnePush();
    github.deleteBranch(BRANCH);
    const theirs = github.commit({ branch: BRANCH, files: { 'first.txt': 'rewritten\n' } });
    const mine = (await job.works('touch second.txt')).head.commit;

    expect(await job.push()).toEqual({ kind: 'behind' });
    expect((await job.sync()).conflict).toEqual({ files: ['first.txt'], merging: theirs });
    await job.works('echo both > first.txt');
    await job.push();

    expect(github.log(BRANCH)[0].parents).toEqual([mine, theirs]);
    expect(forced(github)).toEqual([]);
  });

  test('force-pushes between runs, and the next run takes the branch as it is', async () => {
    const { github, job } = await afterOnePush();
    github.deleteBranch(BRANCH);
    const theirs = github.commit({ branch: BRANCH, files: { 'theirs.txt': '' } });

    const next = await job.successor({ recordFile: undefined, sync: true });

    expect(next.synced.head.commit).toBe(theirs);
  });
});

describe('a push', () => {
  test('whose response is lost is known to have arrived', async () => {
    const { github, job } = await afterOnePush();
    const { head } = await job.works('touch second.txt');
    const lost = github.faults.loseResponse('push');

    expect(await job.push()).toEqual({ kind: 'pushed', remoteHead: head.commit });
    expect(lost.hits).toBe(1);
    expect(github.head(BRANCH)).toBe(head.commit);
  });

  test('that a rule refuses says so', async () => {
    const job = await jobOn(await hosted({ protectedBranches: [BRANCH] }));
    await job.works('touch b.txt');

    await expect(job.push()).rejects.toThrow(/GitHub refused the push[^]*protected branch/);
  });

  test('with an expired token names the cause, and the next run recovers the commit from a bundle', async () => {
    const github = await hosted();
    const token = github.token({ kind: 'app' });
    const job = await jobOn(github, { token });
    await job.works('touch first.txt');
    await job.push();
    const { head } = await job.works('touch second.txt');
    token.expire();

    await expect(job.push()).rejects.toThrow('an App token expires after an hour');
    const file = join(job.scratch.folder(), 'unpushed.bundle');
    await bundle(job.repository.git, job.position, file);
    github.commit({ branch: BRANCH, files: { 'person.txt': '' } });
    lengthen(github, 20);
    const next = await jobOn(github, { bundle: file });
    await next.push();

    expect(github.log(BRANCH).map((commit) => commit.sha)).toContain(head.commit);
    expect(github.filesAt(BRANCH)).toEqual(['README.md', 'first.txt', 'person.txt', 'second.txt']);
  });
});

test('a bundle of a branch that was never pushed is recovered after the base has moved', async () => {
  const github = await hosted();
  lengthen(github, 5);
  const job = await jobOn(github);
  await job.works('touch first.txt');
  const file = join(job.scratch.folder(), 'unpushed.bundle');
  await bundle(job.repository.git, job.position, file);
  lengthen(github, 20);

  const next = await jobOn(github, { bundle: file });

  expect((await next.diff()).files).toMatchObject([{ path: 'first.txt' }]);
});

test('a damaged bundle is a warning', async () => {
  const github = await hosted();
  const file = join(github.scratch.folder(), 'unpushed.bundle');
  writeFileSync(file, 'not a bundle');

  const job = await jobOn(github, { bundle: file });

  expect(job.warnings).toEqual([expect.stringContaining('could not push')]);
  expect(job.synced.head.commit).toBe(github.head());
});

test('a second process commits and pushes unfinished edits with no sync', async () => {
  const { github, job } = await afterOnePush({}, { before: 'touch key.json' });
  job.sh('touch unfinished.txt; git add -A; touch .git/index.lock');

  const post = await job.successor();
  await post.commit();
  await post.push();

  expect(github.filesAt(BRANCH)).toEqual(['a.txt', 'first.txt', 'unfinished.txt']);
});

test("on a reused workspace, a killed job's files are removed and this job's earlier step's are kept", async () => {
  const { github, job: killed } = await afterOnePush();
  killed.sh('echo half | tee draft.txt stray.txt a.txt; git stash -q; mkdir .git/rebase-merge');

  const job = await jobOn(github, { root: killed.root, before: 'touch key.json .git/index.lock' });
  const { notices } = await job.works('echo whole > draft.txt');

  expect(notices).toEqual([]);
  expect(job.files()).toEqual({ 'a.txt': lines(), 'draft.txt': 'whole\n', 'first.txt': 'first\n' });
  expect(job.sh('git status -s')).toBe('?? key.json\n');
});

describe('credentials', () => {
  test.each(['v4', 'v6'])('that checkout %s persisted do not clash, and can be taken out', async (persist) => {
    const github = await hosted();
    const job = await jobOn(github, { persist });
    job.sh(`git init -q --bare .git/modules/libs/a
      git -C .git/modules/libs/a config http.${github.serverUrl}/.extraheader 'AUTHORIZATION: basic dummy'
      git remote add mirror https://user:dummy@example.com/a; git config url.https://dummy@example.com/.insteadOf a:`);
    const visible = () => job.sh('git config --list; git -C .git/modules/libs/a config --list');
    const before = visible();
    expect(before.match(/authorization|dummy@/gi)).toHaveLength(4);

    const putBack = await removeCredentials(job.repository);
    expect(visible()).not.toMatch(/authorization|dummy/i);
    putBack();

    expect(visible()).toBe(before);
  });

  test('go to the repository, wherever the remote has been pointed', async () => {
    const { github, job } = await afterOnePush();

    await job.works('git init -q --bare "$HOME/other"; git remote set-url origin "$HOME/other"; touch second.txt');
    await job.push();

    expect(github.filesAt(BRANCH)).toContain('second.txt');
    expect(job.sh('git ls-remote origin')).toBe('');
  });
});

test("git settings in the job's environment are honoured", async () => {
  const env = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.autocrlf', GIT_CONFIG_VALUE_0: 'input' };
  const job = await jobOn(await hosted(), { env });

  await job.works("printf 'a\\r\\n' > a.txt");

  expect(job.file('a.txt')).toBe('a\n');
});

describe('workflow files that the token may not push', () => {
  const CI = '.github/workflows/ci.yml';
  const files = { 'a.txt': lines(), [CI]: lines() };

  test("are withheld from the worker's commits too, as a patch that applies", async () => {
    const { github, job } = await afterOnePush({ files });
    const { head } = await job.works(`echo more >> ${CI}; git commit -qam CI
      printf 'on: push\\r\\n' > '.github/workflows/ü b.yml'; touch second.txt`);

    const { kind, withheld } = await job.push();
    await job.push();

    expect(kind).toBe('withheld');
    expect(github.filesAt(BRANCH)).toEqual([CI, 'a.txt', 'first.txt', 'second.txt']);
    expect(await job.check(`! grep more ${CI}`)).toBe(true);
    const patch = withheld.map((each) => each.patch).join('');
    expect(job.sh('git apply --index; git write-tree', patch).trim()).toBe(head.tree);
  });

  test('leave nothing to push when they are the whole change', async () => {
    const github = await hosted({ files });
    const job = await jobOn(github);
    await job.works(`rm ${CI}`);

    expect(await job.push()).toMatchObject({ head: { commit: github.head() }, withheld: [{ path: CI }] });
  });

  test("do not take a person's change to the same file with them", async () => {
    const { github, job } = await afterOnePush({ files });
    github.commit({ branch: BRANCH, files: { [CI]: lines({ 1: 'person' }) } });
    github.commit({ files: { 'base.txt': '' } });
    await job.sync();
    await job.works(`echo more >> ${CI}`);

    await job.push();
    await job.push();

    expect(github.fileAt(BRANCH, CI)).toBe(lines({ 1: 'person' }));
    expect(github.filesAt(BRANCH)).toContain('base.txt');
  });

  test('in the base leave the branch unmerged, with the work since kept', async () => {
    const { github, job } = await afterOnePush({ files, refuseMergedWorkflows: true });
    const { mergeBase } = job.position.head;
    github.commit({ files: { [CI]: 'new\n', 'a.txt': lines({ 1: 'base' }), 'first.txt': 'clash\n' } });
    await job.sync();
    await job.works("echo both > first.txt; sed -i 's/^20$/work/' a.txt");

    expect(await job.push()).toMatchObject({ kind: 'unmerged', head: { mergeBase } });
    await job.sync({ mergeBase: false });
    await job.push();

    expect(job.files()).toEqual({ ...files, 'a.txt': lines({ 20: 'work' }), 'first.txt': 'first\n' });
    expect(github.head(BRANCH)).toBe(job.position.head.commit);
    expect(job.warnings).toEqual([expect.stringContaining('first.txt')]);
  });
});

test('large files go to the repository whatever .lfsconfig the worker writes, and a later run gets them', async () => {
  const github = await hosted({ files: { '.gitattributes': '*.bin filter=lfs -text\n' } });
  const job = await jobOn(github, { env: github.lfsEnv });

  await job.works(`echo large > a.bin; git config -f .lfsconfig lfs.url ${github.serverUrl}/other/place/info/lfs`);
  await job.push();

  expect(github.fileAt(BRANCH, 'a.bin')).toMatch(/^version https:\/\/git-lfs/);
  expect([...github.lfsObjects.values()].map(String)).toEqual(['large\n']);
  expect(job.sh('find . -name null -o -name pre-push')).toBe('');

  await job.works('rm .lfsconfig');
  await job.push();
  const withLfs = 'mkdir -p .git/lfs/objects/00';
  const later = await jobOn(github, { env: github.lfsEnv, before: withLfs });
  expect(await later.check('grep -x large a.bin')).toBe(true);
  expect(await later.works('true')).toMatchObject({ fileCount: 0 });
});

test("large files go where the base's .lfsconfig says", async () => {
  const github = await hosted({ files: { '.gitattributes': '*.bin filter=lfs -text\n' } });
  // The stand-in also serves LFS at this path, which lacks the usual `.git`.
  const path = `/${github.world.fullName}/info/lfs`;
  github.commit({ files: { '.lfsconfig': `[lfs]\nurl = ${github.serverUrl}${path}\n` } });
  const job = await jobOn(github, { env: github.lfsEnv });

  await job.works('echo large > a.bin');
  await job.push();

  expect(github.requests.map((request) => request.path)).toContain(`${path}/objects/batch`);
});
