import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Notes } from '../loop/ports/store.js';
import { NOTES } from './names.js';

export function notesIn(dir: string): Notes {
  const file = join(dir, NOTES);
  const read = () => (existsSync(file) ? readFileSync(file, 'utf8') : '');
  function write(text: string): void {
    mkdirSync(dir, { recursive: true });
    writeFileAtomic.sync(file, text);
  }
  return {
    read,
    clear: () => write(''),
    add(text) {
      if (text.trim()) write(`${[read().trimEnd(), text.trim()].filter(Boolean).join('\n\n')}\n`);
    },
  };
}
