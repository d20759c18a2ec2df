/** What Ralph knows about one checkout. It is kept on disk for whichever process saves the work after a kill. */
import { existsSync, readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';

const Facts = z.object({
  /** The branch that Ralph has checked out here. */
  branch: z.string().optional(),
  /** Untracked paths that are not the worker's, each with a stamp if an edit to it should be noticed. */
  foreign: z.record(z.string(), z.string()),
  submodules: z.array(z.object({ path: z.string(), gitDir: z.string(), commit: z.string() })),
});
type Facts = z.infer<typeof Facts>;

export interface Memory extends Readonly<Facts> {
  readonly isNew: boolean;
  set(changes: Partial<Facts>): void;
}

export function openMemory(file: string): Memory {
  const isNew = !existsSync(file);
  const facts: Facts = isNew ? { foreign: {}, submodules: [] } : Facts.parse(JSON.parse(readFileSync(file, 'utf8')));
  const memory: Memory = {
    ...facts,
    isNew,
    set(changes) {
      Object.assign(memory, changes);
      writeFileAtomic.sync(file, JSON.stringify(Facts.parse(memory)));
    },
  };
  return memory;
}
