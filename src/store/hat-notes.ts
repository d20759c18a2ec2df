import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { HatNotes } from '../agenda/hats/notes.js';
import type { Log } from '../loop/ports/log.js';
import type { HatNotesStore } from '../loop/ports/store.js';
import { HAT_NOTES } from './names.js';

export function hatNotesIn(dir: string, log: Pick<Log, 'warn'>): HatNotesStore {
  const file = join(dir, HAT_NOTES);
  const clear = () => rmSync(file, { force: true });

  function read(): HatNotes {
    const text = existsSync(file) ? readFileSync(file, 'utf8') : '{}';
    try {
      return HatNotes.parse(JSON.parse(text));
    } catch {
      log.warn(`${HAT_NOTES} is damaged. The hats go on without their tasks, memories and scratchpad.`);
      clear();
      return HatNotes.parse({});
    }
  }

  return { read, clear, write: (notes) => writeFileAtomic.sync(file, `${JSON.stringify(notes)}\n`) };
}
