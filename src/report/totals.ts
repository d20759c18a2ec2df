/** The spend, the iterations and a plan's progress, as people read them. */
import type { TrackedItem } from '../agenda/slices.js';
import { addDollars, type Spend } from '../loop/spend/spend.js';
import type { GateRun, Iteration } from '../loop/state.js';
import { dollars, short, tokenCount } from '../text/figures.js';

/** Whether no call had a price. Such calls are never shown as free. */
export function isCostUnknown(spend: Spend): boolean {
  return spend.unpriced && spend.costUsd === 0;
}

export function cost(spend: Spend): string {
  const tokens = spend.tokens > 0 ? ` (${tokenCount(spend.tokens)})` : '';
  if (isCostUnknown(spend)) return `unknown${tokens}`;
  const known = `${dollars(spend.costUsd)}${spend.estimated ? ' (partly estimated)' : ''}`;
  return spend.unpriced ? `${known}, plus calls of unknown cost${tokens}` : known;
}

/** The cost of one call or iteration, where zero may only mean that the agent gave no price. */
export function partCost(amount: number, spend: Spend): string {
  return amount === 0 && spend.unpriced ? 'unknown' : dollars(amount);
}

/** An iteration's time and cost: the worker's call, and the gates that followed it. */
export function totalsOf({ duration: worked, costUsd, gates, baseMs = 0 }: Iteration): { ms: number; costUsd: number } {
  return {
    ms: gates.reduce((total, gate) => total + gate.duration, worked + baseMs),
    costUsd: addDollars(costUsd, ...gates.map((gate) => gate.costUsd)),
  };
}

export function tally(items: TrackedItem[]): string {
  const count = (status: TrackedItem['status']) => items.filter((item) => item.status === status).length;
  return `${count('done')} done, ${count('skipped')} skipped, ${count('open')} remaining`;
}

/** Notes beside a gate's result: that it was flaky, or judged another commit than the iteration's. */
export function remarksOn({ flaky, commit }: GateRun): string {
  return `${flaky ? ' (flaky)' : ''}${commit ? ` on ${short(commit)}` : ''}`;
}
