/** The uncommitted files as the job's earlier steps left them, recorded before any child has run. */
import { mkdirSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import { copy } from '../../process/files/copy.js';
import { encodeNames, listedPaths } from '../../process/files/names.js';
import { isInside } from '../../process/paths.js';
import type { Checkout } from '../checkout.js';
import { listInside, statsOf } from '../files/access.js';
import { gitDirOf, submoduleCheckout } from '../files/submodules.js';
import { entriesOf, type Git } from '../git.js';
import { earlierRuns, isFromRuns } from '../recovery/earlier-runs.js';

export interface JobFiles {
  folder: string;
  /** The object folders of the submodules that the job checked out. */
  submoduleObjects: string[];
  /** The checkout holds no other uncommitted file. */
  isComplete: boolean;
}

/** Copies every file that the index lacks into `folder`, whether or not git ignores it. */
export async function recordJobFiles(checkout: Checkout, folder: string): Promise<JobFiles> {
  const { root, record } = checkout;
  const paths = await uncommittedIn(checkout.git);
  const submoduleObjects = [];
  for (const submodule of record.submodules) {
    const [inside, gitDir] = [await submoduleCheckout(checkout, submodule), gitDirOf(checkout, submodule.path)];
    if (!inside || !gitDir) continue;
    paths.push(...[...(await uncommittedIn(inside.git)), '.git'].map((path) => `${submodule.path}/${path}`));
    // A git directory in the submodule's own folder leaves with the agents' tree.
    const isEmbedded = isInside(gitDir, join(root, submodule.path));
    submoduleObjects.push(isEmbedded ? join(folder, submodule.path, '.git/objects') : join(gitDir, 'objects'));
  }

  // In a terminal's worktree, or on a workspace that is reused without cleaning, some are an earlier run's.
  const earlier = earlierRuns(checkout);
  const leftOut = new Set<string>();
  for (const path of paths.flatMap((each) => withoutState(checkout, each))) {
    const pathIn = (top: string) => join(top, path).replace(/\/$/, '');
    const isLeftOut = (stats: Stats, isAtTop = false) => {
      const isEarlier = isFromRuns(earlier, stats, isAtTop);
      if (isEarlier) leftOut.add(path);
      return isEarlier;
    };
    const stats = statsOf(encodeNames(pathIn(root)));
    if (!stats || isLeftOut(stats, true) || statsOf(encodeNames(pathIn(folder)))) continue;

    mkdirSync(encodeNames(dirname(join(folder, path))), { recursive: true });
    await copy({ path: pathIn(root), detach: true, isLeftOut }, pathIn(folder));
  }

  if (record.isNew && leftOut.size > 0) {
    const fix = 'Check out with `clean: true`, so that earlier steps make them anew.';
    checkout.log.warn(`The gates do not get what an earlier run wrote in ${listedPaths([...leftOut])}. ${fix}`);
  }
  return { folder, submoduleObjects, isComplete: leftOut.size === 0 };
}

async function uncommittedIn(git: Git): Promise<string[]> {
  return entriesOf(await git.run(['ls-files', '--others', '--directory', '-z']));
}

function withoutState(checkout: Checkout, path: string): string[] {
  return checkout.isState(path) ? listInside(checkout.root, path).filter((each) => !checkout.isState(each)) : [path];
}
