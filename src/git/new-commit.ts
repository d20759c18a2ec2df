/** Reads the commit that git has just made from git's own files, which saves a process in every iteration. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import type { Head } from '../loop/state.js';
import type { Repository } from './repository.js';

/** Undefined if the branch or the commit is not a file of its own, as with reftable. Then git must be asked. */
export function newCommitOn({ commonDir }: Repository, branch: string): Pick<Head, 'commit' | 'tree'> | undefined {
  try {
    const commit = readFileSync(join(commonDir, 'refs/heads', branch), 'utf8').trim();
    const object = inflateSync(readFileSync(join(commonDir, 'objects', commit.slice(0, 2), commit.slice(2))));
    const tree = /^commit \d+\0tree (\w+)\n/.exec(object.toString())?.[1];
    return tree === undefined ? undefined : { commit, tree };
  } catch {
    return undefined;
  }
}
