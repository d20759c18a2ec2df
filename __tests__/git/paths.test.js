import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { decodeNames, encodeNames } from '../../src/process/files/names.js';
import { filesAt } from '../../src/git/objects/committed-files.js';
import { quote } from '../support/script.js';
import { locally, SECRET } from './workspace-harness.js';

const BASE = { 'a.txt': 'a\n' };
const ODD_NAMES = [
  ' two  spaces ',
  '-rf',
  '*.txt',
  ':(top)x',
  '[a].txt',
  '__proto__',
  'line\nbreak',
  'ü"\\',
  '🎉/日本',
];

test('any name is committed, shown in the diff and undone', async () => {
  const job = await locally(BASE);
  const from = job.position.head.commit;

  const { head } = await job.works(`mkdir 🎉; touch -- ${ODD_NAMES.map(quote).join(' ')}`);

  const { files } = await job.diff();
  expect(files.map((file) => file.path).sort()).toEqual(ODD_NAMES.toSorted());
  await job.workspace.undo([{ from, to: head.commit }]);
  await job.commit();
  expect(job.paths()).toEqual(['a.txt']);
});

test("an earlier step's file of any name stays out, in a second process too", async () => {
  const job = await locally(BASE, { before: `mkdir 🎉; touch -- ${ODD_NAMES.map(quote).join(' ')}` });
  job.sh('touch b.txt; git add -A');

  const post = await job.successor();
  await post.commit();

  expect(post.paths()).toEqual(['a.txt', 'b.txt']);
});

test('names that are not UTF-8 are committed, searched for secrets, set aside and cleared', async () => {
  const job = await locally({ '.gitignore': '*.local\n' }, { before: `touch "$(printf 'key\\351')"` });

  await job.works(`mkdir "$(printf 'caf\\351')"; cd caf*; echo ${SECRET} > "$(printf '\\377')"; touch a.local`);

  expect(job.sh('git ls-tree -r --name-only HEAD')).toBe('.gitignore\n"caf\\351/\\377"\n');
  expect(job.history()).not.toContain(SECRET);
  expect((await job.diff()).patch.isWellFormed()).toBe(true);
  expect(await job.check(`touch "$(printf 'out\\351')"; test ! -e caf*/a.local`)).toBe(true);
  expect(await job.works('test -e caf*/a.local')).toMatchObject({ fileCount: 0 });
});

test('a new file in a committed node_modules is committed, below a name that is not UTF-8 too', async () => {
  const job = await locally(BASE);
  job.sh(
    `folder="$(printf 'caf\\351')/node_modules"; mkdir -p "$folder"; touch "$folder/a"; git add -A; git commit -qm a`,
  );
  job.position.head = { ...job.position.head, commit: job.sh('git rev-parse HEAD').trim() };

  await job.works('cd caf*/node_modules; touch b');

  expect(job.sh('git ls-tree -r --name-only HEAD')).toContain('"caf\\351/node_modules/b"');
});

test('a plan must be UTF-8, and other files of a commit need not be', async () => {
  const job = await locally(BASE);
  const { head } = await job.works("printf 'a\\ncaf\\351\\n' > notes.md");

  const files = filesAt(job.repository.git, head.commit);

  expect(await files.read('notes.md')).toBe('a\ncaf\uFFFD\n');
  await expect(files.readExact('notes.md')).rejects.toThrow('notes.md:2: this line is not UTF-8');
  await expect(job.workspace.readExact(head.commit, 'notes.md')).rejects.toThrow('Save the file as UTF-8.');
});

test("a worker's edit to the plan is undone, and it is told, if the edit is not UTF-8", async () => {
  const job = await locally({ 'plan.md': 'plan\n' });
  job.sh("printf 'caf\\351\\n' >> plan.md");

  const { notices } = await job.commit('Tick', { path: 'plan.md', revise: (edited) => `ticked ${edited}` });

  expect(job.files()).toEqual({ 'plan.md': 'ticked plan\n' });
  expect(notices).toEqual([expect.stringMatching(/plan\.md.* were undone, since they were not UTF-8/)]);
});

test("a commit's files can be listed and read below a folder whose name is not UTF-8", async () => {
  const job = await locally(BASE);
  const { head } = await job.works(`d=$(printf 'z\\351'); mkdir "$d"; echo '{}' > "$d/package.json"`);

  const files = filesAt(job.repository.git, head.commit);
  const folder = (await files.names('')).find((name) => name.startsWith('z'));

  expect(await files.names(folder)).toEqual(['package.json']);
  expect(await files.read(`${folder}/package.json`)).toBe('{}\n');
});

test('any bytes come back from a name unchanged', () => {
  const chunk = fc.oneof(
    fc.uint8Array(),
    fc.string({ unit: 'binary' }).map((text) => Buffer.from(`${text}/`)),
  );
  const comesBack = (chunks) => encodeNames(decodeNames(Buffer.concat(chunks))).equals(Buffer.concat(chunks));

  expect(fc.check(fc.property(fc.array(chunk), comesBack), { seed: 1 })).toMatchObject({ failed: false });
});

test('line endings are kept, or converted as the attributes say', async () => {
  const job = await locally(
    { '.gitattributes': '*.bat text eol=crlf\n', 'dos.txt': 'a\r\n' },
    { before: 'git config core.safecrlf true' },
  );

  await job.works("printf 'b\\r\\n' >> dos.txt; printf 'a\\r\\nb\\n' > run.bat");

  expect(job.files()).toMatchObject({ 'dos.txt': 'a\r\nb\r\n', 'run.bat': 'a\nb\n' });
});

test('a file may become a folder, a folder a file, and a script executable', async () => {
  const job = await locally({ file: '', 'folder/a': '', run: '' });

  await job.works('rm -r file folder; mkdir file; touch file/a folder; chmod +x run');

  expect(job.sh('git ls-tree -r --format="%(objectmode) %(path)" HEAD')).toBe(
    '100644 file/a\n100644 folder\n100755 run\n',
  );
});

test('a link out of the checkout is committed as a link, and nothing is read or written through it', async () => {
  const job = await locally({ 'docs/plan.md': 'plan\n', 'plan.md': 'plan\n' });
  const outside = job.scratch.folder('outside');
  job.sh(`echo ${SECRET} > ${outside}/plan.md`);

  job.sh(`rm -r docs plan.md; ln -s ${outside} docs; ln -s ${outside}/plan.md plan.md; ln -s ${outside}/plan.md link`);
  await job.commit('Tick', { path: 'plan.md', revise: (edited) => `ticked ${edited}` });

  expect(job.files()).toEqual({ docs: outside, link: `${outside}/plan.md`, 'plan.md': 'ticked plan\n' });
  expect(job.sh(`cat ${outside}/plan.md`)).toBe(`${SECRET}\n`);
});

test("a check's output is not removed through a link that a later check made", async () => {
  const job = await locally(BASE);
  const outside = job.scratch.folder('outside');
  await job.check(`mkdir out; touch out/file ${outside}/file`);
  await job.check(`rm -r out; ln -s ${outside} out`);

  await job.check('true', { fresh: true });

  expect(job.sh(`ls . ${outside}`)).toBe(`.:\na.txt\n\n${outside}:\nfile\n`);
});

test("the worker's attributes cannot hide a change from the reviewer, and the base's can", async () => {
  const job = await locally({ '.gitattributes': '*.lock -diff\n', 'lib/a.js': '', 'a.lock': '' });

  await job.works(
    "echo '* -diff' | tee .gitattributes lib/.gitattributes; echo hidden > lib/a.js; echo noise > a.lock",
  );

  const { patch } = await job.diff();
  expect(patch).toContain('+hidden');
  expect(patch).not.toContain('+noise');
});

test('a rename is listed as a deletion and an addition', async () => {
  const job = await locally({ ...BASE, 'c.txt': 'c\n' });

  await job.works('mv a.txt b.txt; echo more >> c.txt');

  const { files, patch } = await job.diff();
  expect(files.map(({ path, status }) => `${status} ${path}`)).toEqual([
    'deleted a.txt',
    'added b.txt',
    'modified c.txt',
  ]);
  expect(patch).toMatch(/^diff --git a\/a\.txt b\/b\.txt\nsimilarity/);
});

test('with a working directory below the root, paths are from there and edits anywhere are kept', async () => {
  const job = await locally({ 'my app/plan.md': 'plan\n' }, { directory: 'my app' });

  const { head } = await job.works('touch top.txt; cd my*; mkdir .ralph; touch .ralph/state.json');

  expect(job.paths()).toEqual(['my app/plan.md', 'top.txt']);
  expect(await job.workspace.read(head.commit, 'plan.md')).toBe('plan\n');
});

test("a commit's files are read through links inside it, and never through links out", async () => {
  const job = await locally({ 'docs/AGENTS.md': 'rules\n' });
  const { head } = await job.works('ln -s docs/AGENTS.md CLAUDE.md; ln -s ../../outside out; ln -s loop loop');

  const files = filesAt(job.repository.git, head.commit);

  const texts = await Promise.all(['CLAUDE.md', 'out', 'loop', 'no/such'].map((path) => files.read(path)));
  expect(texts).toEqual(['rules\n', undefined, undefined, undefined]);
  expect(await files.names('docs')).toEqual(['AGENTS.md']);
});

test("git judges a branch's name", async () => {
  const job = await locally(BASE, { position: { branch: 'ralph/🎉-ü' } });
  expect(await job.works('touch b')).toMatchObject({ fileCount: 1, notices: [] });

  job.position.branch = 'ralph/a..b';
  await expect(job.sync()).rejects.toThrow('git does not accept ralph/a..b');
});
