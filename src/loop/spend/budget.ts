/** One budget covers an issue and its sub-issues. */
import type { Amount, Cap, Family } from '../../agenda/family/schema.js';
import type { Config } from '../../config/config.js';
import { dollars } from '../../text/figures.js';
import { howToResume } from '../messages/advice.js';
import type { Outcome, State } from '../state.js';
import { addDollars, type Spend } from './spend.js';

type Spender = Pick<State, 'spend' | 'family'>;

export const NOTHING: Amount = { costUsd: 0, tokens: 0 };

const sum = (amounts: Amount[]): Amount => ({
  costUsd: addDollars(...amounts.map(({ costUsd }) => costUsd)),
  tokens: amounts.reduce((total, { tokens }) => total + tokens, 0),
});

/** What the issue and its sub-issues are known to have spent. */
export function totalSpend({ spend, family }: Spender): Spend {
  if (!family) return spend;
  const { costUsd, tokens } = sum([spend, ...family.members.map(({ spent = NOTHING }) => spent)]);
  const estimated = spend.estimated || family.pricing?.estimated === true;
  return { ...spend, costUsd, tokens, estimated, unpriced: spend.unpriced || family.pricing?.unpriced === true };
}

/** What is neither spent nor granted to a child. */
export function budgetLeft({ spend, family }: Spender, { max_cost_usd, max_total_tokens }: Config): Cap {
  const used = sum([spend, ...(family ? mostUsedBy(family) : [])]);
  const tokens = max_total_tokens === undefined ? undefined : max_total_tokens - used.tokens;
  return { costUsd: addDollars(max_cost_usd, -used.costUsd), tokens };
}

/** A call that starts just below a cap ends above it, so room for one call is held back beside each share. */
function mostUsedBy({ members, pricing }: Family): Amount[] {
  const call = pricing?.largestCall ?? NOTHING;
  return members.map(({ spent = NOTHING, grant }) => {
    if (!grant) return spent;
    return {
      costUsd: Math.max(spent.costUsd, grant.cap.costUsd + call.costUsd),
      tokens: Math.max(spent.tokens, (grant.cap.tokens ?? 0) + call.tokens),
    };
  });
}

/** How the run ends if no call can be paid for. */
export function budgetLimit(state: Spender, config: Config): Outcome | undefined {
  const { costUsd, tokens = Infinity } = budgetLeft(state, config);
  if (costUsd > 0 && tokens > 0) return undefined;
  if (config.parent !== undefined) {
    const message = `This issue is part of #${config.parent}, whose budget it shares. It goes on when Ralph gives it a turn there.`;
    return { status: 'PAUSED', message, needsShare: true, isQuiet: true };
  }
  if (state.family?.members.some(({ grant }) => grant)) {
    const message =
      'The rest of the budget is granted to sub-issues. Ralph goes on when one of them returns its share.';
    return { status: 'PAUSED', message, isQuiet: true };
  }

  const spend = totalSpend(state);
  const [spent, setting] =
    costUsd <= 0
      ? [`${dollars(spend.costUsd)} of ${dollars(config.max_cost_usd)}`, 'max_cost_usd']
      : [`${spend.tokens} of ${config.max_total_tokens ?? 0} tokens`, 'max_total_tokens'];
  return { status: 'BUDGET', message: `Spent ${spent}. To go on, raise \`${setting}\` and ${howToResume(config)}.` };
}
