import { z } from 'zod';

/** Charged for a call that was cut off before any call had reported a price. */
const FIRST_ESTIMATE_USD = 0.5;

export const Spend = z.object({
  calls: z.int().nonnegative(),
  costUsd: z.number().nonnegative(),
  tokens: z.number().nonnegative(),
  dearestCallUsd: z.number().nonnegative(),
  /** `costUsd` includes an estimate. */
  estimated: z.boolean(),
  /** `costUsd` leaves out calls to an agent that gives no price. */
  unpriced: z.boolean(),
});
export type Spend = z.infer<typeof Spend>;

/** What one call used. */
export interface Usage {
  /** `unpriced`: this agent gives no price. `unreported`: it was cut off before it could give one. */
  costUsd: number | 'unpriced' | 'unreported';
  tokens: number;
  /** `costUsd` is from Ralph's own count of the tokens. */
  isEstimate?: boolean;
}

/** What a call that is still running has used so far. */
export const Metered = z.object({ costUsd: z.number().nonnegative(), tokens: z.number().nonnegative() });
export type Metered = z.infer<typeof Metered>;

export const NO_SPEND: Spend = {
  calls: 0,
  costUsd: 0,
  tokens: 0,
  dearestCallUsd: 0,
  estimated: false,
  unpriced: false,
};
export const NO_USAGE: Usage = { costUsd: 0, tokens: 0 };
const UNREPORTED: Usage = { costUsd: 'unreported', tokens: 0 };

export function charge(spend: Spend, { costUsd, tokens, isEstimate }: Usage): Spend {
  const counted = { ...spend, calls: spend.calls + 1, tokens: spend.tokens + tokens };
  if (costUsd === 'unpriced') return { ...counted, unpriced: true };
  if (costUsd === 'unreported') {
    const estimate = spend.dearestCallUsd || (spend.unpriced ? 0 : FIRST_ESTIMATE_USD);
    return { ...counted, costUsd: addDollars(spend.costUsd, estimate), estimated: spend.estimated || estimate > 0 };
  }
  if (isEstimate) return { ...counted, costUsd: addDollars(spend.costUsd, costUsd), estimated: true };
  return {
    ...counted,
    costUsd: addDollars(spend.costUsd, costUsd),
    dearestCallUsd: Math.max(spend.dearestCallUsd, costUsd),
  };
}

/** What has been spent if this turns out to be the last record of the run. */
export function spendIfCutOff({
  spend,
  callOpen,
  metered,
}: {
  spend: Spend;
  callOpen: boolean;
  metered?: Metered;
}): Spend {
  if (!callOpen) return spend;
  const guessed = charge(spend, UNREPORTED);
  return metered ? higher(guessed, charge(spend, { ...metered, isEstimate: metered.costUsd > 0 })) : guessed;
}

/** Rounded, so that ten dimes reach a cap of one dollar. */
export function addDollars(...dollars: number[]): number {
  return Math.round(dollars.reduce((total, each) => total + each, 0) * 1e6) / 1e6;
}

/** Merges two records of one issue's spend, taking the higher of each figure. */
export function higher(a: Spend, b: Spend): Spend {
  return {
    calls: Math.max(a.calls, b.calls),
    costUsd: Math.max(a.costUsd, b.costUsd),
    tokens: Math.max(a.tokens, b.tokens),
    dearestCallUsd: Math.max(a.dearestCallUsd, b.dearestCallUsd),
    estimated: a.estimated || b.estimated,
    unpriced: a.unpriced || b.unpriced,
  };
}
