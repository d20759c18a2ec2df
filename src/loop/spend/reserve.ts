/** Records a little more than an open call has used so far, so that a kill or a lost runner hides no spend. */
import type { Config } from '../../config/config.js';
import type { State } from '../state.js';
import { addDollars, spendIfCutOff, type Metered } from './spend.js';

/** Each step costs a request to GitHub. One step is the most by which a call is overcharged if its job is killed. */
const STEPS_IN_A_CAP = 20;

/** The figure to put on record, or undefined while the present one still covers what is `used`. */
export function reserveFor(used: Metered, state: State, config: Config): Metered | undefined {
  const { spend, metered } = state;
  const onRecord = spendIfCutOff(state);
  const tokenCap = config.max_total_tokens;
  const needsDollars = addDollars(spend.costUsd, used.costUsd) > onRecord.costUsd;
  const needsTokens = tokenCap !== undefined && spend.tokens + used.tokens > onRecord.tokens;
  if (!needsDollars && !needsTokens) return undefined;

  const costUsd = used.costUsd > 0 ? addDollars(used.costUsd, config.max_cost_usd / STEPS_IN_A_CAP) : 0;
  const tokens = used.tokens + Math.ceil((tokenCap ?? 0) / STEPS_IN_A_CAP);
  return { costUsd: Math.max(costUsd, metered?.costUsd ?? 0), tokens: Math.max(tokens, metered?.tokens ?? 0) };
}
