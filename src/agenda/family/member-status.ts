/** Where each child stands. That follows from the two ledgers alone, so no event has to arrive for it to be known. */
import { digest } from '../../loop/digest.js';
import type { ChildCommit } from '../../loop/ports/workspace.js';
import type { Child, Children, Family, Member } from './schema.js';

/** A job that keeps dying, or running out of time, is not started for ever. */
export const MAX_IDLE_STARTS = 3;

export type Standing =
  /** It can have a turn. `isRetry`: its last turn was cut short, and nobody has asked for work since. */
  | { kind: 'due'; isRetry: boolean }
  | { kind: 'blocked'; by: Child['blockers'] }
  | { kind: 'running' }
  | { kind: 'shipped'; child: ChildCommit }
  | { kind: 'merged' | 'unchanged' | 'closed' }
  | { kind: 'limited'; resetsAt: number }
  /** It needs a person. Without a `status`, its jobs keep ending with no new iteration. */
  | { kind: 'held'; status: string | undefined }
  /** Ralph has worked on it as an issue of its own, so the parent does not run it. */
  | { kind: 'left' };

export interface MemberStatus {
  member: Member;
  /** Undefined if it is no sub-issue any more. */
  live: Child | undefined;
  standing: Standing;
}

interface FamilyView {
  family: Family;
  children: Children;
  now: number;
  /** When a maintainer last asked for work on the parent. */
  askedAt: number;
}

export const isDone = ({ kind }: Standing) => kind === 'merged' || kind === 'unchanged' || kind === 'closed';

export function statusesOf(view: FamilyView): MemberStatus[] {
  const own = view.family.members.map((member): MemberStatus => {
    const live = view.children.issues.find(({ number }) => number === member.number);
    return { member, live, standing: live ? ownStanding(member, live, view) : { kind: 'closed' } };
  });
  const done = new Set<unknown>(own.flatMap(({ live, standing }) => (live && isDone(standing) ? live.number : [])));
  return own.map((each) => {
    const by = each.live?.blockers.filter((blocker) => !done.has(blocker)) ?? [];
    return each.standing.kind === 'due' && by.length > 0 ? { ...each, standing: { kind: 'blocked', by } } : each;
  });
}

function ownStanding(member: Member, live: Child, view: FamilyView): Standing {
  const { number, grant, turn, merged } = member;
  const { ending, note } = live;
  if (grant) return { kind: 'running' };
  if (live.isClosed) return { kind: merged ? 'merged' : 'closed' };
  if (live.hasOwnWork) return { kind: 'left' };
  if (turn === 0) return { kind: 'due', isRetry: false };
  if (!ending || !note || note.endedTurn < turn) return retried(member, live, view);
  if (ending.needsShare) return { kind: 'due', isRetry: false };

  if (ending.status === 'NO_CHANGE') return { kind: merged ? 'merged' : 'unchanged' };
  if (ending.shipped) {
    const child = { number, branch: note.branch, commit: ending.shipped };
    return ending.shipped === merged ? { kind: 'merged' } : { kind: 'shipped', child };
  }
  if (ending.resetsAt !== undefined && ending.resetsAt > view.now) {
    return { kind: 'limited', resetsAt: ending.resetsAt };
  }
  if (ending.outOfTime ?? ending.resetsAt) return retried(member, live, view);

  const needsOnlyARestart = ['STOPPED', 'ERROR', 'PAUSED'].includes(ending.status);
  if (needsOnlyARestart && isAskedAgain(member, view)) return { kind: 'due', isRetry: false };
  return merged && ending.status === 'STOPPED' ? { kind: 'merged' } : { kind: 'held', status: ending.status };
}

const isAskedAgain = ({ started }: Member, { askedAt }: FamilyView) => askedAt > (started?.askedAt ?? 0);

function retried(member: Member, live: Child, view: FamilyView): Standing {
  if (isAskedAgain(member, view)) return { kind: 'due', isRetry: false };
  return idleStartsOf(member, live) < MAX_IDLE_STARTS
    ? { kind: 'due', isRetry: true }
    : { kind: 'held', status: undefined };
}

/** The starts in a row, the last one included, after which the child had no new iteration. */
export function idleStartsOf({ started }: Member, { iteration }: Child): number {
  return started?.iteration === iteration ? started.idle + 1 : 0;
}

/** It changes whenever the parent has something new to do or to show. */
export function digestOfStandings(statuses: MemberStatus[]): string {
  return digest(statuses.map(({ member, live, standing }) => [member.number, standing, live?.note?.endedTurn]));
}
