/** Decides which children start now, and grants each a share of the budget. */
import type { Config } from '../../config/config.js';
import { budgetLeft, budgetLimit, NOTHING } from '../../loop/spend/budget.js';
import { addDollars } from '../../loop/spend/spend.js';
import type { State } from '../../loop/state.js';
import { idleStartsOf, type MemberStatus } from './member-status.js';
import type { Amount, Cap, Family, Member } from './schema.js';

const LEAST_SHARE_USD = 0.01;

/** Undefined if no child can start. */
export function withTurnsGiven(
  family: Family,
  statuses: MemberStatus[],
  state: State,
  config: Config,
): Family | undefined {
  const running = statuses.filter(({ standing }) => standing.kind === 'running').length;
  const due = statuses.filter(({ standing }) => standing.kind === 'due');
  const atOnce = Math.min(config.max_parallel, state.run.children?.room?.turns ?? Infinity);
  const room = Math.min(due.length, atOnce - running);
  if (room <= 0 || budgetLimit(state, config)) return undefined;

  const left = budgetLeft(state, config);
  // With too little to divide, one child at a time gets all of it, and so spends like an issue of its own.
  const given = evenShares(left, room, family) ?? (running === 0 ? { count: 1, share: left } : undefined);
  if (!given) return undefined;

  const starting = due.slice(0, given.count);
  const askedAt = state.watermarks.workAskedAt ?? 0;
  const members = statuses.map((each) =>
    starting.includes(each) ? withTurn(each, given.share, askedAt) : each.member,
  );
  return { ...family, tip: state.head?.commit, members };
}

/** As many equal shares as can each pay for a call. The parent keeps one more share, for its own calls. */
function evenShares(left: Cap, most: number, { pricing }: Family): { count: number; share: Cap } | undefined {
  const call = pricing?.largestCall ?? NOTHING;
  for (let count = most; count > 0; count -= 1) {
    const costUsd = left.costUsd / (count + 1) - call.costUsd;
    const tokens = left.tokens && Math.floor(left.tokens / (count + 1)) - call.tokens;
    const isEnough = costUsd >= Math.max(call.costUsd, LEAST_SHARE_USD) && (tokens ?? Infinity) > call.tokens;
    if (isEnough) return { count, share: { costUsd, tokens } };
  }
  return undefined;
}

function withTurn({ member, live, standing }: MemberStatus, share: Cap, askedAt: number): Member {
  const idle = live && standing.kind === 'due' && standing.isRetry ? idleStartsOf(member, live) : 0;
  return {
    ...member,
    turn: member.turn + 1,
    grant: { cap: capOf(member.spent ?? NOTHING, share) },
    started: { iteration: live?.iteration ?? 0, idle, askedAt },
  };
}

function capOf(spent: Amount, { costUsd, tokens }: Cap): Cap {
  return { costUsd: addDollars(spent.costUsd, costUsd), tokens: tokens && spent.tokens + tokens };
}
