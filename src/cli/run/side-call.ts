/** Runs the loop for one read-only call in a temporary worktree. Nothing of its state outlasts it but the spend. */
import type { RequestSource } from '../../loop/ports/source.js';
import { spendIfCutOff, type Spend } from '../../loop/spend/spend.js';
import type { State } from '../../loop/state.js';
import { cost } from '../../report/totals.js';
import { saveState } from '../../store/state-file.js';
import type { CommandHost } from '../../wiring/host.js';
import { updateRecord } from '../runs/record.js';
import { commandFor, type RunLocation } from '../runs/run-location.js';
import { runUnstoredLoop } from './unstored-loop.js';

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
  const host: CommandHost = { ...commandHost, config: { ...commandHost.config, agenda: 'request', hats: undefined } };
  return runUnstoredLoop(host, {
    source,
    state,
    onStep: (saved) => keepSpend(spendIfCutOff(saved), location, own),
    hatNotesFolder: location.paths.context,
    answersOnly,
  });
}

export function costSoFar(location: RunLocation, { spend }: State): string {
  return `Cost so far, as \`${commandFor(location, 'run')}\` counts it: ${cost(spend)}`;
}

function keepSpend(spend: Spend, location: RunLocation, own: State | undefined): void {
  if (!own) return updateRecord(location, { spend });
  const state: State = { ...own, spend, callOpen: false, metered: undefined };
  saveState(location.paths.context, `${JSON.stringify(state)}\n`, true);
}
