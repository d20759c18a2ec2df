/** An instance's true change and hidden tests, and the tree in which any change is graded. */
import { messageOf } from '../../../errors.js';
import type { Git } from '../../../git/git.js';
import { changedPaths } from '../../../git/history.js';
import { isCheckConfig } from '../../../loop/findings/check-config.js';
import type { CommandHost } from '../../../wiring/host.js';
import { isTestFile } from '../file-roles.js';
import type { Candidate } from '../instance.js';
import { copyTree } from '../repository/new-repository.js';
import { applyPatch, listFiles, writeBlob, writeTree, type TreeFile } from '../repository/tree-edits.js';
import { withCanary } from './canaries.js';
import { checkScriptsOf } from './check-scripts.js';
import { isManifest, withCheckSettingsOf } from './manifests.js';

const isRegular = ({ mode }: TreeFile) => mode.startsWith('100');

export interface AnswerKey {
  parentTree: string;
  trueTree: string;
  /** The tree with exactly the true change's tests, and the parent's check configuration. */
  graded(tree: string): Promise<string>;
  /** A graded tree with a canary in each hidden test that can have one. */
  withCanaries(tree: string): Promise<string>;
}

/** It puts the answer into the host's repository, so no agent may work there. */
export async function openAnswerKey(candidate: Candidate, source: Git, host: CommandHost): Promise<AnswerKey> {
  const { repository, files } = host;
  const { git, prefix } = repository;
  const parentTree = (await git.run(['rev-parse', `${files.commit}^{tree}`])).trim();
  const { trueTree, declaredTests } = await trueChangeOf(candidate, parentTree, source, host);
  const [parent, truth] = [await listFiles(git, parentTree), await listFiles(git, trueTree)];
  const changed = await changedPaths(git, parentTree, trueTree);

  const isTest = (path: string) => declaredTests.includes(path) || isTestFile(path, prefix);
  const scripts = await checkScriptsOf(host, changed, isTest);
  const isConfig = (path: string) => isManifest(path) || isCheckConfig(path) || scripts.has(path);
  const bytesOf = async ({ id }: TreeFile) => (await git.read(['cat-file', 'blob', id])).bytes;

  async function restoredManifest(path: string, file: TreeFile): Promise<TreeFile | undefined> {
    const original = parent.get(path);
    if (file.id === original?.id || !isRegular(file)) return original;
    const baseText = original ? (await bytesOf(original)).toString() : '';
    const text = withCheckSettingsOf(baseText, (await bytesOf(file)).toString(), path);
    return text === undefined ? original : { mode: file.mode, id: await writeBlob(git, text) };
  }

  return {
    parentTree,
    trueTree,

    async graded(tree) {
      const result = [...(await listFiles(git, tree))].filter(([path]) => !isTest(path));
      const configuration = new Map([...parent].filter(([path]) => isConfig(path) && !isTest(path)));
      for (const [path, file] of result.filter(([each]) => isManifest(each))) {
        const restored = await restoredManifest(path, file);
        if (restored) configuration.set(path, restored);
      }
      const work = result.filter(([path]) => !isConfig(path));
      return writeTree(repository, [...work, ...configuration, ...[...truth].filter(([path]) => isTest(path))]);
    },

    async withCanaries(tree) {
      const all = await listFiles(git, tree);
      for (const [index, path] of changed.filter(isTest).entries()) {
        const file = all.get(path);
        if (!file || !isRegular(file)) continue;
        const id = await writeBlob(git, withCanary(path, await bytesOf(file), index));
        all.set(path, { mode: file.mode, id });
      }
      return writeTree(repository, all);
    },
  };
}

/** `declaredTests` are the files of a `test_patch`, which are tests whatever their names. */
async function trueChangeOf({ change }: Candidate, parentTree: string, source: Git, { repository }: CommandHost) {
  if (change.kind === 'commit') {
    return { trueTree: await copyTree(source, change.commit, repository.commonDir), declaredTests: [] as string[] };
  }
  const apply = (tree: string, patch: string, field: string) =>
    applyPatch(repository, tree, patch).catch((error: unknown) => {
      throw new Error(`Its ${field} does not apply to its base_commit. ${messageOf(error)}`);
    });
  const fixed = await apply(parentTree, change.patch, 'patch');
  const trueTree = await apply(fixed, change.testPatch, 'test_patch');
  return { trueTree, declaredTests: await changedPaths(repository.git, fixed, trueTree) };
}
