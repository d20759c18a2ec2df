/** The loop for work that no later run resumes: a question, a plan or an evaluation's attempt. */
import type { State } from '../../loop/state.js';
import { hatNotesIn } from '../../store/hat-notes.js';
import type { CommandHost, Host } from '../../wiring/host.js';
import { runLoop } from '../../wiring/run-loop.js';
import { NO_PUBLISHER } from './host.js';

interface UnstoredLoop {
  source: Host['source'];
  state: State;
  /** Called with each new state, of which nothing else is kept. */
  onStep: Host['store']['save'];
  hatNotesFolder: string;
  publisher?: Host['publisher'];
  answersOnly?: boolean;
}

export function runUnstoredLoop(commandHost: CommandHost, loop: UnstoredLoop): Promise<State> {
  const { source, state, onStep, hatNotesFolder, publisher = NO_PUBLISHER, answersOnly } = loop;
  const host: Host = {
    ...commandHost,
    source,
    publisher,
    store: { save: onStep, keepPatch: () => undefined, hatNotes: hatNotesIn(hatNotesFolder, commandHost.log) },
    onSaved: () => undefined,
  };
  const startedAt = Date.now();
  return runLoop(host, state, { type: 'started', startedAt, fresh: false, sameCheckout: false, answersOnly });
}
