import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Waits for a child to make a file, and fails if its job has `ended` first. */
export async function fileAppears(path, ended) {
  const hasEnded = ended.then(() => true);
  while (!existsSync(path)) {
    if (await Promise.race([hasEnded, sleep(20, false)])) throw new Error(`The job ended without making ${path}`);
  }
}
