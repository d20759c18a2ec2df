/** A repository with one commit, which holds a parent's files. It shares nothing with the user's. */
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { detectChecks, MAX_CHECKS } from '../../../checks/detection/detect.js';
import type { Config } from '../../../config/config.js';
import { asAuthor, type Git } from '../../../git/git.js';
import { filesAt, type Files } from '../../../git/objects/committed-files.js';
import { localRemote } from '../../../git/remote/remote.js';
import { openRepository, pinnedTo, type Repository } from '../../../git/repository.js';
import type { Log } from '../../../loop/ports/log.js';
import { tryRemove } from '../../../process/files/remove.js';
import type { CommandHost } from '../../../wiring/host.js';
import { terminalHost } from '../../run/host.js';
import type { Evaluation } from '../evaluation.js';

const BASE_BRANCH = 'main';

/** The folder for one instance's package caches, which may hold its parent's code and so serve no other instance. */
export const cacheFolder = ({ location }: Evaluation) => join(location.paths.worktree, 'cache');

/** Gives `use` a host in such a repository, and then removes all that was made there. */
export async function inNewRepository<Value>(
  evaluation: Evaluation,
  { parent, log }: { parent: string; log: Log },
  use: (host: CommandHost) => Promise<Value>,
): Promise<Value> {
  const { location, terminal, stop } = evaluation;
  // Each launcher leaves a listener on its signal, and Node warns of more than ten.
  const kill = AbortSignal.any([evaluation.kill]);
  // A new name each time, in case a check has left files that cannot be removed.
  const folder = mkdtempSync(join(location.paths.worktree, 'instance-'));
  const paths = {
    ...location.paths,
    worktree: join(folder, 'checkout'),
    trees: join(folder, 'checkout.trees'),
    scratch: join(folder, 'scratch'),
    checkoutRecord: join(folder, 'checkout.json'),
  };
  try {
    mkdirSync(paths.scratch);
    const worktree = await createRepository(evaluation, paths.worktree, parent);
    const remote = localRemote(worktree.git, BASE_BRANCH);
    const files = filesAt(worktree.git, await remote.base());
    const project = { ...evaluation.project, remote, files, config: await configFor(evaluation, files) };
    const host = terminalHost(
      { ...location, paths },
      { project, terminal, worktree, remote, runId: 'eval', stop, kill },
    );
    const hidden = [...host.paths.hidden, ...evaluation.hidden];
    return await use({ ...host, log, abandon: kill, paths: { ...host.paths, cache: cacheFolder(evaluation), hidden } });
  } finally {
    tryRemove(folder);
  }
}

async function createRepository(evaluation: Evaluation, root: string, parent: string): Promise<Repository> {
  const { location, project, config, source } = evaluation;
  const gitDir = join(root, '.git');
  mkdirSync(root);
  const git = asAuthor(pinnedTo(location.repository.git, root, gitDir), config);
  const format = (await source.run(['rev-parse', '--show-object-format'])).trim();
  await git.run(['init', '--quiet', '--template=', `--initial-branch=${BASE_BRANCH}`, `--object-format=${format}`]);

  const tree = await copyTree(source, parent, gitDir);
  const commit = (await git.run(['commit-tree', tree, '-m', 'Initial commit'])).trim();
  await git.run(['reset', '--quiet', '--hard', commit]);

  const repository = await openRepository(join(root, project.prefix), location.env);
  if (!repository) throw new Error(`The parent has no folder ${project.prefix}.`);
  return repository;
}

/** Copies the objects of a commit's tree, and no others, into a repository. Gives the tree. */
export async function copyTree(source: Git, commit: string, gitDir: string): Promise<string> {
  const tree = (await source.run(['rev-parse', `${commit}^{tree}`])).trim();
  await source.run(['pack-objects', '--quiet', '--revs', join(gitDir, 'objects/pack/pack')], { input: `${tree}\n` });
  return tree;
}

/** Today's settings. Checks that they leave to detection are the parent's, as they would have been then. */
async function configFor({ config, project }: Evaluation, files: Files): Promise<Config> {
  if (!config.checksDetected) return config;
  const detected = await detectChecks(files, project.prefix, MAX_CHECKS - config.final_checks.length);
  return { ...config, detected, checks: detected.map(({ command }) => command) };
}
