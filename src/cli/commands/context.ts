import { mkdirSync } from 'node:fs';
import type { Notes } from '../../loop/ports/store.js';
import { notesIn } from '../../store/notes.js';
import { importItoNotes, pendingItoNotes } from '../runs/ito.js';
import type { RunLocation } from '../runs/run-location.js';
import { print } from '../screen/terminal.js';

export function addContext(location: RunLocation, text: string): void {
  writableNotes(location).add(text);
  print(text.trim() ? `Added to the notes of ${location.name}.` : 'The note is blank, so nothing was added.');
}

export function showContext(location: RunLocation): void {
  const [own, itos] = [notesIn(location.paths.context).read(), pendingItoNotes(location)];
  process.stdout.write([own, itos && `${itos}\n`].filter(Boolean).join('\n'));
}

export function clearContext(location: RunLocation): void {
  writableNotes(location).clear();
  print(`Cleared the notes of ${location.name}.`);
}

/** Notes may come before the first run, and its folder is private from the start. */
function writableNotes(location: RunLocation): Notes {
  mkdirSync(location.paths.context, { recursive: true, mode: 0o700 });
  importItoNotes(location);
  return notesIn(location.paths.context);
}
