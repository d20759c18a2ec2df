/** Brings the parent's records up to date with its sub-issues. */
import type { Spend } from '../../loop/spend/spend.js';
import type { State } from '../../loop/state.js';
import { digestOfStandings, statusesOf, type MemberStatus } from './member-status.js';
import type { Child, Children, Family, Member, Pricing } from './schema.js';

/** How long a dispatch is waited for if GitHub has not said which run it started. */
const UNKNOWN_RUN_MS = 15 * 60_000;

/** Takes in new sub-issues and what each has spent, and takes back the share of each turn that has ended or is lost. */
export function withChildrenSeen(family: Family, { issues, endedRuns }: Children, now: number): Family {
  function hasJob({ grant }: Member, { run, isClosed }: Child): boolean {
    // A job that finds its issue closed writes nothing to its ledger, so no end of its turn is recorded.
    if (isClosed && run === undefined) return false;
    const runs = [grant?.run, run].filter((each) => each !== undefined);
    if (runs.length > 0) return runs.some((each) => !endedRuns.includes(each));
    return grant?.sentAt !== undefined && now < grant.sentAt + UNKNOWN_RUN_MS;
  }

  const isNew = ({ number, isClosed }: Child) => !isClosed && !family.members.some((each) => each.number === number);
  const all = [...family.members, ...issues.filter(isNew).map(({ number }) => ({ number, turn: 0 }))];
  const members = all.map((member) => {
    const live = issues.find(({ number }) => number === member.number);
    return live ? updated(member, live, hasJob(member, live)) : unlinked(member);
  });
  const spends = issues.filter(({ note }) => note).map(({ spend }) => spend);
  return { ...family, members, pricing: spends.reduce(withPricingOf, family.pricing) };
}

function withPricingOf(known: Pricing | undefined, spend: Spend): Pricing {
  const costUsd = Math.max(known?.largestCall.costUsd ?? 0, spend.dearestCallUsd);
  const tokens = Math.max(known?.largestCall.tokens ?? 0, Math.ceil(spend.tokens / Math.max(1, spend.calls)));
  return {
    largestCall: { costUsd, tokens },
    estimated: spend.estimated || known?.estimated === true,
    unpriced: spend.unpriced || known?.unpriced === true,
  };
}

function updated(member: Member, { spend, note, hasOwnWork }: Child, hasJob: boolean): Member {
  if (hasOwnWork && member.turn === 0) return member;
  const endedTurn = note?.endedTurn ?? 0;
  // A child's status comment can be deleted, and what was spent stays spent.
  const costUsd = Math.max(spend.costUsd, member.spent?.costUsd ?? 0);
  const tokens = Math.max(spend.tokens, member.spent?.tokens ?? 0);
  const grant = hasJob && endedTurn < member.turn ? member.grant : undefined;
  return {
    ...member,
    turn: Math.max(member.turn, endedTurn),
    // A job can take up a turn whose dispatch was never put on record.
    grant: grant && { ...grant, sentAt: grant.sentAt ?? 0 },
    spent: costUsd + tokens > 0 ? { costUsd, tokens } : undefined,
  };
}

/** The ledger of a child that is no longer a sub-issue is not read, so a share that it holds counts as spent. */
function unlinked({ grant, ...member }: Member): Member {
  if (!grant) return member;
  const { costUsd, tokens = member.spent?.tokens ?? 0 } = grant.cap;
  return { ...member, spent: { costUsd, tokens } };
}

export function withMember(family: Family, number: number, change: (member: Member) => Partial<Member>): Family {
  const members = family.members.map((each) => (each.number === number ? { ...each, ...change(each) } : each));
  return { ...family, members };
}

/** Empty until this run has read the sub-issues. */
export function membersOf({ family, run: { children, now }, watermarks }: State): MemberStatus[] {
  return family && children ? statusesOf({ family, children, now, askedAt: watermarks.workAskedAt ?? 0 }) : [];
}

/** How the children stood when the run had done all that it could for them. Undefined if it did not get so far. */
export function digestOfChildren(state: State): string | undefined {
  const isSettled = state.run.children !== undefined && !state.run.halt && state.run.outcome?.status !== 'ERROR';
  return isSettled ? digestOfStandings(membersOf(state)) : undefined;
}
