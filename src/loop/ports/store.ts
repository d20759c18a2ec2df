import type { HatNotes } from '../../agenda/hats/notes.js';
import type { Event } from '../events.js';
import type { State } from '../state.js';

export interface Store {
  save(state: State, event: Event): void;
  /** Keeps work that was taken off the branch. */
  keepPatch(name: string, patch: string): void;
}

/** The notes that people add to a request: `context.md`. */
export interface Notes {
  read(): string;
  add(text: string): void;
  clear(): void;
}

export interface HatNotesStore {
  read(): HatNotes;
  write(notes: HatNotes): void;
  clear(): void;
}
