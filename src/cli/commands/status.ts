import { counted } from '../../text/figures.js';
import { stateFromIto } from '../runs/ito.js';
import { liveOwner } from '../runs/lock.js';
import { stateOf } from '../runs/record.js';
import { commandFor, type RunLocation } from '../runs/run-location.js';
import { historyTable, liveLine, outcomeLines } from '../screen/progress.js';
import { print, Terminal } from '../screen/terminal.js';

export function status(location: RunLocation, { json }: { json?: boolean }): void {
  const fromIto = stateFromIto(location);
  const state = fromIto ?? stateOf(location);
  if (json) {
    print(JSON.stringify(state, null, 2));
    return;
  }
  const terminal = new Terminal(location.env);
  const table = historyTable(state, terminal);
  const run = commandFor(location, 'run');
  const unfinished =
    liveOwner(location) === undefined
      ? `Cut off before it could finish. To save its edits and go on: ${run}`
      : `Running: ${liveLine(state, Date.now())}`;
  const ending = fromIto
    ? [`Not run yet, after ${counted(state.iteration, 'iteration')} in ito. To go on from there: ${run}`]
    : [...outcomeLines(state, terminal, unfinished), `Files: ${location.paths.run}`];
  print(...table, ...(table.length > 0 ? [''] : []), ...ending);
}
