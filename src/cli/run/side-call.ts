/** Runs the loop for one read-only call in a temporary worktree. Nothing of its state outlasts it but the spend. */
import type { RequestSource } from '../../loop/ports/source.js';
import { spendIfCutOff, type Spend } from '../../loop/spend/spend.js';
import type { State } from '../../loop/state.js';
import { hatNotesIn } from '../../store/hat-notes.js';
import { saveState } from '../../store/state-file.js';
import type { CommandHost, Host } from '../../wiring/host.js';
import { runLoop } from '../../wiring/run-loop.js';
import { updateRecord } from '../runs/record.js';
import type { RunLocation } from '../runs/run-location.js';

interface SideCall {
  location: RunLocation;
  /** The state of the run whose budget pays, if it has one yet. */
  own: State | undefined;
  source: RequestSource;
  state: State;
  answersOnly: boolean;
}

export function runSideCall(commandHost: CommandHost, call: SideCall): Promise<State> {
  const { location, own, source, state, answersOnly } = call;
  const host: Host = {
    ...commandHost,
    config: { ...commandHost.config, agenda: 'request', hats: undefined },
    source,
    publisher: { publish: ({ pullRequest }) => Promise.resolve({ pullRequest }) },
    store: {
      save: (saved) => keepSpend(spendIfCutOff(saved), location, own),
      keepPatch: () => undefined,
      hatNotes: hatNotesIn(location.paths.context, commandHost.log),
    },
    onSaved: () => undefined,
  };
  return runLoop(host, state, {
    type: 'started',
    startedAt: Date.now(),
    fresh: false,
    sameCheckout: false,
    answersOnly,
  });
}

function keepSpend(spend: Spend, location: RunLocation, own: State | undefined): void {
  if (!own) return updateRecord(location, { spend });
  const state: State = { ...own, spend, callOpen: false, metered: undefined };
  saveState(location.paths.context, `${JSON.stringify(state)}\n`, true);
}
