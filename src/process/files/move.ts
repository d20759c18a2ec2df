import { mkdirSync, renameSync, rmdirSync } from 'node:fs';
import { hasCode } from '../../errors.js';
import { copy } from './copy.js';
import { below, namesIn, statsAt } from './entries.js';
import { encodeNames } from './names.js';
import { remove } from './remove.js';

/**
 * Moves what one folder holds into another, except the `skipped` names. Gives the paths that had to stay: another
 * user's folders, which a container may have left and which a child has no more right to change than Ralph has.
 */
export async function moveContents(from: string, to: string, skipped: string[] = []): Promise<string[]> {
  mkdirSync(encodeNames(to), { recursive: true });
  const stuck: string[] = [];
  for (const name of namesIn(from)) {
    if (!skipped.includes(name)) stuck.push(...(await move(below(from, name), below(to, name))));
  }
  return stuck;
}

async function move(source: string, target: string): Promise<string[]> {
  try {
    renameSync(encodeNames(source), encodeNames(target));
    return [];
  } catch (error) {
    if (hasCode(error, 'EACCES', 'EPERM')) return [source];
    if (!hasCode(error, 'EBUSY', 'EXDEV', 'ENOTEMPTY', 'EEXIST')) throw error;
    if (!statsAt(source)?.isDirectory()) return hasCode(error, 'EXDEV') ? moveByCopy(source, target) : [source];
  }

  // A volume is mounted on the folder or on its target, as it may be on node_modules in a container job.
  const stuck = await moveContents(source, target);
  try {
    rmdirSync(encodeNames(source));
  } catch (error) {
    if (!hasCode(error, 'EBUSY', 'ENOTEMPTY')) throw error;
  }
  return stuck;
}

async function moveByCopy(source: string, target: string): Promise<string[]> {
  remove(target);
  if (!(await copy({ path: source }, target))) return [source];
  remove(source);
  return [];
}
